"""Skill: one scale for every task, from 0 for guessing to 1 for perfect."""

import math
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from reporter.data.arrays import Floats, quantile
from reporter.evaluation.metrics import BALANCED_ACCURACY, R2, RANK_CORRELATION, ROC_AUC, Metric
from reporter.evaluation.predictions import Predictions

Score = TypeVar("Score", float, Floats)

HEAVY_TAIL_SHARE = 1 / 3
# On fewer rows, one ordinary error can hold a third of the total.
HEAVY_TAIL_ROWS = 40


@dataclass(frozen=True)
class Skill:
    metric: Metric
    chance: float

    def rescale(self, score: Score) -> Score:
        return (score - self.chance) / (1 - self.chance)

    def of(self, predictions: Predictions) -> float:
        return self.rescale(self.metric.value(predictions))


RANK_SKILL = Skill(RANK_CORRELATION, 0)


def skill_for(predictions: Predictions) -> Skill:
    if predictions.task == "regression":
        return Skill(R2, 0)
    if predictions.task == "binary" and ROC_AUC.supports(predictions):
        return Skill(ROC_AUC, 0.5)
    return Skill(BALANCED_ACCURACY, 1 / max(2, int(np.count_nonzero(predictions.class_rows()))))


def tail_share(predictions: Predictions) -> float:
    """The share of the squared error that the worst 1% of rows hold."""
    errors = predictions.row_errors()
    if predictions.classes or errors is None or len(errors) < HEAVY_TAIL_ROWS or not errors.any():
        return 0.0
    squared = np.sort(errors) ** 2
    return float(squared[-math.ceil(len(squared) / 100) :].sum() / squared.sum())


def error_of_median(predictions: Predictions) -> float:
    """The least MAE that one guess for all rows can have."""
    truth, weights = predictions.truth, predictions.weights
    return float(np.average(np.abs(truth - quantile(truth, 0.5, weights)), weights=weights))
