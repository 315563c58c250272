"""One model's predictions for the tested rows, beside the truth."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reporter.data.arrays import Floats, Ints, Numbers, Rows
from reporter.records import OutputKind, Task


@dataclass(frozen=True)
class Predictions:
    truth: Numbers  # class numbers, the positive one being 1, or values
    fold: Ints
    classes: int  # 0 in regression
    kind: OutputKind
    scores: Floats | None = None  # values, the positive class's score, or a column per class
    labels: Ints | None = None
    threshold: float | None = None
    weights: Floats | None = None  # how much each row counts

    @classmethod
    def from_output(
        cls,
        output: Floats,
        kind: OutputKind,
        *,
        truth: Numbers,
        fold: Ints,
        classes: int,
        threshold: float | None,
        weights: Floats | None = None,
    ) -> Self:
        """Adds the labels that the output implies."""
        rows = cls(truth, fold, classes, kind, output, weights=weights)
        if kind == "label":
            return replace(rows, scores=None, labels=output.astype(np.int64))
        if classes > 2:
            return replace(rows, labels=output.argmax(axis=1))
        if classes == 2 and threshold is not None:
            return replace(rows, labels=(output > threshold).astype(np.int64), threshold=threshold)
        return rows

    @property
    def counted(self) -> Floats:
        """Weights that add up to the rows."""
        if self.weights is None or not len(self.weights):
            return np.ones(len(self.truth))
        return np.asarray(self.weights / self.weights.mean())

    @property
    def task(self) -> Task:
        return "regression" if not self.classes else "binary" if self.classes == 2 else "multiclass"

    def take(self, rows: Rows | slice) -> Self:
        return replace(
            self,
            truth=self.truth[rows],
            fold=self.fold[rows],
            scores=None if self.scores is None else self.scores[rows],
            labels=None if self.labels is None else self.labels[rows],
            weights=None if self.weights is None else self.weights[rows],
        )

    def rescored(self, scores: Floats, kind: OutputKind, threshold: float | None) -> Self:
        rows = {"truth": self.truth, "fold": self.fold}
        return self.from_output(
            scores, kind, **rows, classes=self.classes, threshold=threshold, weights=self.weights
        )

    def against_rest(self, label: int) -> Self:
        """One class of many as a two-class problem."""
        return replace(
            self,
            truth=(self.truth == label).astype(np.int64),
            classes=2,
            scores=None if self.scores is None else self.scores[:, label],
            labels=None if self.labels is None else (self.labels == label).astype(np.int64),
        )

    def confusion(self) -> Ints | None:
        if self.labels is None:
            return None
        cells = np.bincount(self.truth * self.classes + self.labels, self.counted, self.classes**2)
        # Rounded so that weighted counts still add up to the rows.
        whole = np.diff(np.rint(np.cumsum(cells)), prepend=0)
        return whole.astype(np.int64).reshape(self.classes, self.classes)

    def row_errors(self) -> Floats | None:
        """1 for a wrong label, or the size of the error."""
        if self.labels is not None:
            return np.asarray(self.labels != self.truth, dtype=float)
        if self.scores is not None and not self.classes:
            return np.asarray(np.abs(self.scores - self.truth))
        return None

    def stated_and_happened(self) -> tuple[Floats, Floats]:
        """The probability of the positive class, or of the chosen one of many, and the outcome."""
        assert self.scores is not None
        if self.classes == 2:
            return self.scores, self.truth.astype(float)
        return self.scores.max(axis=1), (self.scores.argmax(axis=1) == self.truth).astype(float)

    def class_shares(self) -> Floats:
        return np.bincount(self.truth, self.counted, self.classes) / float(self.counted.sum())

    def class_rows(self) -> Ints:
        return np.bincount(self.truth, minlength=self.classes)
