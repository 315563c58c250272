"""Fits every model in every fold, and gathers their held-out predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Ints, Numbers
from reporter.data.dataset import Dataset
from reporter.data.privacy import Note
from reporter.evaluation.predictions import Predictions
from reporter.modeling.fold import FitTask, Fold, FoldModel, FoldOutput
from reporter.modeling.model import Model
from reporter.modeling.splits import Split
from reporter.modeling.workers import Workers
from reporter.progress import Progress


@dataclass(frozen=True)
class Validated:
    """One model over all folds."""

    model: Model
    folds: list[FoldModel]
    held_out: Predictions
    training: Predictions  # on a sample of each fold's own training rows


@dataclass(frozen=True)
class CrossValidation:
    splits: list[Split]
    rows: Ints  # the tested positions in the dataset, in the order of the predictions
    models: dict[str, Validated]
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
        results = self.workers.run(self._tasks(dataset, splits, order))
        for result, model in zip(results, order * len(splits), strict=True):
            if isinstance(result, Note):
                failures.setdefault(model.name, result)
            else:
                outputs[model.name].append(result)
            if progress:
                progress.advance()
        validated = {
            model.name: self._gather(dataset, splits, model, outputs[model.name])
            for model in models
            if model.name not in failures
        }
        rows = np.sort(np.concatenate([split.test for split in splits]))
        return CrossValidation(splits, rows, validated, failures)

    def refit(self, dataset: Dataset, model: Model, new: pd.DataFrame) -> Predictions | Note:
        """Fits on all rows and predicts others, or says why it could not."""
        fold = Fold(dataset, dataset.features_frame(), np.arange(len(dataset)), self.seed)
        (result,) = self.workers.run([fold.task(model, new)])
        if isinstance(result, Note):
            return result
        unknown = np.zeros(len(new), dtype=np.int64)
        return self.predictions([result.model], result.tested, unknown, unknown)

    def predictions(
        self, folds: list[FoldModel], output: Floats, truth: Numbers, fold: Ints
    ) -> Predictions:
        # A fold with one class to learn from holds the baseline, whose output is a probability.
        model = min(folds, key=lambda model: model.fitted.kind == "probability")
        return Predictions.from_output(
            output,
            model.fitted.kind,
            truth=truth,
            fold=fold,
            classes=model.classes,
            threshold=0.0 if model.fitted.gives_margins else self.threshold,
        )

    def _tasks(
        self, dataset: Dataset, splits: list[Split], models: list[Model]
    ) -> Iterator[FitTask]:
        features = dataset.features_frame()
        for split in splits:
            fold = Fold(dataset, features, split.train, self.seed)
            tested = features.take(split.test)
            yield from (fold.task(model, tested) for model in models)

    def _gather(
        self, dataset: Dataset, splits: list[Split], model: Model, outputs: list[FoldOutput]
    ) -> Validated:
        folds = [output.model for output in outputs]

        def joined(rows: list[Ints], parts: list[Floats]) -> Predictions:
            fold = np.repeat(np.arange(len(rows)), [len(part) for part in rows])
            positions = np.concatenate(rows)
            truth = dataset.target.values[positions]
            predictions = self.predictions(folds, np.concatenate(parts), truth, fold)
            return predictions.take(np.argsort(positions, kind="stable"))

        return Validated(
            model,
            folds,
            joined([split.test for split in splits], [output.tested for output in outputs]),
            joined([output.seen_rows for output in outputs], [output.seen for output in outputs]),
        )
