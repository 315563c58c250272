"""What every model is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reporter.data.arrays import Mask, Numbers
from reporter.data.dataset import Dataset
from reporter.data.privacy import Privacy
from reporter.evaluation.evaluation import Candidate
from reporter.modeling.encoders import Layout
from reporter.modeling.predictor import Predictor, TrainedEstimator
from reporter.modeling.splits import Split
from reporter.records import Insides, OutputKind, Task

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
class Model(Candidate):
    name: str
    fit: Callable[[Training], TrainedEstimator]
    layout: Layout
    explain: Callable[["Fits"], Insides] | None = None
    tasks: tuple[Task, ...] = ("binary", "multiclass", "regression")
    most_rows: int = MOST_TRAINING_ROWS
    by_default: bool = True
    fallback: bool = False  # quick, so it gives a second opinion when a retest goes badly
    memorises: bool = False  # a near-perfect training score is how it works, not a fault
    stepwise: bool = False  # it predicts in steps, so it cannot follow a trend beyond its rows
    prefitted: bool = False  # it came fitted, and a fresh copy is fitted here all the same


@dataclass(frozen=True)
class Fits:
    """What a model explains itself from."""

    name: str
    predictors: list[Predictor]  # by fold
    dataset: Dataset
    privacy: Privacy


def usual_kind(training: Training) -> OutputKind:
    return "probability" if training.classes else "value"


def standardised(training: Training) -> tuple[Numbers, float, float]:
    """A numeric target on the scale that default settings expect, with its centre and scale."""
    if training.classes:
        return training.target, 0, 1
    centre, scale = float(training.target.mean()), float(training.target.std()) or 1
    return (training.target - centre) / scale, centre, scale
