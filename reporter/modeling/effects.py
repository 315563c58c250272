"""Which way a column moves the prediction, with the other columns held as they are."""

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats
from reporter.data.target import Target
from reporter.modeling.fold import FoldModel
from reporter.wording import capitalised, quote

MOST_ROWS = 200
MOST_LEVELS = 12
FEWEST_ROWS_OF_A_LEVEL = 5


def describe_effect(model: FoldModel, features: pd.DataFrame, column: str, target: Target) -> str:
    """One sentence from the partial dependence."""
    values = features[column]
    categorical = isinstance(values.dtype, pd.CategoricalDtype)
    grid = _common_levels(values) if categorical else _quantiles(values)
    if len(grid) < 2 or model.fitted.kind == "label":
        return ""
    rows = np.arange(0, len(features), 1 + len(features) // MOST_ROWS)
    stacked = features.take(np.tile(rows, len(grid)))
    stacked[column] = grid.array.repeat(len(rows))
    means = model.predict(stacked).reshape(len(grid), len(rows), -1).mean(axis=1)

    moved = int(np.ptp(means, axis=0).argmax())
    path = means[:, moved]
    if not np.ptp(path):
        return ""
    outcome = "the prediction"
    if target.classes:
        outcome = f"the chance of {quote(target.positive or target.classes[moved])}"
    if categorical:
        high, low = (_level(grid.iloc[int(place)]) for place in (path.argmax(), path.argmin()))
        return f"{capitalised(outcome)} is highest for {high} and lowest for {low}."
    return _trend(path, "Later dates" if values.dtype.kind == "M" else "Higher values", outcome)


def _common_levels(values: "pd.Series[str]") -> "pd.Series[str]":
    rows = values.value_counts(dropna=False)
    common = rows.index[rows >= FEWEST_ROWS_OF_A_LEVEL][:MOST_LEVELS]
    return pd.Series(common, dtype=values.dtype)


def _quantiles(values: "pd.Series[float]") -> "pd.Series[float]":
    known = values.dropna()
    grid = known.quantile([0.05, 0.25, 0.5, 0.75, 0.95], interpolation="nearest").drop_duplicates()
    return grid if len(grid) > 1 or known.empty else pd.Series([known.min(), known.max()])


def _level(value: object) -> str:
    return quote(value) if isinstance(value, str) else "a blank"


def _trend(path: Floats, subject: str, outcome: str) -> str:
    net = (path[-1] - path[0]) / np.ptp(path)
    if abs(net) >= 0.7:
        return f"{subject} {'raise' if net > 0 else 'lower'} {outcome}."
    peaks = path.max() - max(path[0], path[-1]) > min(path[0], path[-1]) - path.min()
    first, then = ("raise", "lower") if peaks else ("lower", "raise")
    return f"{subject} first {first} {outcome}, then {then} it."
