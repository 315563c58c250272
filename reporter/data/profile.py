"""A summary of each column, for `inspect`, the report and the next run's drift check."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Mask, Moments
from reporter.data.privacy import FEWEST_ROWS, Privacy, rounded
from reporter.data.table import Table
from reporter.records import ColumnSummary, Curve, TableSummary

MOST_LEVELS = 30
MOST_COMPARED = 50_000
_QUANTILES = np.linspace(0, 1, 41)


def summarise(table: Table, privacy: Privacy | None) -> list[ColumnSummary]:
    """Without `privacy`, values are as they stand, for the eyes of whoever has the table."""
    summaries = []
    for (name, kind), (_, column) in zip(table.kinds.items(), table.frame.items(), strict=True):
        if privacy and name in privacy.hidden:
            blanks, distinct = int(column.isna().sum()), column.nunique()
            summaries.append(ColumnSummary(name=name, kind=kind, missing=blanks, distinct=distinct))
            continue
        if kind == "number":
            figures = _numbers(name, column.to_numpy(), privacy)
        elif kind == "date":
            figures = _dates(name, column.to_numpy(), privacy)
        else:
            figures = _labels(name, column, privacy, show_levels=kind == "category")
        notes = [
            note.public if privacy else note.in_full or note.public
            for note in table.notes.get(name, [])
        ]
        summaries.append(ColumnSummary(name=name, kind=kind, notes=notes, **figures))
    return summaries


def summary_of(
    table: Table, names: Sequence[str], rows: Mask | None, privacy: Privacy
) -> TableSummary:
    """Of some columns, in some rows or all. A person's rows are alike, and count as one."""
    places = np.arange(len(table.frame)) if rows is None else np.flatnonzero(rows)
    people = [
        table.frame[name].take(places).nunique() for name in privacy.people if name in table.kinds
    ]
    places = places if rows is None else places[:: 1 + len(places) // MOST_COMPARED]
    frame = table.frame[list(names)]
    frame = frame if rows is None else frame.take(places)
    part = replace(
        table,
        frame=frame,
        schema=table.schema.only(names),
        notes=table.notes if rows is None else {},
    )
    return TableSummary(
        columns=summarise(part, privacy), rows=len(frame), units=next(iter(people), None)
    )


def _numbers(name: str, values: Floats, privacy: Privacy | None) -> dict[str, Any]:
    ordered = np.sort(values[~np.isnan(values)])
    rows = len(ordered)
    if not rows:
        return {"missing": len(values), "distinct": 0}
    # Scaling by a power of two is exact, and keeps the squares of huge values finite.
    scale = 2.0 ** (int(np.frexp(max(-ordered[0], ordered[-1]))[1]) - 1)
    scaled = ordered / scale
    mean = float(np.clip(scaled.mean(), scaled[0], scaled[-1])) * scale
    spread = float(scaled.std(ddof=1)) * scale if rows > 1 else np.nan
    points = ordered[np.rint(_QUANTILES * (rows - 1)).astype(int)]
    ends = points[[0, -1]]
    if privacy:
        exact, points = points, privacy.numbers(name, points)
        if points[0] > exact[0]:  # the curve must begin at or below every value
            points = np.append(points, rounded(exact[:1], np.floor))
        ends = points[[0, len(exact) - 1]]
        # The mean and spread of a few values, or of a few among zeros, give those values away.
        if np.count_nonzero(ordered != ordered[rows // 2]) < FEWEST_ROWS:
            mean, spread = privacy.numbers(name, [mean])[0], rounded(np.nan_to_num(spread)).item()
    points = np.unique(points)
    up_to, below = (np.searchsorted(ordered, points, side) for side in ("right", "left"))
    return {
        "missing": len(values) - rows,
        "distinct": int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1,
        "min": float(ends[0]),
        "max": float(ends[1]),
        "mean": mean,
        "sd": spread if rows > 1 and np.isfinite(spread) else None,
        "cdf": Curve(x=points.tolist(), y=(up_to / rows).tolist()),
        "cdf_gap": float((np.append(below[1:], rows) - up_to).max() / rows),
    }


def _dates(name: str, values: Moments, privacy: Privacy | None) -> dict[str, Any]:
    present = values[~np.isnat(values)]
    figures: dict[str, Any] = {
        "missing": len(values) - len(present),
        "distinct": len(pd.unique(present)),
    }
    if not len(present):
        return figures
    ends = np.array([present.min(), present.max()])
    if privacy:
        first, last = (privacy.date(name, end) for end in ends)
    else:
        whole_days = (present == present.astype("datetime64[D]")).all()
        first, last = np.datetime_as_string(ends, "D" if whole_days else "s").tolist()
    return figures | {"min": first, "max": last}


def _labels(
    name: str, column: pd.Series, privacy: Privacy | None, *, show_levels: bool
) -> dict[str, Any]:
    labels = column.cat.categories
    counts = np.bincount(column.cat.codes.to_numpy(int) + 1, minlength=len(labels) + 1)
    rows = counts[1:]
    commonest = np.argsort(-rows, kind="stable")[: MOST_LEVELS if show_levels else 0]
    if privacy:
        commonest = commonest[privacy.shares(name, commonest, column.cat.codes)]
    return {
        "missing": int(counts[0]),
        "distinct": int(np.count_nonzero(rows)),
        "levels": {labels[place]: int(rows[place]) for place in commonest},
    }
