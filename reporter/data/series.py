"""Finds the columns that, with the time, name each row: a store, or a store and a product."""

from itertools import combinations

import numpy as np
import pandas as pd

from reporter.data import names
from reporter.data.arrays import Ints
from reporter.data.identifiers import whole_numbers

MOST_ROWS = 50_000
MOST_COLUMNS, MOST_PAIRED = 100, 10
FEWEST_ROWS_PER_SERIES = 3
# A series column leaves this share of the clashes that the same values would have by chance.
CLASHES_LEFT = 0.05
FEWEST_CLASHES = 8


def find_series(frame: pd.DataFrame, periods: Ints) -> tuple[str, ...]:
    """Nothing where the time alone names each row, or no columns do."""
    rows = np.argsort(periods, kind="stable")[-MOST_ROWS:]
    periods = periods[rows]
    if _clashes(periods) < FEWEST_CLASHES:
        return ()
    codes = {
        str(name): pd.factorize(values.take(rows), use_na_sentinel=False)[0]
        for name, values in frame.iloc[:, :MOST_COLUMNS].items()
        if values.dtype == "category" or whole_numbers(values)
    }
    most = len(rows) / FEWEST_ROWS_PER_SERIES
    # Fewest values first, and of twins such as a store's number and size, the one named like an ID.
    order = sorted(
        (name for name in codes if 0 < codes[name].max() < most),
        key=lambda name: (codes[name].max(), not names.like_id(name)),
    )
    rng = np.random.default_rng(0)
    by_clashes = sorted(order, key=lambda name: _clashes(_joined(codes[name], periods)))
    pairs = combinations([name for name in order if name in by_clashes[:MOST_PAIRED]], 2)
    for columns in [*((name,) for name in order), *pairs]:
        series = _joined(codes[columns[0]], codes[columns[-1]])
        seen, by_chance = (_clashes(_joined(s, periods)) for s in (series, rng.permutation(series)))
        if series.max() < most and seen <= CLASHES_LEFT * by_chance and by_chance >= FEWEST_CLASHES:
            return columns
    return ()


def series_numbers(columns: pd.DataFrame) -> Ints:
    """With no columns, all rows are one series."""
    numbers: Ints = np.zeros(len(columns), dtype=np.int64)
    for _, values in columns.items():
        numbers = _joined(numbers, pd.factorize(values, use_na_sentinel=False)[0])
    return numbers


def _joined(first: Ints, second: Ints) -> Ints:
    return np.asarray(pd.factorize(first.astype(np.int64) * (second.max() + 1) + second)[0])


def _clashes(keys: Ints) -> int:
    return len(keys) - len(pd.unique(keys))
