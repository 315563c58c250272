"""Finds the columns that tell the time, where nobody named one."""

import numpy as np

from reporter.data import names
from reporter.data.dataset import LEAK, Dataset, period_numbers
from reporter.data.identifiers import whole_numbers

FEWEST_PERIODS, FEWEST_COUNTED = 3, 8
IN_STEP = 0.85  # of the rows: a year that orders the table, and is not a car's model year
YEARS = (1700, 2100)


def find_clocks(dataset: Dataset) -> list[str]:
    """Columns of dates; or else of years; or else of other periods, such as week numbers."""
    frame = dataset.frame
    usable = {
        name: kind
        for name, kind in dataset.kinds.items()
        if name != dataset.target.name and name not in dataset.schema.ambiguous_dates
        if dataset.excluded.get(name) != LEAK and not names.like_birth(name)
    }
    numbers = [name for name, kind in usable.items() if kind == "number"]
    ends = frame[numbers].to_numpy()
    years = np.all(np.isnan(ends) | ((ends >= YEARS[0]) & (ends <= YEARS[1])), axis=0)
    for candidates in (
        [name for name, kind in usable.items() if kind == "date"],
        [name for name, is_year in zip(numbers, years, strict=True) if is_year],
        [name for name in numbers if names.like_calendar(name) and whole_numbers(frame[name])],
    ):
        if clocks := [name for name in candidates if _orders_rows(dataset, name)]:
            return clocks
    return []


def find_counters(dataset: Dataset) -> list[str]:
    """Repeating whole numbers that only ever step up by one, as periods do under any name."""

    def counts(name: str) -> bool:
        steps = np.diff(dataset.frame[name].to_numpy())
        periods = steps.sum() + 1
        return bool(FEWEST_COUNTED <= periods <= len(steps) / 2 and np.isin(steps, (0, 1)).all())

    return [
        name
        for name, kind in dataset.kinds.items()
        if kind == "number" and name not in (dataset.target.name, dataset.group, *dataset.leaks)
        if not names.like_entity(name) and (names.like_period(name) or not names.like_kind(name))
        if counts(name)
    ]


def _orders_rows(dataset: Dataset, name: str) -> bool:
    values = dataset.frame[name].dropna()
    if len(values) < len(dataset) / 2 or values.nunique() < FEWEST_PERIODS:
        return False
    if dataset.kinds[name] == "date":
        return True
    steps = np.diff(period_numbers(values))
    in_step = max(np.isin(steps, (0, direction)).mean() for direction in (1, -1))
    return bool(in_step >= IN_STEP or dated_rows(dataset, name).series)


def dated_rows(dataset: Dataset, name: str) -> Dataset:
    return dataset.take(np.flatnonzero(dataset.frame[name].notna())).in_order_of(name)
