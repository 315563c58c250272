"""Two-sample tests that need only the summaries in `result.json`."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import kolmogorov

from reporter.data.privacy import rounded
from reporter.records import ColumnSummary

# Summaries without `cdf_gap` hold every 2.5th percentile, unrounded.
_QUANTILE_STEP = 0.025


@dataclass(frozen=True)
class Shares:
    """How much of the rows something covered before, and covers now."""

    before: float
    after: float
    rows_before: int
    rows_after: int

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
        return float(kolmogorov(self.gap * math.sqrt(self.effective_rows)))


def widest_gap(before: ColumnSummary, after: ColumnSummary) -> tuple[float, float, float] | None:
    """The value where two distributions are furthest apart, and each one's share up to it.

    Only some points of each are stored, so this is the gap that is certain, never a wider one.
    """
    if not (before.cdf and before.cdf.x and after.cdf and after.cdf.x):
        return None
    old_points = before.cdf.x if before.cdf_gap is not None else rounded(before.cdf.x)
    points = np.union1d(old_points, after.cdf.x)
    old_least, old_most = _bounds(before, points)
    new_least, new_most = _bounds(after, points)
    fell, rose = old_least - new_most, new_least - old_most
    at = int(np.argmax(np.maximum(fell, rose)))
    if max(fell[at], rose[at]) <= 0:
        return float(points[at]), 0.0, 0.0
    if fell[at] > rose[at]:
        return float(points[at]), float(old_least[at]), float(new_most[at])
    return float(points[at]), float(old_most[at]), float(new_least[at])


def _bounds(
    column: ColumnSummary, points: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The least and the most that the share of values up to each point can be."""
    cdf, gap = column.cdf, column.cdf_gap
    assert cdf is not None
    if gap is None:
        gap = 0 if len(set(cdf.x)) >= column.distinct else _QUANTILE_STEP
    shares = np.clip([0.0, *cdf.y, 1.0], 0, 1)
    least = shares[np.searchsorted(cdf.x, points, side="right")]
    known = np.isin(points, cdf.x) | (points < cdf.x[0])
    following = shares[np.searchsorted(cdf.x, points, side="right") + 1]
    return least, np.where(known, least, np.minimum(following, least + gap))
