"""`evaluate` on a model rather than a column: a kept one, or any fitted estimator, as it is."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reporter.artifact.kept import KeptModel, require_columns
from reporter.data.arrays import Floats
from reporter.data.dataset import Dataset
from reporter.data.formats.frames import cell_text
from reporter.data.table import Payload, Table, find_column
from reporter.errors import InputError
from reporter.modeling.models.custom import FrozenModel, is_fitted, output_kind
from reporter.modeling.predictor import Scorer, TrainedEstimator
from reporter.wording import quote


@dataclass(frozen=True)
class GivenModel:
    name: str
    label: str
    scorer: Scorer
    dataset: Dataset  # whose features are the model's
    output: Floats
    kept: KeptModel | None = None


@dataclass(frozen=True)
class _Foreign(Scorer):
    """Takes columns as they were read, and gives the estimator the caller's own values for them."""

    trained: TrainedEstimator
    read: pd.DataFrame
    source: pd.DataFrame

    @property
    def trained_as(self) -> TrainedEstimator:
        return self.trained

    def uncalibrated(self, features: pd.DataFrame) -> Floats:
        columns = []
        for name, (_, own) in zip(self.read, self.source.items(), strict=True):
            firsts = np.flatnonzero(~self.read[name].duplicated())
            places = pd.Index(self.read[name].take(firsts)).get_indexer(pd.Index(features[name]))
            columns.append(own.take(firsts[places]).reset_index(drop=True))
        return self.trained.output(pd.concat(columns, axis="columns"), self.classes)


def given_model(model: Any, payload: Payload, table: Table, dataset: Dataset) -> GivenModel:
    if isinstance(model, KeptModel):
        require_columns(table, model.features)
        dataset = replace(dataset, features=tuple(model.features))
        output = model.scorer.output(dataset.features_frame())
        return GivenModel("model", model.label, model.scorer, dataset, output, model)
    name = type(model).__name__
    if not hasattr(model, "predict") or (
        hasattr(model, "__sklearn_tags__") and not is_fitted(model)
    ):
        raise InputError(f"The model {name} is not a fitted estimator. Fit it, or give it to run.")
    source = _source(payload, table).loc[dataset.frame.index]
    read = {
        label: find_column(" ".join(cell_text(label).split()), list(table.kinds))
        for label in source
    }
    usual = [label for label, column in read.items() if column in dataset.features]
    wanted = list(getattr(model, "feature_names_in_", usual))
    if absent := [str(label) for label in wanted if not read.get(label)]:
        require_columns(table, absent)
    if dataset.target.name in (features := tuple(str(read[label]) for label in wanted)):
        raise InputError(
            f"The model {name} takes the truth, {quote(dataset.target.name)}, as an input."
        )
    classes = len(dataset.target.classes)
    kind = output_kind(model, classes)
    frozen = FrozenModel.of(name, model, replace(dataset, features=tuple(wanted)), kind)
    trained = TrainedEstimator(frozen, "", kind, margins=kind == "score")
    dataset, source = replace(dataset, features=features), source[wanted]
    try:
        output = trained.output(source, classes)
    except Exception as error:  # the user's estimator can raise anything
        raise InputError(
            f"The model {name} could not score these rows. Give it the columns that it was fitted "
            "to, in the same form.",
            f"{type(error).__name__}: {error}",
        ) from error
    schema = dataset.schema.only(features)
    scorer = _Foreign(schema, classes, 0.5, trained, dataset.features_frame(), source)
    return GivenModel(name, name, scorer, dataset, output)


def _source(payload: Payload, table: Table) -> pd.DataFrame:
    """The caller's DataFrame; or a file's columns as pandas would have read them."""
    if isinstance(payload.content, pd.DataFrame):
        return payload.content.reset_index(drop=True)
    return table.frame.astype(dict.fromkeys(table.frame.select_dtypes("category"), "str"))
