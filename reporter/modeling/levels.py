"""Under --time, models learn how a row differs from its series' own average.

One that finds nothing then falls back on that average, however the series differ in size.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Ints, Numbers
from reporter.data.series import series_numbers

FEWEST_ROWS = 8  # the average of fewer is mostly the row's own outcome
COLUMN = "its series’ average"


@dataclass(frozen=True)
class SeriesLevels:
    keys: pd.MultiIndex
    labelled: dict[str, "pd.Index[float]"]  # the values of series columns that are numbers
    averages: Floats | None  # of each key, then of any other; None for classes

    @classmethod
    def learn(cls, columns: pd.DataFrame, target: Numbers | None) -> Self:
        series = series_numbers(columns)
        rows = np.bincount(series)
        long = np.flatnonzero(rows >= FEWEST_ROWS)
        firsts = np.unique(series, return_index=True)[1][long]
        labelled = {
            str(name): pd.Index(values.dropna().unique())
            for name, values in columns.select_dtypes(float).items()
        }
        averages = None
        if target is not None and len(long):
            averages = np.append((np.bincount(series, target) / rows)[long], target.mean())
        return cls(_keys(columns.take(firsts)), labelled, averages)

    def of(self, features: pd.DataFrame) -> Floats | float:
        if self.averages is None:
            return 0
        place: Ints = self.keys.get_indexer(_keys(features[list(map(str, self.keys.names))]))
        return self.averages[place]

    def attach(self, features: pd.DataFrame) -> pd.DataFrame:
        """A store's number is a label, and the average lets a model undo or scale with it."""
        columns: dict[str, object] = {
            name: pd.Categorical.from_codes(
                values.get_indexer(pd.Index(features[name])),
                pd.Index([f"{v:.15g}" for v in values]),
            )
            for name, values in self.labelled.items()
        }
        if self.averages is not None:
            columns[COLUMN] = self.of(features)
        return features.assign(**columns)  # type: ignore[arg-type]


def _keys(columns: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(columns)
