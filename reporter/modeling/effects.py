"""Which way a column moves the prediction, with the other columns held as they are."""

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Ints, typical_rows
from reporter.data.bands import is_coded
from reporter.data.dataset import Dataset
from reporter.data.privacy import FEWEST_ROWS, Privacy
from reporter.data.table import as_labels
from reporter.data.target import Target
from reporter.modeling.importance import PermutationImportance
from reporter.modeling.predictor import Scorer
from reporter.records import Drivers, EffectPoint, Importance
from reporter.wording import capitalised, quote

EFFECTS_DESCRIBED = 5
MOST_ROWS, MOST_EFFECT_ROWS = 200, 5000
MOST_LEVELS, BANDS = 12, 8
UNMEASURED = Drivers(note="No model is recommended, so what drives one was not measured.")


def described(
    importance: PermutationImportance, scorer: Scorer, rows: Dataset, name: str, privacy: Privacy
) -> Drivers:
    features = rows.take(typical_rows(rows.counted, MOST_EFFECT_ROWS)).features_frame()
    columns = list(importance.columns)
    for place, entry in enumerate(columns[:EFFECTS_DESCRIBED]):
        if entry.value > entry.spread and entry.column not in privacy.hidden:
            columns[place] = _with_effect(scorer, features, entry, rows.target, privacy)
    metric = importance.metric.name
    return Drivers(importance_metric=metric, importance=columns, model=name, note=importance.note)


def _with_effect(
    model: Scorer, features: pd.DataFrame, entry: Importance, target: Target, privacy: Privacy
) -> Importance:
    """Adds the partial dependence (Friedman, 2001), as points and as a sentence."""
    values = features[column := entry.column]
    categorical = values.dtype == "category" or is_coded(values)
    shown = as_labels(values) if categorical else values
    bands = _common_levels(shown, privacy) if categorical else _bands(values)
    if len(bands) < 2 or model.kind == "label":
        return entry
    rows = np.arange(0, len(features), 1 + len(features) // MOST_ROWS)
    stacked = features.take(np.tile(rows, len(bands)))
    rng = np.random.default_rng(0)
    stacked[column] = values.array.take(np.concatenate([rng.choice(b, len(rows)) for b in bands]))
    means = model.output(stacked).reshape(len(bands), len(rows), -1).mean(axis=1)

    moved = int(np.ptp(means, axis=0).argmax())
    path = means[:, moved]
    if not np.ptp(path):
        return entry
    places = [_place(shown.iloc[band], privacy) for band in bands]
    label = (target.positive or target.classes[moved]) if target.classes else None
    outcome = "the prediction" if label is None else f"the chance of {quote(label)}"
    if categorical:
        high, low = (_level(places[place]) for place in (path.argmax(), path.argmin()))
        # A level and a class are often both “Yes”, so each is named with its column.
        which = (
            outcome if label is None else f"the chance that {quote(target.name)} is {quote(label)}"
        )
        text = f"{capitalised(which)} is highest where {quote(column)} is {high}, "
        text += f"and lowest where it is {low}."
    else:
        text = _trend(path, "Later dates" if values.dtype.kind == "M" else "Higher values", outcome)
    points = [EffectPoint(at=at, prediction=mean) for at, mean in zip(places, path, strict=True)]
    return Importance(
        **dict(entry) | {"effect": text, "effect_class": label, "effect_points": points}
    )


def _place(band: pd.Series, privacy: Privacy) -> float | str | None:
    middle, column = band.sort_values().to_numpy()[len(band) // 2], str(band.name)
    if band.dtype == "category":
        return middle if isinstance(middle, str) else None
    is_date = band.dtype.kind == "M"
    return privacy.date(column, middle) if is_date else float(privacy.numbers(column, [middle])[0])


def _common_levels(values: "pd.Series[str]", privacy: Privacy) -> list[Ints]:
    """The rows of each."""
    codes = values.cat.codes.to_numpy()
    rows = pd.Series(codes).value_counts()
    common = rows.index[rows >= max(FEWEST_ROWS, len(codes) // 100)][:MOST_LEVELS].to_numpy()
    name, labels = str(values.name), values.cat.categories[common]
    shown = (common < 0) | privacy.shares(name, labels, as_labels(privacy.frame[name]))
    return [np.flatnonzero(codes == code) for code in common[shown]]


def _bands(values: "pd.Series[float]") -> list[Ints]:
    """The rows of each band of the values. A value that fills most rows leaves the rest a band."""
    band = np.ceil(values.rank(pct=True).to_numpy() * BANDS)
    return [np.flatnonzero(band == number) for number in np.unique(band[~np.isnan(band)])]


def _level(value: object) -> str:
    return quote(value) if isinstance(value, str) else "blank"


def _trend(path: Floats, subject: str, outcome: str) -> str:
    net = (path[-1] - path[0]) / np.ptp(path)
    if abs(net) >= 0.7:
        return f"{subject} {'raise' if net > 0 else 'lower'} {outcome}."
    peaks = path.max() - max(path[0], path[-1]) > min(path[0], path[-1]) - path.min()
    first, then = ("raise", "lower") if peaks else ("lower", "raise")
    return f"{subject} first {first} {outcome}, then {then} it."
