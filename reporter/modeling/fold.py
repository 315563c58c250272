"""One fold: its training rows, prepared once for all models, and a model fitted to them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Ints
from reporter.data.dataset import Dataset
from reporter.data.privacy import Note
from reporter.modeling.levels import SeriesLevels
from reporter.modeling.linear import fit_baseline
from reporter.modeling.model import LARGE_TABLE, MOST_TRAINING_ROWS, Fitted, Model, Training
from reporter.modeling.preparation import Layout, Preparation
from reporter.modeling.splits import SplitPlan, possible_splits, sample_rows

CELLS_PER_CHUNK = 1_000_000
MOST_TRAINING_CELLS = 20_000_000
# Below this, one inner split is too few rows to tune on.
SMALL_TABLE = 600
TRAINING_SCORE_ROWS = 1000
CLOCK = 0.9  # a column that correlates this well with time tells the time


@dataclass(frozen=True)
class FoldModel:
    """A fitted model that takes source rows."""

    fitted: Fitted
    preparation: Preparation
    layout: Layout
    classes: int
    trained_on: Ints  # positions in the dataset
    levels: SeriesLevels | None

    def predict(self, features: pd.DataFrame) -> Floats:
        offset = self.levels.of(features) if self.levels else 0
        features = self.levels.attach(features) if self.levels else features
        step = max(1, CELLS_PER_CHUNK // max(features.shape[1], 40))
        chunks = (features.iloc[start : start + step] for start in range(0, len(features), step))
        inputs = (_inputs(self.preparation, chunk, self.layout) for chunk in chunks)
        output = np.concatenate([self.fitted.output(chunk, self.classes) for chunk in inputs])
        output += offset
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
    levels: SeriesLevels | None

    def __call__(self) -> FoldOutput | Note:
        training, model = self.training, self.model
        nothing_to_learn = not training.columns or np.ptp(training.target) == 0
        try:
            fitted = (fit_baseline if nothing_to_learn and not model.own else model.fit)(training)
            ready = FoldModel(
                fitted,
                self.preparation,
                model.layout,
                training.classes,
                self.trained_on,
                self.levels,
            )
            tested, seen = ready.predict(self.tested), ready.predict(self.seen)
        except Exception as error:  # noqa: BLE001 - one model's failure must not cost the report
            return _failure(error)
        return FoldOutput(ready, tested, seen, self.seen_rows)


def _failure(error: Exception) -> Note:
    """An estimator's error may quote cells, unless it is about a parameter."""
    name, text = type(error).__name__, str(error).strip().partition("\n")[0][:300]
    public = f"It raised {name}; the terminal or the job's log has the message."
    if name == "InvalidParameterError":
        public = f"{name}: {text.partition(' Got ')[0]}"
    return Note(public, f"{name}: {text}")


class Fold:
    def __init__(self, dataset: Dataset, features: pd.DataFrame, rows: Ints, seed: int) -> None:
        self._roles = replace(dataset, frame=features[[]])
        self._features, self._seed = features, seed
        self._rows = self._sample(rows, MOST_TRAINING_ROWS)
        self._levels = None
        if dataset.series and set(dataset.series) <= set(dataset.features):
            target = None if dataset.target.classes else dataset.target.values[rows]
            self._levels = SeriesLevels.learn(features[list(dataset.series)].take(rows), target)
        self._preparations: dict[bool, tuple[Preparation, int]] = {}
        self._trainings: dict[tuple[Layout, int, bool, bool], tuple[Training, Ints]] = {}

    def task(self, model: Model, tested: pd.DataFrame) -> FitTask:
        levels = self._levels if model.learns_from_levels else None
        if bool(levels) not in self._preparations:
            preparation = Preparation(self._columns(self._rows, levels))
            self._preparations[bool(levels)] = preparation, len(preparation.terms())
        preparation, widest = self._preparations[bool(levels)]
        width = widest if model.layout == "wide" else self._features.shape[1]
        most = min(model.most_rows, len(self._rows), MOST_TRAINING_CELLS // max(width, 1))
        stepwise = model.stepwise and self._roles.periods is not None
        if (key := (model.layout, most, bool(levels), stepwise)) not in self._trainings:
            rows = self._sample(self._rows, most)
            inputs = _inputs(preparation, self._columns(rows, levels), model.layout)
            training = self._training(rows, inputs, preparation, levels)
            if stepwise:
                _stop_clocks(inputs, np.asarray(self._roles.periods)[rows])
            self._trainings[key] = training, rows
        training, rows = self._trainings[key]
        seen = rows[:: 1 + len(rows) // TRAINING_SCORE_ROWS]
        return FitTask(
            model, training, preparation, rows, seen, self._features.take(seen), tested, levels
        )

    def _columns(self, rows: Ints, levels: SeriesLevels | None) -> pd.DataFrame:
        features = self._features.take(rows)
        return levels.attach(features) if levels else features

    def _sample(self, rows: Ints, most: int) -> Ints:
        if len(rows) <= most:
            return rows
        return rows[sample_rows(self._roles.take(rows), most, self._seed)]

    def _training(
        self, rows: Ints, inputs: Any, preparation: Preparation, levels: SeriesLevels | None
    ) -> Training:
        holdout = None if len(rows) < SMALL_TABLE else 0.1 if len(rows) > 4 * LARGE_TABLE else 0.2
        roles = self._roles.take(rows)
        return Training(
            inputs=inputs,
            target=roles.target.values - (levels.of(self._features.take(rows)) if levels else 0),
            classes=len(roles.target.classes),
            inner=possible_splits(roles, SplitPlan(3, holdout, self._seed)),
            unordered=preparation.unordered(),
            seed=self._seed,
        )


def _stop_clocks(inputs: Floats, periods: Ints) -> None:
    """Makes the later half of the time look like one moment, in place.

    A tree gives all later rows the level of its last leaf, which could be one week's peak.
    """
    late, time = periods >= np.median(periods), periods - periods.mean()
    sample = slice(None, None, 1 + len(inputs) // LARGE_TABLE)
    centred = inputs[sample].astype(float) - inputs[sample].mean(axis=0, dtype=float)
    lengths = np.linalg.norm(centred, axis=0) * np.linalg.norm(time[sample])
    for column in np.flatnonzero(np.abs(time[sample] @ centred) > CLOCK * lengths):
        values = inputs[:, column]
        rises = values[late].mean() > values.mean()
        (np.minimum if rises else np.maximum)(values, np.median(values), out=values)


def _inputs(preparation: Preparation, features: pd.DataFrame, layout: Layout) -> Any:
    if layout != "raw":
        return preparation.transform(features, layout)
    # Text as pandas reads it from a file, which is what the user's pipeline was written for.
    text = dict.fromkeys(features.select_dtypes("category").columns, "str")
    return features.astype(text).reset_index(drop=True)
