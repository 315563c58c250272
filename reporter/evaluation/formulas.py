"""The weighted counts that metrics are made of, one for each draw, and the formulas on them.

An undefined score is NaN.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Ints, Mask, Numbers
from reporter.evaluation.bootstrap import Weights
from reporter.evaluation.predictions import Predictions

SCORE_LEVELS = 128
MOST_CACHED = 2000


@dataclass(frozen=True)
class WeightedCounts:
    predictions: Predictions
    design: Weights

    @cached_property
    def weights(self) -> Weights:
        return replace(self.design, sizes=self.predictions.weights)

    @property
    def truth(self) -> Numbers:
        return self.predictions.truth

    @property
    def scores(self) -> Floats:
        assert self.predictions.scores is not None
        return self.predictions.scores

    @property
    def labels(self) -> Ints:
        assert self.predictions.labels is not None
        return self.predictions.labels

    @cached_property
    def rows(self) -> Floats:
        return self.weights.total()

    @cached_property
    def actual(self) -> Floats:
        return self.weights.count(self.truth, self.predictions.classes)

    @cached_property
    def predicted(self) -> Floats:
        return self.weights.count(self.labels, self.predictions.classes)

    @cached_property
    def hits(self) -> Floats:
        right = self.labels == self.truth
        return self.weights.take(right).count(self.truth[right], self.predictions.classes)

    @cached_property
    def folds(self) -> list[Ints]:
        fold = self.predictions.fold
        return [np.flatnonzero(fold == number) for number in np.flatnonzero(np.bincount(fold))]

    def mean(self, values: Numbers) -> Floats:
        return self.weights.total(values) / self.rows

    def macro(self, by_class: Floats) -> Floats:
        """The mean over the classes that a draw holds."""
        held = self.actual > 0
        return np.asarray(np.where(held, by_class, 0).sum(axis=1) / held.sum(axis=1))

    def of_interest(self, by_class: Floats) -> Floats:
        return by_class[:, 1] if self.predictions.classes == 2 else self.macro(by_class)

    @cached_property
    def ranking(self) -> tuple[Floats, Floats]:
        """Of two classes: the positives and negatives down to each level, from the highest."""
        positives, negatives = self.ranked(self.truth == 1, self.scores, slice(None))
        return positives[:, ::-1].cumsum(axis=1), negatives[:, ::-1].cumsum(axis=1)

    @cached_property
    def auc(self) -> Floats:
        """Pairs are compared within a fold only, since each fold's model has its own scale."""

        def area(positive: Mask, scores: Floats) -> Floats:
            in_order, pairs = np.zeros((2, len(self.weights.draws)))
            for rows in self.folds:
                positives, negatives = self.ranked(positive, scores, rows)
                in_order += (positives * (negatives.cumsum(axis=1) - negatives / 2)).sum(axis=1)
                pairs += positives.sum(axis=1) * negatives.sum(axis=1)
            return np.asarray(in_order / pairs)

        return self.by_class(area)

    def by_class(self, score: Callable[[Mask, Floats], Floats]) -> Floats:
        """A two-class score of the positive class, or its mean over all classes."""
        if self.predictions.classes == 2:
            return score(self.truth == 1, self.scores)
        columns = enumerate(np.ascontiguousarray(self.scores.T))
        return self.macro(
            np.column_stack([score(self.truth == label, scores) for label, scores in columns])
        )

    def ranked(self, positive: Mask, scores: Floats, rows: Ints | slice) -> tuple[Floats, Floats]:
        """Positives and negatives at each level of the score, lowest first.

        Exact for a single draw. Many draws share fewer levels, which shifts them all alike, and
        the shift goes when they are centred.
        """
        positive, scores = positive[rows], scores[rows]
        block = self.weights.take(rows)
        edges = np.unique(scores[positive])
        most = max(8, SCORE_LEVELS // self.predictions.classes)
        if len(self.weights.draws) > 1 and len(edges) > most:
            edges = edges[np.linspace(0, len(edges) - 1, most).astype(int)]
        # Of many classes, most rows lie below every positive one.
        high, level = (
            np.flatnonzero(scores >= edges.min(initial=np.inf)),
            np.zeros(len(scores), int),
        )
        if len(edges) > MOST_CACHED:  # searched in order, they are not fetched again and again
            high = high[np.argsort(scores[high])]
        above = np.searchsorted(edges, scores[high])
        level[high] = 2 * above + (np.append(edges, np.nan)[above] == scores[high])
        levels = 2 * len(edges) + 1
        counts = block.count(level + levels * positive, 2 * levels)
        return counts[:, levels:], counts[:, :levels]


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


def negative_predictive_value(counts: WeightedCounts) -> Floats:
    passed = counts.rows[:, None] - counts.predicted
    return counts.of_interest((passed - counts.actual + counts.hits) / passed)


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
    return counts.auc


def average_precision(counts: WeightedCounts) -> Floats:
    def area(found: Floats, others: Floats) -> Floats:
        right = found / np.maximum(found + others, 1e-300)
        return np.asarray((np.diff(found, prepend=0) * right).sum(axis=1) / found[:, -1])

    def of_class(positive: Mask, scores: Floats) -> Floats:
        levels = counts.ranked(positive, scores, slice(None))
        return area(*(each[:, ::-1].cumsum(axis=1) for each in levels))

    return area(*counts.ranking) if counts.predictions.classes == 2 else counts.by_class(of_class)


def kolmogorov_smirnov(counts: WeightedCounts) -> Floats:
    found, others = counts.ranking
    return np.asarray(np.abs(found / found[:, -1:] - others / others[:, -1:]).max(axis=1))


def gain(counts: WeightedCounts, share: float) -> Floats:
    """The share of all cases in the top-scored rows. Rows tied at the edge count in proportion."""
    found, others = counts.ranking
    cases, rows = (np.diff(each, prepend=0) for each in (found, found + others))
    room = share * counts.rows[:, None] - (found + others - rows)
    taken = np.clip(room / np.maximum(rows, 1e-300), 0, 1)
    return np.asarray((cases * taken).sum(axis=1) / found[:, -1])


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
