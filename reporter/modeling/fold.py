"""One fold: its training rows, prepared once for all models, and a model fitted to them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import sklearn

from reporter.data.arrays import Floats, Ints
from reporter.data.dataset import Dataset
from reporter.data.privacy import Note
from reporter.modeling.encoders import Encoder, Layout
from reporter.modeling.levels import SeriesLevels
from reporter.modeling.model import LARGE_TABLE, MOST_TRAINING_ROWS, Model, Training
from reporter.modeling.models.linear import fit_baseline
from reporter.modeling.predictor import Predictor, TrainedEstimator
from reporter.modeling.splits import SplitPlan, possible_splits, sample_rows
from reporter.records import BASELINE

MOST_TRAINING_CELLS = 20_000_000
# Below this, one inner split is too few rows to tune on.
SMALL_TABLE = 600
TRAINING_SCORE_ROWS = 1000
CLOCK = 0.9  # a column that correlates this well with time tells the time


@dataclass(frozen=True)
class FoldOutput:
    predictor: Predictor
    tested: Floats
    seen: Floats  # for a sample of its own training rows
    seen_rows: Ints


@dataclass(frozen=True)
class FitTask:
    """All that a worker needs, wherever it runs. Gives the reason if the model fails."""

    model: Model
    training: Training
    complete: Callable[[TrainedEstimator], Predictor]
    seen_rows: Ints
    seen: pd.DataFrame
    tested: pd.DataFrame

    def __call__(self) -> FoldOutput | Note:
        training, model = self.training, self.model
        nothing_to_learn = not training.columns or np.ptp(training.target) == 0
        fit = fit_baseline if nothing_to_learn and not model.custom else model.fit
        try:
            with sklearn.config_context(skip_parameter_validation=not model.custom):
                predictor = self.complete(fit(training))
                tested, seen = predictor.output(self.tested), predictor.output(self.seen)
        except Exception as error:  # noqa: BLE001 - one model's failure must not cost the report
            return failure_note(error)
        return FoldOutput(predictor, tested, seen, self.seen_rows)


def failure_note(error: Exception) -> Note:
    """An estimator's error may quote cells, unless it is about a parameter."""
    name, text = type(error).__name__, str(error).strip().partition("\n")[0][:300]
    public = f"It raised {name}; the terminal or the job's log has the message."
    if name == "InvalidParameterError":
        public = f"{name}: {text.partition(' Got ')[0]}"
    elif isinstance(error, MemoryError):
        public = "It ran out of memory. Lower --jobs, or use a sample of the rows."
    return Note(public, f"{name}: {text}")


class Fold:
    def __init__(
        self, dataset: Dataset, features: pd.DataFrame, rows: Ints, seed: int, threshold: float
    ) -> None:
        self._roles = replace(dataset, frame=features[[]])
        self._features, self._seed, self._threshold = features, seed, threshold
        self._schema = dataset.schema.only(dataset.features)
        self._rows = self._sample(rows, MOST_TRAINING_ROWS)
        self._encoder = self._series_encoder = Encoder(features.take(self._rows))
        if dataset.series and set(dataset.series) <= set(dataset.features):
            target = None if dataset.target.classes else dataset.target.values[rows]
            levels = SeriesLevels.learn(features[list(dataset.series)].take(rows), target)
            self._series_encoder = Encoder(features.take(self._rows), levels)
        self._widest = len(self._series_encoder.terms())
        self._trainings: dict[object, tuple[Training, Ints]] = {}

    def task(self, model: Model, tested: pd.DataFrame) -> FitTask:
        encoder = self._encoder if model.custom or model.name == BASELINE else self._series_encoder
        width = self._widest if model.layout == "wide" else self._features.shape[1]
        most = min(model.most_rows, len(self._rows), MOST_TRAINING_CELLS // max(width, 1))
        periods = self._roles.periods if model.stepwise else None
        if (key := (encoder, model.layout, most, periods is None)) not in self._trainings:
            rows = self._sample(self._rows, most)
            self._trainings[key] = self._training(rows, encoder, model.layout), rows
            if periods is not None:
                _stop_clocks(self._trainings[key][0].inputs, periods[rows])
        training, rows = self._trainings[key]
        complete = partial(
            Predictor, self._schema, encoder, model.layout, training.classes, self._threshold, rows
        )
        seen = rows[:: 1 + len(rows) // TRAINING_SCORE_ROWS]
        return FitTask(model, training, complete, seen, self._features.take(seen), tested)

    def _sample(self, rows: Ints, most: int) -> Ints:
        if len(rows) <= most:
            return rows
        return rows[sample_rows(self._roles.take(rows), most, self._seed)]

    def _training(self, rows: Ints, encoder: Encoder, layout: Layout) -> Training:
        holdout = None if len(rows) < SMALL_TABLE else 0.1 if len(rows) > 4 * LARGE_TABLE else 0.2
        roles, features = self._roles.take(rows), self._features.take(rows)
        return Training(
            inputs=encoder.transform(features, layout),
            target=roles.target.values - encoder.offset(features),
            classes=len(roles.target.classes),
            inner=possible_splits(roles, SplitPlan(3, holdout, self._seed)),
            unordered=encoder.unordered(),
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
