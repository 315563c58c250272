"""Ranges around predicted numbers."""

from dataclasses import dataclass

import numpy as np

from reporter.data.arrays import Floats

FEWEST_NEIGHBOURS, RANGE_POINTS = 60, 31


@dataclass(frozen=True)
class PredictionIntervals:
    """Where nine true values in ten lie, by the held-out errors that are nearest in prediction."""

    predicted: Floats
    below: Floats
    above: Floats
    floor: float
    growth: float  # errors grow as this power of the prediction, and are held divided by it

    @classmethod
    def learn(cls, predicted: Floats, truth: Floats) -> "PredictionIntervals":
        order = np.argsort(predicted, kind="stable")
        predicted, errors = predicted[order], (truth - predicted)[order]
        size = min(len(order), max(len(order) // 6, FEWEST_NEIGHBOURS))
        starts = np.unique(np.linspace(0, len(order) - size, RANGE_POINTS).astype(int))
        middles, growth = predicted[starts + size // 2], 0.0
        typical = np.array([np.quantile(np.abs(errors[n : n + size]), 0.7) for n in starts])
        upper = slice(len(starts) // 2, None)
        if middles[0] > 0 and typical.all() and middles[-1] > 1.2 * middles[upper][0]:
            growth = np.polyfit(np.log(middles[upper]), np.log(typical[upper]), 1)[0].clip(0, 1)
        errors = errors / np.maximum(predicted, middles[0]) ** growth
        # Weibull's positions give a new value its stated chance of falling inside.
        ends = [np.quantile(errors[n : n + size], [0.05, 0.95], method="weibull") for n in starts]
        below, above = np.transpose(ends)
        return cls(middles, below, above, 0 if truth.min() >= 0 else -np.inf, float(growth))

    def around(self, predicted: Floats) -> tuple[Floats, Floats]:
        scale = np.maximum(predicted, self.predicted[0]) ** self.growth
        below, above = (
            scale * np.interp(predicted, self.predicted, each) for each in (self.below, self.above)
        )
        low = np.minimum(np.maximum(predicted + below, self.floor), predicted)
        return low, np.maximum(predicted + above, predicted)
