"""A model with all that it takes to score, explain and doubt new rows, long after its run."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from reporter.config.settings import Settings
from reporter.data.arrays import Ints
from reporter.data.reading import read_table
from reporter.data.schema import Schema
from reporter.data.table import Payload, Table, find_column, find_columns
from reporter.errors import InputError
from reporter.modeling.domain import TrainingDomain
from reporter.modeling.prediction_intervals import PredictionIntervals
from reporter.modeling.predictor import Ensemble
from reporter.modeling.reasons import Explainer
from reporter.records import ColumnSummary
from reporter.wording import quote_all


@dataclass(frozen=True)
class TrainingProfile:
    """The table that a model learned from, as far as a later one is compared with it."""

    name: str
    rows: int
    columns: list[ColumnSummary]
    hidden: frozenset[str]
    hashes: Ints  # of its rows
    look_alikes: float  # the share of new rows that should match one of them by chance


@dataclass(frozen=True)
class KeptModel:
    label: str
    target: str
    classes: tuple[str, ...]  # negative first
    labels: list[object]  # the same, as the values that a Python caller had
    doubt: str  # the headline of a verdict that is suspect, or below its floor
    schema: Schema  # of the whole first table, with what the model does not use marked
    carried: tuple[str, ...]  # the columns that the list copies
    scorer: Ensemble
    explainer: Explainer | None
    intervals: PredictionIntervals | None
    domain: TrainingDomain
    training: TrainingProfile

    @property
    def features(self) -> list[str]:
        return list(self.scorer.schema.columns)

    def read(self, payload: Payload, settings: Settings) -> Table:
        """New rows, read as the first table was."""
        value = find_columns([settings.decision.column or ""], list(self.schema.columns))
        table = read_table(payload, settings.data, self.schema.using([*self.features, *value]))
        require_columns(table, self.features)
        return table

    def schema_with_truth(self, truth: str | None) -> Schema:
        """For a table that tests it, whose outcome may go by another name."""
        known = self.schema.columns
        columns = {name: known[name] for name in known if name in (*self.features, self.target)}
        if truth and not find_column(truth, list(known)):
            columns[truth] = columns.pop(self.target)
        return Schema(columns, self.schema.header)

    def features_of(self, table: Table) -> pd.DataFrame:
        return table.frame[self.features]


def require_columns(table: Table, features: Iterable[str]) -> None:
    if absent := [name for name in features if name not in table.kinds]:
        them = "them" if absent[1:] else "it"
        raise InputError(
            f"{table.source.name} lacks {quote_all(absent)}, which the models use. Add {them} "
            f"there, or fit the models with --ignore for {them}."
        )
