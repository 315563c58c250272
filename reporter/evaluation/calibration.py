"""Whether probabilities mean what they say, as two ratios that should both be 1."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reporter.data.arrays import Floats, Ints
from reporter.evaluation.predictions import Predictions
from reporter.monitoring.significance import Z_95
from reporter.records import Estimate

LEAST_PROBABILITY = 0.002  # keeps a stated 0 or 1 from ruling the slope
MOST_STEPS = 30


@dataclass(frozen=True)
class Ratio:
    value: float
    error: float  # of the value

    @property
    def estimate(self) -> Estimate:
        margin = Z_95 * self.error
        return Estimate(value=self.value, low=self.value - margin, high=self.value + margin)


@dataclass(frozen=True)
class Calibration:
    observed: float  # positives; of many classes, right answers
    expected: float
    rows: int
    error: float  # of the observed count
    slope: Ratio | None  # Cox's: of the outcome on the stated log-odds

    @property
    def observed_to_expected(self) -> Ratio:
        return Ratio(self.observed / self.expected, self.error / self.expected)


def calibration(predictions: Predictions, block: Ints) -> Calibration:
    """Errors are the larger of the binomial's and that between the blocks of rows."""
    stated, happened = predictions.stated_and_happened()
    weights = predictions.counted
    binomial = np.sum(weights**2 * stated * (1 - stated))
    residual = weights * (happened - stated)
    variance = max(binomial, _between(residual - weights * residual.mean(), block), 1)
    return Calibration(
        observed=float(happened @ weights),
        expected=max(float(stated @ weights), 0.01),
        rows=len(stated),
        error=float(np.sqrt(variance)),
        slope=_slope(stated, happened, weights, block),
    )


def _between(values: Floats, block: Ints) -> float:
    return float(np.sum(np.bincount(block, values) ** 2))


def _slope(stated: Floats, happened: Floats, counted: Floats, block: Ints) -> Ratio | None:
    """By Newton's method. None where the scores are constant, or part the classes exactly."""
    odds = special.logit(np.clip(stated, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))
    cases, others = odds[happened == 1], odds[happened == 0]
    if (
        not len(cases)
        or not len(others)
        or cases.min() >= others.max()
        or others.min() >= cases.max()
    ):
        return None
    design = np.column_stack([np.ones(len(odds)), odds - odds.mean()])
    weights = np.zeros(2)
    for _ in range(MOST_STEPS):
        fitted = special.expit(design @ weights)
        covariance = np.linalg.pinv(design.T * (counted * fitted * (1 - fitted)) @ design)
        influence = design * (counted * (happened - fitted))[:, None] @ covariance
        weights += (step := influence.sum(axis=0))
        if np.abs(step).max() < 1e-6:
            variance = max(covariance[1, 1], _between(influence[:, 1], block))
            return Ratio(float(weights[1]), float(np.sqrt(variance)))
    return None
