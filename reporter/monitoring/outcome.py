"""Whether the outcome among new rows differs from the older rows', by enough to be news."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Ints, Mask
from reporter.data.dataset import Dataset
from reporter.data.target import find_class
from reporter.monitoring.cohorts import LEFT_OVER, Cohorts
from reporter.monitoring.significance import Gap, Shares, real
from reporter.records import OutcomeChange, RunResult

CHANCE = 0.005
SMALLEST_H, SMALLEST_D = 0.1, 0.2  # Cohen's, for a share and for a mean
RECENT = 4  # times as many rows as are new: what a number in time is compared with


@dataclass(frozen=True)
class _Mean:
    value: float
    variance: float  # of one row
    rows: float  # independent ones


def outcome_change(
    dataset: Dataset,
    places: Ints,
    cohorts: Cohorts,
    previous: RunResult,
    people: str | None,
) -> OutcomeChange | None:
    """`places` are the dataset's rows in the table. None until there is enough to say."""
    target = dataset.target
    new, old = cohorts.due[places], cohorts.settled[places]
    if not cohorts.traced:
        new = old = np.ones(len(places), dtype=bool)
    elif dataset.periods is not None and not target.classes and new.any():
        old &= dataset.periods >= np.sort(dataset.periods[old])[-RECENT * new.sum() :][0]
    if not new.any():
        return None
    units = pd.factorize(dataset.frame[people])[0] + 1 if people else dataset.periods
    known = new.sum() / cohorts.due.sum() if cohorts.traced else 1
    labels: list[str | None] = [*target.classes[target.task == "binary" :]] or [None]
    gaps = []
    for label in labels:
        values = target.values if label is None else target.values == target.classes.index(label)
        alike = _within_unit_correlation(values[old].astype(float), units, old)
        now = _mean(values, new, dataset.weights, units, alike)
        before: _Mean | None = _mean(values, old, dataset.weights, units, alike)
        if (
            not cohorts.traced
            and (before := _of_run(previous, dataset.weight, label, now.rows / new.sum())) is None
        ):
            return None
        assert before is not None
        gaps.append(_gap(before, now, label).about((label, before, now)))
    moved = real(*gaps, level=CHANCE)
    label, before, now = (moved or sorted(gaps, key=lambda gap: (gap.size < 1, gap.p_value)))[
        0
    ].subject
    assert before is not None
    rose = now.value > before.value
    if moved and label is not None:
        # It must hold whatever is still pending: none of those is a case, or as many as ever.
        least = _Mean(now.value * known + (0 if rose else before.value * (1 - known)), 0, now.rows)
        if (least.value > before.value) != rose or not real(
            _gap(before, least, label), level=CHANCE
        ):
            return None
        # Their cases may have been known already when these were first seen.
        if not rose and (cohorts.index.cohorts[cohorts.due] == LEFT_OVER).any():
            return None
    return OutcomeChange(
        status="steady" if not moved else "up" if rose else "down",
        before=before.value,
        now=now.value,
        rows=new.sum(),
        label=label,
        whole_table=not cohorts.traced,
    )


def _gap(before: _Mean, now: _Mean, label: str | None) -> Gap:
    if label is not None:
        shares = Shares(before.value, now.value, before.rows, now.rows)
        return Gap(shares.p_value(), shares.effect / SMALLEST_H)
    error = math.sqrt(before.variance / before.rows + max(now.variance, before.variance) / now.rows)
    least, freedom = SMALLEST_D * math.sqrt(before.variance), max(min(before.rows, now.rows) - 1, 1)
    return Gap.of(now.value - before.value, error, least, freedom)


def _within_unit_correlation(values: Floats, units: Ints | None, rows: Mask) -> float:
    """How alike the rows of one group or period are, by analysis of variance."""
    if units is None or not values.var():
        return 0
    unit = np.unique(units[rows], return_inverse=True)[1]
    sizes = np.bincount(unit)
    if len(sizes) in (1, len(values)):
        return 0
    within = values - (np.bincount(unit, values) / sizes)[unit]
    return max(1 - float(within @ within) / (len(values) - len(sizes)) / values.var(ddof=1), 0)


def _mean(
    values: Floats, rows: Mask, weights: Floats | None, units: Ints | None, alike: float
) -> _Mean:
    shares = np.ones(rows.sum()) if weights is None else weights[rows]
    shares = shares / shares.sum()
    value = float(np.clip(shares @ values[rows], values.min(), values.max()))
    by_unit = shares if units is None else np.bincount(units[rows], shares)
    error = (1 - alike) * (shares @ shares) + alike * (by_unit @ by_unit)
    return _Mean(value, float(shares @ (values[rows] - value) ** 2), float(1 / error))


def _of_run(run: RunResult, weight: str | None, label: str | None, worth: float) -> _Mean | None:
    """`worth` is what one row counts for."""
    data, classes = run.data, run.data.classes or []
    if (
        run.validation.weight != weight
        or (weight and not data.weighted)
        or bool(classes) != (label is not None)
    ):
        return None
    if label is None:
        column = next(each for each in (data.weighted or data).columns if each.name == data.target)
        if column.mean is None or column.sd is None:
            return None
        return _Mean(column.mean, column.sd**2, data.rows_used * worth)
    own = find_class(label, classes)
    shares = data.class_weights or [rows / data.rows_used for rows in data.class_rows or []]
    return _Mean(shares[classes.index(own)] if own and shares else 0, 0, data.rows_used * worth)
