"""A model with all that it takes to score, explain and doubt new rows, long after its run."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reporter.config.settings import Settings
from reporter.data.arrays import Floats, Ints
from reporter.data.reading import read_table
from reporter.data.schema import Schema
from reporter.data.table import Payload, Table, find_columns
from reporter.errors import InputError
from reporter.modeling.predictor import Ensemble
from reporter.records import ColumnSummary
from reporter.scoring.familiar import Familiar
from reporter.scoring.reasons import Explainer
from reporter.wording import quote_all

FEWEST_NEIGHBOURS, RANGE_POINTS = 60, 31


@dataclass(frozen=True)
class Ranges:
    """Where nine true values in ten lie, by the held-out errors that are nearest in prediction."""

    predicted: Floats
    below: Floats
    above: Floats
    floor: float
    growth: float  # errors grow as this power of the prediction, and are held divided by it

    @classmethod
    def learn(cls, predicted: Floats, truth: Floats) -> "Ranges":
        order = np.argsort(predicted, kind="stable")
        predicted, errors = predicted[order], (truth - predicted)[order]
        size = min(len(order), max(len(order) // 6, FEWEST_NEIGHBOURS))
        starts = np.unique(np.linspace(0, len(order) - size, RANGE_POINTS).astype(int))
        middles, growth = predicted[starts + size // 2], 0.0
        typical = np.array([np.quantile(np.abs(errors[n : n + size]), 0.7) for n in starts])
        upper = slice(len(starts) // 2, None)
        if middles[0] > 0 and typical.all() and middles[-1] > 1.2 * middles[upper][0]:
            growth = np.polyfit(np.log(middles[upper]), np.log(typical[upper]), 1)[0].clip(0, 1)
        errors = errors / np.maximum(predicted, middles[0]) ** growth
        # Weibull's positions give a new value its stated chance of falling inside.
        ends = [np.quantile(errors[n : n + size], [0.05, 0.95], method="weibull") for n in starts]
        below, above = np.transpose(ends)
        return cls(middles, below, above, 0 if truth.min() >= 0 else -np.inf, float(growth))

    def around(self, predicted: Floats) -> tuple[Floats, Floats]:
        scale = np.maximum(predicted, self.predicted[0]) ** self.growth
        below, above = (
            scale * np.interp(predicted, self.predicted, each) for each in (self.below, self.above)
        )
        low = np.minimum(np.maximum(predicted + below, self.floor), predicted)
        return low, np.maximum(predicted + above, predicted)


@dataclass(frozen=True)
class Learned:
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
    ranges: Ranges | None
    familiar: Familiar
    learned: Learned

    @property
    def features(self) -> list[str]:
        return list(self.scorer.schema.columns)

    def read(self, payload: Payload, settings: Settings) -> Table:
        """New rows, read as the first table was."""
        value = find_columns([settings.decision.column or ""], list(self.schema.columns))
        table = read_table(payload, settings.data, self.schema.using([*self.features, *value]))
        require_columns(table, self.features)
        return table

    def features_of(self, table: Table) -> pd.DataFrame:
        return table.frame[self.features]


def require_columns(table: Table, features: Iterable[str]) -> None:
    if absent := [name for name in features if name not in table.kinds]:
        them = "them" if absent[1:] else "it"
        raise InputError(
            f"{table.source.name} lacks {quote_all(absent)}, which the models use. Add {them} "
            f"there, or fit the models with --ignore for {them}."
        )
