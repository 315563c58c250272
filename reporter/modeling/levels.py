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


@dataclass(frozen=True)
class SeriesLevels:
    columns: list[str]
    keys: dict[str, int]  # each long series' place among the averages
    labelled: dict[str, Floats]  # the values of series columns that are numbers
    averages: Floats | None  # of each key, then of any other; None for classes
    output: str = "its series’ average"  # the column that it adds

    @classmethod
    def learn(cls, columns: pd.DataFrame, target: Numbers | None, weights: Floats) -> Self:
        keys, series = _keys(columns)
        rows = np.bincount(series)
        long = np.flatnonzero(rows >= FEWEST_ROWS)
        labelled = {
            str(name): np.asarray(values.dropna().unique())
            for name, values in columns.select_dtypes(float).items()
        }
        averages = None
        if target is not None and len(long):
            means = np.bincount(series, target * weights) / np.bincount(series, weights)
            averages = np.append(means[long], np.average(target, weights=weights))
        places = {keys[number]: place for place, number in enumerate(long)}
        return cls(list(map(str, columns)), places, labelled, averages)

    def of(self, features: pd.DataFrame) -> Floats | float:
        if self.averages is None:
            return 0
        keys, series = _keys(features[self.columns])
        return self.averages[[self.keys.get(key, -1) for key in keys]][series]

    def attach(self, features: pd.DataFrame) -> pd.DataFrame:
        """A store's number is a label, and the average lets a model undo or scale with it."""
        columns: dict[str, object] = {
            name: pd.Categorical.from_codes(
                pd.Index(values).get_indexer(pd.Index(features[name])),
                pd.Index([f"{v:.15g}" for v in values]),
            )
            for name, values in self.labelled.items()
        }
        if self.averages is not None:
            columns[self.output] = self.of(features)
        return features.assign(**columns)  # type: ignore[arg-type]


def _keys(columns: pd.DataFrame) -> tuple[list[str], Ints]:
    """A key for each series, and each row's series."""
    series = series_numbers(columns)
    firsts = columns.take(np.unique(series, return_index=True)[1])
    return ["\t".join(map(str, row)) for row in firsts.itertuples(index=False)], series
