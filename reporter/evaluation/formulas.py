"""How each metric follows from a tally. An undefined score is NaN."""

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Mask, Numbers
from reporter.evaluation.tally import Tally


def accuracy(tally: Tally) -> Floats:
    return np.asarray(tally.hits.sum(axis=1) / tally.rows)


def balanced_accuracy(tally: Tally) -> Floats:
    recalls = tally.hits / tally.actual
    return recalls.mean(axis=1) if tally.predictions.classes == 2 else tally.macro(recalls)


def precision(tally: Tally) -> Floats:
    return tally.of_interest(tally.hits / tally.predicted)


def recall(tally: Tally) -> Floats:
    return tally.of_interest(tally.hits / tally.actual)


def false_positive_rate(tally: Tally) -> Floats:
    return tally.of_interest((tally.predicted - tally.hits) / (tally.rows[:, None] - tally.actual))


def f1(tally: Tally) -> Floats:
    return tally.of_interest(2 * tally.hits / (tally.actual + tally.predicted))


def _agreement(tally: Tally, first: Floats, second: Floats) -> Floats:
    """The chance that labels drawn from the two sets of class counts are the same."""
    return np.asarray((first * second).sum(axis=1) / tally.rows**2)


def kappa(tally: Tally) -> Floats:
    chance = _agreement(tally, tally.actual, tally.predicted)
    return (accuracy(tally) - chance) / (1 - chance)


def mcc(tally: Tally) -> Floats:
    actual, predicted = tally.actual, tally.predicted
    spread = (1 - _agreement(tally, actual, actual)) * (1 - _agreement(tally, predicted, predicted))
    return (accuracy(tally) - _agreement(tally, actual, predicted)) / np.sqrt(spread)


def roc_auc(tally: Tally) -> Floats:
    """Pairs are compared within a fold only, since each fold's model has its own scale."""

    def area(positive: Mask, scores: Floats) -> Floats:
        in_order, pairs = np.zeros((2, len(tally.weights.draws)))
        for rows in tally.folds:
            positives, negatives = tally.ranked(positive, scores, rows)
            in_order += (positives * (negatives.cumsum(axis=1) - negatives / 2)).sum(axis=1)
            pairs += positives.sum(axis=1) * negatives.sum(axis=1)
        return np.asarray(in_order / pairs)

    return tally.by_class(area)


def average_precision(tally: Tally) -> Floats:
    def area(positive: Mask, scores: Floats) -> Floats:
        positives, negatives = (c[:, ::-1] for c in tally.ranked(positive, scores, slice(None)))
        found = positives.cumsum(axis=1)
        flagged = np.maximum(found + negatives.cumsum(axis=1), 1)
        return np.asarray((positives * found / flagged).sum(axis=1) / found[:, -1])

    return tally.by_class(area)


def _probability_of_truth(tally: Tally) -> Floats:
    if tally.predictions.classes == 2:
        return np.where(tally.truth == 1, tally.scores, 1 - tally.scores)
    return np.asarray(tally.scores[np.arange(len(tally.truth)), tally.truth])


def log_loss(tally: Tally) -> Floats:
    tiny = np.finfo(float).eps
    return tally.mean(-np.log(np.clip(_probability_of_truth(tally), tiny, 1 - tiny)))


def brier(tally: Tally) -> Floats:
    right = _probability_of_truth(tally)
    if tally.predictions.classes == 2:
        return tally.mean((1 - right) ** 2)
    return tally.mean((tally.scores**2).sum(axis=1) - 2 * right + 1)


def rmse(tally: Tally) -> Floats:
    return np.sqrt(tally.mean((tally.scores - tally.truth) ** 2))


def mae(tally: Tally) -> Floats:
    return tally.mean(np.abs(tally.scores - tally.truth))


def r2(tally: Tally) -> Floats:
    centred = tally.truth - tally.truth.mean()
    variance = tally.mean(centred**2) - tally.mean(centred) ** 2
    varies = variance > 1e-12 * np.mean(centred**2)
    return np.where(varies, 1 - rmse(tally) ** 2 / variance, np.nan)


def rank_correlation(tally: Tally) -> Floats:
    """Spearman's correlation within folds; a constant prediction scores 0."""

    def centred_ranks(values: Numbers) -> Floats:
        ranks = np.empty(len(values))
        for rows in tally.folds:
            ranks[rows] = (pd.Series(values[rows]).rank().to_numpy() - 0.5) / len(rows) - 0.5
        return ranks

    truth, scores = centred_ranks(tally.truth), centred_ranks(tally.scores)
    spread = np.sqrt(tally.mean(truth**2) * tally.mean(scores**2))
    return tally.mean(truth * scores) / np.maximum(spread, 1e-9)
