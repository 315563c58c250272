"""Which way a column moves the prediction, with the other columns held as they are."""

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Ints
from reporter.data.privacy import Privacy
from reporter.data.target import Target
from reporter.modeling.fold import FoldModel
from reporter.wording import capitalised, quote

MOST_ROWS = 200
FEWEST_ROWS = 5
MOST_LEVELS = 12


def describe_effect(
    model: FoldModel, features: pd.DataFrame, column: str, target: Target, privacy: Privacy
) -> str:
    """One sentence from the partial dependence."""
    values = features[column]
    categorical = isinstance(values.dtype, pd.CategoricalDtype)
    bands = _common_levels(values, privacy) if categorical else _bands(values)
    if len(bands) < 2 or model.fitted.kind == "label":
        return ""
    rows = np.arange(0, len(features), 1 + len(features) // MOST_ROWS)
    stacked = features.take(np.tile(rows, len(bands)))
    rng = np.random.default_rng(0)
    stacked[column] = values.array.take(np.concatenate([rng.choice(b, len(rows)) for b in bands]))
    means = model.predict(stacked).reshape(len(bands), len(rows), -1).mean(axis=1)

    moved = int(np.ptp(means, axis=0).argmax())
    path = means[:, moved]
    if not np.ptp(path):
        return ""
    outcome = "the prediction"
    if target.classes:
        outcome = f"the chance of {quote(target.positive or target.classes[moved])}"
    if categorical:
        high, low = (
            _level(values.iloc[bands[place][0]]) for place in (path.argmax(), path.argmin())
        )
        return f"{capitalised(outcome)} is highest for {high} and lowest for {low}."
    return _trend(path, "Later dates" if values.dtype.kind == "M" else "Higher values", outcome)


def _common_levels(values: "pd.Series[str]", privacy: Privacy) -> list[Ints]:
    """The rows of each."""
    codes = values.cat.codes.to_numpy()
    rows = pd.Series(codes).value_counts()
    common = rows.index[rows >= max(FEWEST_ROWS, len(codes) // 100)][:MOST_LEVELS].to_numpy()
    shown = (common < 0) | privacy.shares(str(values.name), values.cat.categories[common])
    return [np.flatnonzero(codes == code) for code in common[shown]]


def _bands(values: "pd.Series[float]") -> list[Ints]:
    """The rows of each fifth of the values. A value that fills most rows leaves the rest a band."""
    rank = values.rank(pct=True).to_numpy()
    fifth = np.ceil(rank * 5)
    return [np.flatnonzero(fifth == number) for number in np.unique(fifth[~np.isnan(fifth)])]


def _level(value: object) -> str:
    return quote(value) if isinstance(value, str) else "a blank"


def _trend(path: Floats, subject: str, outcome: str) -> str:
    net = (path[-1] - path[0]) / np.ptp(path)
    if abs(net) >= 0.7:
        return f"{subject} {'raise' if net > 0 else 'lower'} {outcome}."
    peaks = path.max() - max(path[0], path[-1]) > min(path[0], path[-1]) - path.min()
    first, then = ("raise", "lower") if peaks else ("lower", "raise")
    return f"{subject} first {first} {outcome}, then {then} it."
