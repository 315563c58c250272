"""The one rule for a gap that counts: beyond noise, and large enough to matter."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import special

from reporter.records import Estimate

Z_95 = float(special.ndtri(0.975))


@dataclass(frozen=True)
class Gap:
    p_value: float
    size: float = math.inf  # in smallest gaps that matter
    subject: Any = None

    @classmethod
    def of(cls, gap: float, error: float, least: float = 0, freedom: float = math.inf) -> Self:
        """By Student's t, two-sided. `error` is the standard error."""
        p_value = 2 * special.stdtr(freedom, -abs(gap) / error) if error else float(not gap)
        return cls(float(p_value), abs(gap) / least if least else math.inf)

    def about(self, subject: Any) -> Self:
        return replace(self, subject=subject)


def real(*gaps: Gap, level: float) -> list[Gap]:
    """The surest first. Benjamini and Hochberg's rule allows for having looked at them all."""
    ordered = sorted(gaps, key=lambda gap: np.nan_to_num(gap.p_value, nan=1))
    passing = [n for n, gap in enumerate(ordered, 1) if gap.p_value <= level * n / len(gaps)]
    return [gap for gap in ordered[: max(passing, default=0)] if gap.size >= 1]


def noise(error: float, level: float) -> float:
    """The largest single gap that chance explains."""
    return float(special.ndtri(1 - level / 2)) * error


def standard_error(estimate: Estimate) -> float | None:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return None
    return (estimate.high - estimate.low) / 2 / Z_95


@dataclass(frozen=True)
class Shares:
    """How much of the rows something covered before, and covers now."""

    before: float
    after: float
    rows_before: float
    rows_after: float

    @property
    def effect(self) -> float:
        """Cohen's h, on which 2% to 6% is as large a move as 50% to 60%."""
        return 2 * abs(math.asin(math.sqrt(self.after)) - math.asin(math.sqrt(self.before)))

    @property
    def gap(self) -> float:
        return abs(self.after - self.before)

    @property
    def effective_rows(self) -> float:
        return self.rows_before * self.rows_after / (self.rows_before + self.rows_after)

    def p_value(self) -> float:
        """For a share that was named in advance."""
        total = self.rows_before + self.rows_after
        pooled = (self.before * self.rows_before + self.after * self.rows_after) / total
        if not 0 < pooled < 1:
            return 1.0
        # With few rows each of these overstates, but in opposite cases, so the smaller is safe.
        distance = min(self.effect, self.gap / math.sqrt(pooled * (1 - pooled)))
        return math.erfc(distance * math.sqrt(self.effective_rows / 2))

    def p_value_of_widest(self) -> float:
        """Kolmogorov and Smirnov's, for the widest gap between two distribution functions."""
        return float(special.kolmogorov(self.gap * math.sqrt(self.effective_rows)))
