"""The weighted counts and sums that metrics are made of, one per draw."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter.data.arrays import Floats, Ints, Mask, Numbers
from reporter.evaluation.bootstrap import Weights
from reporter.evaluation.predictions import Predictions

SCORE_LEVELS = 128


@dataclass(frozen=True)
class WeightedCounts:
    predictions: Predictions
    weights: Weights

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

    def by_class(self, score: Callable[[Mask, Floats], Floats]) -> Floats:
        """A two-class score of the positive class, or its mean over all classes."""
        if self.predictions.classes == 2:
            return score(self.truth == 1, self.scores)
        classes = range(self.predictions.classes)
        return self.macro(
            np.column_stack(
                [score(self.truth == label, self.scores[:, label]) for label in classes]
            )
        )

    def ranked(self, positive: Mask, scores: Floats, rows: Ints | slice) -> tuple[Floats, Floats]:
        """Positives and negatives at each level of the score, lowest first.

        Exact for a single draw. Many draws share fewer levels, which shifts them all alike, and
        the shift goes when they are centred.
        """
        positive, scores = positive[rows], scores[rows]
        block = Weights(self.weights.block[rows], self.weights.draws)
        edges = np.unique(scores[positive])
        most = max(8, SCORE_LEVELS // self.predictions.classes)
        if len(self.weights.draws) > 1 and len(edges) > most:
            edges = edges[np.linspace(0, len(edges) - 1, most).astype(int)]
        above = np.searchsorted(edges, scores)
        level = 2 * above + (np.append(edges, np.nan)[above] == scores)
        levels = 2 * len(edges) + 1
        counts = block.count(level + levels * positive, 2 * levels)
        return counts[:, levels:], counts[:, :levels]
