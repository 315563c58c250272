"""The scales on which models see a number to predict, and the numbers that predict it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reporter.data.arrays import Floats, Numbers, quantile

SKEWED = 1.0
HEADROOM = 1.5  # times the largest value; an exponential can run away
WILD = 50  # times the range of the middle 98%
HEAP, FEWEST_IN_A_HEAP = 0.01, 5  # a share of the rows, and rows
NO_LIMITS = (-np.inf, np.inf)
SOFT_LIMIT = 4  # standard deviations


def is_skewed_amount(values: Numbers) -> bool:
    centred = values - values.mean()
    return bool(values.min() >= 0 and np.mean(centred**3) > SKEWED * centred.std() ** 3)


def winsorised(values: Floats) -> Floats:
    """A value that lies far beyond all the rest, as by a slip of the keys, joins their end."""
    low, high = (
        np.quantile(values, 0.01, method="higher"),
        np.quantile(values, 0.99, method="lower"),
    )
    usual = values[np.abs(values - (low + high) / 2) <= WILD * (high - low)]
    return np.clip(values, usual.min(), usual.max()) if high > low else values


def limits_of(values: Numbers) -> tuple[float, float]:
    """An end that the values heap at, as a score does at 100; else zero, for an amount."""
    distinct, rows = np.unique(values, return_counts=True)
    fewest = max(FEWEST_IN_A_HEAP, HEAP * len(values))
    low, high = (
        len(rows) > 1 and rows[end] >= max(fewest, rows[inner] / 2)
        for end, inner in ((0, 1), (-1, -2))
    )
    floor = distinct[0] if low else 0 if distinct[0] >= 0 else -np.inf
    return float(floor), float(distinct[-1] if high else np.inf)


def powers_for(values: Numbers) -> tuple[float, ...]:
    """Box and Cox's, where 0 is the logarithm. No power spreads out a heap of zeros."""
    return (1, 0.5, 0) if is_skewed_amount(values) and np.mean(values == 0) < 0.5 else (1,)


@dataclass(frozen=True)
class TargetScale:
    centre: float = 0
    spread: float = 1
    power: float = 1
    start: float = 0  # added before a logarithm
    most: float = 0  # on the power's scale
    # A mean on one scale is not the mean on another, nor the median.
    ratio: float = 1
    shift: float = 0

    @classmethod
    def of(cls, values: Numbers, power: float = 1, weights: Floats | None = None) -> Self:
        plain = cls(power=power, start=0 if power or values.min() > 0 else float(values.mean()))
        raised = plain.apply(values)
        most = float(plain.apply(np.array(HEADROOM * values.max())))
        centre = float(np.average(raised, weights=weights))
        return replace(plain, centre=centre, spread=float(raised.std()) or 1, most=most)

    def apply(self, values: Numbers) -> Floats:
        raised = values**self.power if self.power else np.log(values + self.start)
        return np.asarray((raised - self.centre) / self.spread)

    def undo(self, scaled: Floats) -> Floats:
        values = scaled * self.spread + self.centre
        if self.power == 0:
            values = np.exp(np.minimum(values, self.most)) - self.start
        elif self.power != 1:
            values = np.clip(values, 0, self.most) ** (1 / self.power)
        return values * self.ratio + self.shift

    def correction(
        self, predicted: Floats, truth: Numbers, weights: Floats | None, *, median: bool
    ) -> dict[str, float]:
        """From held-out predictions, as in Duan's smearing."""
        if median:
            return {"ratio": 1, "shift": float(quantile(truth - predicted, 0.5, weights))}
        expected, observed = (
            float(np.average(each, weights=weights)) for each in (predicted, truth)
        )
        return {"ratio": observed / expected if self.power != 1 and expected > 0 else 1, "shift": 0}


@dataclass(frozen=True)
class SoftClip:
    """Draws in the tails of the leading columns, which are numbers, and standardises them again."""

    centre: Floats
    spread: Floats
    limit: float = SOFT_LIMIT

    @classmethod
    def of(cls, inputs: Floats, numbers: int) -> Self:
        clipped = cls(np.zeros(numbers), np.ones(numbers)).apply(inputs[:, :numbers])
        spread = clipped.std(axis=0, dtype=float)
        return cls(clipped.mean(axis=0, dtype=float), np.where(spread > 1e-9, spread, 1))

    def apply(self, inputs: Floats) -> Floats:
        clipped = inputs.copy()
        numbers = clipped[:, : len(self.centre)]
        numbers /= np.sqrt(1 + (numbers / self.limit) ** 2)
        numbers -= self.centre
        numbers /= self.spread
        return clipped
