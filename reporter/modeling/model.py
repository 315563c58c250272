"""What every model is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from reporter.data.arrays import Floats, Mask, Numbers
from reporter.modeling.preparation import Layout
from reporter.modeling.splits import Split
from reporter.records import BASELINE, Curve, OutputKind, Task

LARGE_TABLE = 5_000  # training rows from which cheaper settings lose nothing
MOST_TRAINING_ROWS = 200_000


@dataclass(frozen=True)
class Training:
    inputs: Any  # a matrix, or a DataFrame for a model that prepares its own
    target: Numbers
    classes: int  # 0 in regression
    inner: list[Split]  # rows to hold out while tuning; they respect copies, groups and time
    unordered: Mask
    seed: int

    @property
    def rows(self) -> int:
        return len(self.target)

    @property
    def columns(self) -> int:
        return int(self.inputs.shape[1])

    @property
    def large(self) -> bool:
        return self.rows > LARGE_TABLE


@dataclass(frozen=True)
class Fitted:
    estimator: Any
    settings: str
    kind: OutputKind
    iterations: int = 0
    converged: bool = True
    pruning: Curve | None = None
    centre: float = 0  # undoes the scaling of a numeric target
    scale: float = 1

    @property
    def gives_margins(self) -> bool:
        """Its scores turn positive at zero, as a support vector machine's do."""
        return self.kind == "score" and hasattr(self.estimator, "decision_function")

    def output(self, inputs: Any, classes: int) -> Floats:
        """Values, the positive class's score, a score for each class, or class numbers."""
        if self.kind == "probability":
            # A class that the training rows lacked has no column.
            probabilities = np.zeros((len(inputs), classes))
            probabilities[:, self.estimator.classes_] = self.estimator.predict_proba(inputs)
            probabilities /= probabilities.sum(axis=1, keepdims=True)
            return probabilities[:, 1] if classes == 2 else probabilities
        if self.gives_margins:
            return np.asarray(self.estimator.decision_function(inputs), dtype=float)
        values = np.asarray(self.estimator.predict(inputs), dtype=float).reshape(len(inputs))
        return np.asarray(values * self.scale + self.centre)


@dataclass(frozen=True)
class Model:
    name: str
    label: str
    fit: Callable[[Training], Fitted]
    layout: Layout
    tasks: tuple[Task, ...] = ("binary", "multiclass", "regression")
    most_rows: int = MOST_TRAINING_ROWS
    by_default: bool = True
    memorises: bool = False  # a near-perfect training score is how it works, not a fault
    stepwise: bool = False  # it predicts in steps, so it cannot follow a trend beyond its rows
    own: bool = False
    prefitted: bool = False  # it came fitted, and a fresh copy is fitted here all the same
    frozen: bool = False  # it came fitted, and is used as it is

    @property
    def learns_from_levels(self) -> bool:
        return not self.own and self.name != BASELINE


def usual_kind(training: Training) -> OutputKind:
    return "probability" if training.classes else "value"


def standardised(training: Training) -> tuple[Numbers, float, float]:
    """A numeric target on the scale that default settings expect, with its centre and scale."""
    if training.classes:
        return training.target, 0, 1
    centre, scale = float(training.target.mean()), float(training.target.std()) or 1
    return (training.target - centre) / scale, centre, scale
