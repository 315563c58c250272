"""Fits every model in every fold, and gathers their held-out predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reporter.data.arrays import Floats, Ints
from reporter.data.dataset import Dataset
from reporter.data.privacy import Note
from reporter.evaluation.predictions import Predictions
from reporter.modeling.fold import FitTask, Fold, FoldOutput
from reporter.modeling.model import Model
from reporter.modeling.predictor import Predictor
from reporter.modeling.splits import Split
from reporter.progress import Progress
from reporter.runtime import Workers


@dataclass(frozen=True)
class CrossValidated:
    """One model over all folds."""

    model: Model
    predictors: list[Predictor]  # by fold
    held_out: Predictions
    training: Predictions  # on a sample of each fold's own training rows


@dataclass(frozen=True)
class CrossValidation:
    splits: list[Split]
    rows: Ints  # the tested positions in the dataset, in the order of the predictions
    models: dict[str, CrossValidated]
    failures: dict[str, Note]


@dataclass(frozen=True)
class Fitter:
    workers: Workers
    seed: int
    threshold: float

    def cross_validate(
        self,
        dataset: Dataset,
        splits: list[Split],
        models: Sequence[Model],
        progress: Progress | None = None,
    ) -> CrossValidation:
        # Later models are slower, so starting them first leaves no core waiting at the end.
        order = list(reversed(models))
        outputs: dict[str, list[FoldOutput]] = {model.name: [] for model in models}
        failures: dict[str, Note] = {}
        results = self.workers(self._tasks(dataset, splits, order))
        for result, model in zip(results, order * len(splits), strict=True):
            if isinstance(result, Note):
                failures.setdefault(model.name, result)
            else:
                outputs[model.name].append(result)
            if progress:
                progress.advance()
        validated = {
            model.name: _gather(dataset, splits, model, outputs[model.name])
            for model in models
            if model.name not in failures
        }
        rows = np.sort(np.concatenate([split.test for split in splits]))
        return CrossValidation(splits, rows, validated, failures)

    def fit(self, dataset: Dataset, model: Model) -> Predictor | Note:
        """On all rows, or why it could not."""
        features = dataset.features_frame()
        fold = Fold(dataset, features, np.arange(len(dataset)), self.seed, self.threshold)
        (result,) = self.workers([fold.task(model, features.head(1))])
        return result if isinstance(result, Note) else result.predictor

    def _tasks(
        self, dataset: Dataset, splits: list[Split], models: list[Model]
    ) -> Iterator[FitTask]:
        features = dataset.features_frame()
        for split in splits:
            fold = Fold(dataset, features, split.train, self.seed, self.threshold)
            tested = features.take(split.test)
            yield from (fold.task(model, tested) for model in models)


def pooled(
    predictors: list[Predictor], dataset: Dataset, rows: list[Ints], output: Floats
) -> Predictions:
    """The folds' output for their rows, one fold after the other."""
    fold = np.repeat(np.arange(len(rows)), [len(part) for part in rows])
    # A fold with one class to learn from holds the baseline, whose output is of another kind.
    usual = min(predictors, key=lambda predictor: predictor.trained.is_guess)
    return usual.predictions(output, dataset.target.values[np.concatenate(rows)], fold)


def _gather(
    dataset: Dataset, splits: list[Split], model: Model, outputs: list[FoldOutput]
) -> CrossValidated:
    predictors = [output.predictor for output in outputs]

    def in_order(rows: list[Ints], parts: list[Floats]) -> Predictions:
        predictions = pooled(predictors, dataset, rows, np.concatenate(parts))
        return predictions.take(np.argsort(np.concatenate(rows), kind="stable"))

    return CrossValidated(
        model,
        predictors,
        in_order([split.test for split in splits], [output.tested for output in outputs]),
        in_order([output.seen_rows for output in outputs], [output.seen for output in outputs]),
    )
