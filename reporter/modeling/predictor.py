"""A fitted model that takes source rows. Folds and --predict use the same."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Ints, Numbers
from reporter.data.schema import Schema
from reporter.data.table import Table
from reporter.evaluation.predictions import Predictions
from reporter.modeling.encoders import Encoder, Layout
from reporter.records import Curve, OutputKind

CELLS_PER_CHUNK = 1_000_000


@dataclass(frozen=True)
class TrainedEstimator:
    estimator: Any
    settings: str  # may name `parameters` in braces
    kind: OutputKind
    parameters: dict[str, float] = field(default_factory=dict)
    centre: float = 0  # undoes the scaling of a numeric target
    scale: float = 1
    margins: bool = False  # its scores turn positive at zero, as a support vector machine's do
    iterations: int = 0
    converged: bool = True
    pruning: Curve | None = None
    is_guess: bool = False  # it uses no column

    def output(self, inputs: Any, classes: int) -> Floats:
        """Values, the positive class's score, a score for each class, or class numbers."""
        if self.kind == "probability":
            # A class that the training rows lacked has no column.
            probabilities = np.zeros((len(inputs), classes))
            probabilities[:, self.estimator.classes_] = self.estimator.predict_proba(inputs)
            probabilities /= probabilities.sum(axis=1, keepdims=True)
            return probabilities[:, 1] if classes == 2 else probabilities
        if self.margins:
            return np.asarray(self.estimator.decision_function(inputs), dtype=float)
        values = np.asarray(self.estimator.predict(inputs), dtype=float).reshape(len(inputs))
        return np.asarray(values * self.scale + self.centre)


@dataclass(frozen=True)
class Predictor:
    schema: Schema  # of the columns that it takes
    encoder: Encoder
    layout: Layout
    classes: int
    threshold: float
    trained_on: Ints  # positions in the dataset
    trained: TrainedEstimator

    def output(self, features: pd.DataFrame) -> Floats:
        step = max(1, CELLS_PER_CHUNK // max(features.shape[1], 40))
        chunks = (features.iloc[start : start + step] for start in range(0, len(features), step))
        inputs = (self.encoder.transform(chunk, self.layout) for chunk in chunks)
        output = np.concatenate([self.trained.output(chunk, self.classes) for chunk in inputs])
        output += self.encoder.offset(features)
        if not np.isfinite(output).all():
            raise ValueError("it gave predictions that are not finite numbers")
        # Scores that differ only by rounding error would not be ranked alike after a trip to CSV.
        return output.round(12) if self.classes else output

    def predictions(self, output: Floats, truth: Numbers, fold: Ints) -> Predictions:
        threshold = 0.0 if self.trained.margins else self.threshold
        return Predictions.from_output(
            output,
            self.trained.kind,
            truth=truth,
            fold=fold,
            classes=self.classes,
            threshold=threshold,
        )

    def predict(self, table: Table) -> Predictions:
        """For a table that was read through the schema, and whose truth is not known."""
        unknown = np.zeros(len(table.frame), dtype=np.int64)
        return self.predictions(
            self.output(table.frame[list(self.schema.columns)]), unknown, unknown
        )
