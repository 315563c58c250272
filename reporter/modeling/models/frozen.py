"""A user's fitted estimator, used as it is: on the source columns, with its own class labels."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from reporter.data.arrays import Ints
from reporter.data.dataset import Dataset
from reporter.data.target import find_class
from reporter.errors import InputError
from reporter.modeling.model import Training
from reporter.modeling.predictor import TrainedEstimator
from reporter.records import OutputKind
from reporter.wording import quote_all


@dataclass(frozen=True)
class FrozenModel:
    estimator: Any
    columns: list[str]
    classes_: Ints  # as this run numbers them
    kind: OutputKind

    @classmethod
    def of(cls, name: str, estimator: Any, dataset: Dataset, kind: OutputKind) -> Self:
        columns = list(getattr(estimator, "feature_names_in_", dataset.features))
        if absent := [column for column in columns if column not in dataset.features]:
            raise InputError(
                f"The frozen model “{name}” needs {quote_all(absent)}, which the table lacks or "
                "the run left out. Add such a column, or vouch for it with --keep."
            )
        classes, known = dataset.target.classes, list(getattr(estimator, "classes_", []))
        found = [find_class(str(label), classes) for label in known]
        if None not in found:
            numbers = [classes.index(label) for label in found]
        elif known == list(range(len(classes))):  # the numbers that own estimators are given
            numbers = list(range(len(classes)))
        else:
            raise InputError(
                f"The frozen model “{name}” predicts other classes than the target has. "
                "Spell the target as the model does."
            )
        return cls(estimator, columns, np.array(numbers), kind)

    def fitted(self, _: Training) -> TrainedEstimator:
        settings = f"Your own: {type(self.estimator.estimator).__name__}, frozen and never refitted"
        return TrainedEstimator(self, settings, self.kind, margins=self.kind == "score")

    def predict_proba(self, inputs: pd.DataFrame) -> Any:
        return self.estimator.predict_proba(inputs[self.columns])

    def decision_function(self, inputs: pd.DataFrame) -> Any:
        return self.estimator.decision_function(inputs[self.columns]) * (2 * self.classes_[1] - 1)

    def predict(self, inputs: pd.DataFrame) -> Any:
        output = self.estimator.predict(inputs[self.columns])
        if self.kind == "value":
            return output
        return self.classes_[pd.Index(self.estimator.classes_).get_indexer(output)]
