"""One fold: its training rows, prepared once for all models, and a model fitted to them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Ints
from reporter.data.dataset import Dataset
from reporter.modeling.linear import fit_baseline
from reporter.modeling.model import LARGE_TABLE, MOST_TRAINING_ROWS, Fitted, Model, Training
from reporter.modeling.preparation import Layout, Preparation
from reporter.modeling.splits import SplitPlan, possible_splits, sample_rows

CELLS_PER_CHUNK = 1_000_000
MOST_TRAINING_CELLS = 20_000_000
# Below this, one inner split is too few rows to tune on.
SMALL_TABLE = 600
TRAINING_SCORE_ROWS = 1000


@dataclass(frozen=True)
class FoldModel:
    """A fitted model that takes source rows."""

    fitted: Fitted
    preparation: Preparation
    layout: Layout
    classes: int
    trained_on: Ints  # positions in the dataset

    def predict(self, features: pd.DataFrame) -> Floats:
        step = max(1, CELLS_PER_CHUNK // max(features.shape[1], 40))
        chunks = (features.iloc[start : start + step] for start in range(0, len(features), step))
        inputs = (_inputs(self.preparation, chunk, self.layout) for chunk in chunks)
        output = np.concatenate([self.fitted.output(chunk, self.classes) for chunk in inputs])
        if not np.isfinite(output).all():
            raise ValueError("it gave predictions that are not finite numbers")
        # Scores that differ only by rounding error would not be ranked alike after a trip to CSV.
        return output.round(12) if self.classes else output


@dataclass(frozen=True)
class FoldOutput:
    model: FoldModel
    tested: Floats
    seen: Floats  # for a sample of its own training rows
    seen_rows: Ints


@dataclass(frozen=True)
class FitTask:
    """All that a worker needs, wherever it runs. Gives the reason if the model fails."""

    model: Model
    training: Training
    preparation: Preparation
    trained_on: Ints
    seen_rows: Ints
    seen: pd.DataFrame
    tested: pd.DataFrame

    def __call__(self) -> FoldOutput | str:
        training, model = self.training, self.model
        nothing_to_learn = not training.columns or np.ptp(training.target) == 0
        try:
            fitted = (fit_baseline if nothing_to_learn and not model.own else model.fit)(training)
            ready = FoldModel(
                fitted, self.preparation, model.layout, training.classes, self.trained_on
            )
            tested, seen = ready.predict(self.tested), ready.predict(self.seen)
        except Exception as error:  # noqa: BLE001 - one model's failure must not cost the report
            first_line = str(error).strip().partition("\n")[0]
            return f"{type(error).__name__}: {first_line[:300]}"
        return FoldOutput(ready, tested, seen, self.seen_rows)


class Fold:
    def __init__(self, dataset: Dataset, features: pd.DataFrame, rows: Ints, seed: int) -> None:
        self._roles = replace(dataset, frame=features[[]])
        self._features, self._seed = features, seed
        self._rows = self._sample(rows, MOST_TRAINING_ROWS)
        self._preparation = Preparation(features.take(self._rows))
        self._widest = len(self._preparation.terms())
        self._trainings: dict[tuple[Layout, int], tuple[Training, Ints]] = {}

    def task(self, model: Model, tested: pd.DataFrame) -> FitTask:
        width = self._widest if model.layout == "wide" else self._features.shape[1]
        most = min(model.most_rows, len(self._rows), MOST_TRAINING_CELLS // max(width, 1))
        if (model.layout, most) not in self._trainings:
            rows = self._sample(self._rows, most)
            self._trainings[model.layout, most] = self._training(rows, model.layout), rows
        training, rows = self._trainings[model.layout, most]
        seen = rows[:: 1 + len(rows) // TRAINING_SCORE_ROWS]
        return FitTask(
            model, training, self._preparation, rows, seen, self._features.take(seen), tested
        )

    def _sample(self, rows: Ints, most: int) -> Ints:
        if len(rows) <= most:
            return rows
        return rows[sample_rows(self._roles.take(rows), most, self._seed)]

    def _training(self, rows: Ints, layout: Layout) -> Training:
        holdout = None if len(rows) < SMALL_TABLE else 0.1 if len(rows) > 4 * LARGE_TABLE else 0.2
        roles = self._roles.take(rows)
        return Training(
            inputs=_inputs(self._preparation, self._features.take(rows), layout),
            target=roles.target.values,
            classes=len(roles.target.classes),
            inner=possible_splits(roles, SplitPlan(3, holdout, self._seed)),
            unordered=self._preparation.unordered(),
            seed=self._seed,
        )


def _inputs(preparation: Preparation, features: pd.DataFrame, layout: Layout) -> Any:
    if layout != "raw":
        return preparation.transform(features, layout)
    # Text as pandas reads it from a file, which is what the user's pipeline was written for.
    text = dict.fromkeys(features.select_dtypes("category").columns, "str")
    return features.astype(text).reset_index(drop=True)
