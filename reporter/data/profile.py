"""A summary of each column, for `inspect`, the report and the next run's drift check."""

from typing import Any

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Moments
from reporter.data.table import Table
from reporter.records import FEWEST_ROWS_NAMED, ColumnSummary, Curve

_QUANTILES = np.linspace(0, 1, 41)
_MOST_LEVELS = 30


def summarise(table: Table) -> list[ColumnSummary]:
    summaries = []
    for (name, kind), (_, column) in zip(table.kinds.items(), table.frame.items(), strict=True):
        if kind == "number":
            figures = _numbers(column.to_numpy())
        elif kind == "date":
            figures = _dates(column.to_numpy())
        else:
            figures = _labels(column, show_levels=kind == "category")
        notes = table.notes.get(name, [])
        summaries.append(ColumnSummary(name=name, kind=kind, notes=notes, **figures))
    return summaries


def _numbers(values: Floats) -> dict[str, Any]:
    ordered = np.sort(values[~np.isnan(values)])
    rows = len(ordered)
    if not rows:
        return {"missing": len(values), "distinct": 0}
    points = np.unique(ordered[np.rint(_QUANTILES * (rows - 1)).astype(int)])
    shares = np.searchsorted(ordered, points, side="right") / rows
    # Scaling by a power of two is exact, and keeps the squares of huge values finite.
    scale = 2.0 ** (int(np.frexp(max(-ordered[0], ordered[-1]))[1]) - 1)
    scaled = ordered / scale
    spread = float(scaled.std(ddof=1)) * scale if rows > 1 else np.nan
    return {
        "missing": len(values) - rows,
        "distinct": int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1,
        "min": float(ordered[0]),
        "max": float(ordered[-1]),
        "mean": float(np.clip(scaled.mean(), scaled[0], scaled[-1])) * scale,
        "sd": spread if np.isfinite(spread) else None,
        "cdf": Curve(x=points.tolist(), y=shares.tolist()),
    }


def _dates(values: Moments) -> dict[str, Any]:
    present = values[~np.isnat(values)]
    figures: dict[str, Any] = {
        "missing": len(values) - len(present),
        "distinct": len(pd.unique(present)),
    }
    if len(present):
        whole_days = (present == present.astype("datetime64[D]")).all()
        ends = np.array([present.min(), present.max()])
        figures["min"], figures["max"] = np.datetime_as_string(
            ends, "D" if whole_days else "s"
        ).tolist()
    return figures


def _labels(column: pd.Series, show_levels: bool) -> dict[str, Any]:
    labels = column.cat.categories
    counts = np.bincount(column.cat.codes.to_numpy(int) + 1, minlength=len(labels) + 1)
    rows = counts[1:]
    commonest = np.argsort(-rows, kind="stable")[: _MOST_LEVELS if show_levels else 0]
    return {
        "missing": int(counts[0]),
        "distinct": int(np.count_nonzero(rows)),
        "levels": {labels[p]: int(rows[p]) for p in commonest if rows[p] >= FEWEST_ROWS_NAMED},
    }
