"""How each metric follows from weighted counts. An undefined score is NaN."""

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Mask, Numbers
from reporter.evaluation.counts import WeightedCounts


def accuracy(counts: WeightedCounts) -> Floats:
    return np.asarray(counts.hits.sum(axis=1) / counts.rows)


def balanced_accuracy(counts: WeightedCounts) -> Floats:
    recalls = counts.hits / counts.actual
    return recalls.mean(axis=1) if counts.predictions.classes == 2 else counts.macro(recalls)


def precision(counts: WeightedCounts) -> Floats:
    return counts.of_interest(counts.hits / counts.predicted)


def recall(counts: WeightedCounts) -> Floats:
    return counts.of_interest(counts.hits / counts.actual)


def false_positive_rate(counts: WeightedCounts) -> Floats:
    return counts.of_interest(
        (counts.predicted - counts.hits) / (counts.rows[:, None] - counts.actual)
    )


def f1(counts: WeightedCounts) -> Floats:
    return counts.of_interest(2 * counts.hits / (counts.actual + counts.predicted))


def _agreement(counts: WeightedCounts, first: Floats, second: Floats) -> Floats:
    """The chance that labels drawn from the two sets of class counts are the same."""
    return np.asarray((first * second).sum(axis=1) / counts.rows**2)


def kappa(counts: WeightedCounts) -> Floats:
    chance = _agreement(counts, counts.actual, counts.predicted)
    return (accuracy(counts) - chance) / (1 - chance)


def mcc(counts: WeightedCounts) -> Floats:
    actual, predicted = counts.actual, counts.predicted
    spread = (1 - _agreement(counts, actual, actual)) * (
        1 - _agreement(counts, predicted, predicted)
    )
    return (accuracy(counts) - _agreement(counts, actual, predicted)) / np.sqrt(spread)


def roc_auc(counts: WeightedCounts) -> Floats:
    """Pairs are compared within a fold only, since each fold's model has its own scale."""

    def area(positive: Mask, scores: Floats) -> Floats:
        in_order, pairs = np.zeros((2, len(counts.weights.draws)))
        for rows in counts.folds:
            positives, negatives = counts.ranked(positive, scores, rows)
            in_order += (positives * (negatives.cumsum(axis=1) - negatives / 2)).sum(axis=1)
            pairs += positives.sum(axis=1) * negatives.sum(axis=1)
        return np.asarray(in_order / pairs)

    return counts.by_class(area)


def average_precision(counts: WeightedCounts) -> Floats:
    def area(positive: Mask, scores: Floats) -> Floats:
        positives, negatives = (c[:, ::-1] for c in counts.ranked(positive, scores, slice(None)))
        found = positives.cumsum(axis=1)
        flagged = np.maximum(found + negatives.cumsum(axis=1), 1)
        return np.asarray((positives * found / flagged).sum(axis=1) / found[:, -1])

    return counts.by_class(area)


def _probability_of_truth(counts: WeightedCounts) -> Floats:
    if counts.predictions.classes == 2:
        return np.where(counts.truth == 1, counts.scores, 1 - counts.scores)
    return np.asarray(counts.scores[np.arange(len(counts.truth)), counts.truth])


def log_loss(counts: WeightedCounts) -> Floats:
    tiny = np.finfo(float).eps
    return counts.mean(-np.log(np.clip(_probability_of_truth(counts), tiny, 1 - tiny)))


def brier(counts: WeightedCounts) -> Floats:
    right = _probability_of_truth(counts)
    if counts.predictions.classes == 2:
        return counts.mean((1 - right) ** 2)
    return counts.mean((counts.scores**2).sum(axis=1) - 2 * right + 1)


def rmse(counts: WeightedCounts) -> Floats:
    return np.sqrt(counts.mean((counts.scores - counts.truth) ** 2))


def mae(counts: WeightedCounts) -> Floats:
    return counts.mean(np.abs(counts.scores - counts.truth))


def r2(counts: WeightedCounts) -> Floats:
    centred = counts.truth - counts.truth.mean()
    variance = counts.mean(centred**2) - counts.mean(centred) ** 2
    varies = variance > 1e-12 * np.mean(centred**2)
    return np.where(varies, 1 - rmse(counts) ** 2 / variance, np.nan)


def rank_correlation(counts: WeightedCounts) -> Floats:
    """Spearman's correlation within folds; a constant prediction scores 0."""

    def centred_ranks(values: Numbers) -> Floats:
        ranks = np.empty(len(values))
        for rows in counts.folds:
            ranks[rows] = (pd.Series(values[rows]).rank().to_numpy() - 0.5) / len(rows) - 0.5
        return ranks

    truth, scores = centred_ranks(counts.truth), centred_ranks(counts.scores)
    spread = np.sqrt(counts.mean(truth**2) * counts.mean(scores**2))
    return counts.mean(truth * scores) / np.maximum(spread, 1e-9)
