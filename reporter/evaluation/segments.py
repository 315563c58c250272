"""Finds the parts of a table where a model's errors are clearly larger."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from reporter.data.arrays import Floats, Ints, Mask
from reporter.evaluation.predictions import Predictions
from reporter.records import WeakSegment
from reporter.wording import number, quote

FEWEST_UNITS = 30
SMALLEST_RATIO = 1.5
FALSE_DISCOVERY_RATE = 0.01
LARGEST_SHARE = 0.55  # a larger part is the table itself, not a segment of it
MOST_SHOWN = 4


def weak_segments(
    columns: pd.DataFrame, predictions: Predictions, units: Ints
) -> list[WeakSegment]:
    """The clearest segment of each column, clearest first. Rows of one unit count as one."""
    if (errors := predictions.row_errors()) is None:
        return []
    unit = pd.factorize(units)[0]
    surprise = _surprise(predictions, errors)
    spread = surprise.std()
    tested: list[tuple[float, WeakSegment]] = []
    for name, values in columns.items():
        for condition, inside in _segments(values):
            units_inside = np.count_nonzero(np.bincount(unit[inside]))
            if units_inside < FEWEST_UNITS or inside.mean() > LARGEST_SHARE or not spread:
                continue
            gap = surprise[inside].mean() - surprise.mean()
            z = gap / (
                max(spread, surprise[inside].std()) * np.sqrt((1 - inside.mean()) / units_inside)
            )
            segment = WeakSegment(
                column=str(name),
                condition=condition,
                rows=int(inside.sum()),
                error=errors[inside].mean(),
                error_elsewhere=errors[~inside].mean(),
            )
            tested.append((float(z), segment))
    if not tested:
        return []
    tested.sort(key=lambda test: -test[0])
    adjusted = stats.false_discovery_control(stats.norm.sf([z for z, _ in tested]))
    clearest: dict[str, WeakSegment] = {}
    for p_value, (_, segment) in zip(adjusted, tested, strict=True):
        matters = segment.error >= SMALLEST_RATIO * segment.error_elsewhere
        if p_value < FALSE_DISCOVERY_RATE and matters and segment.error * segment.rows > 0:
            clearest.setdefault(segment.column, segment)
    return list(clearest.values())[:MOST_SHOWN]


def _surprise(predictions: Predictions, errors: Floats) -> Floats:
    """What is tested: neither one huge error nor having more of a hard class should count."""
    if not predictions.classes:
        return np.asarray(stats.rankdata(errors))
    return np.asarray(errors - pd.Series(errors).groupby(predictions.truth).transform("mean"))


def _segments(values: "pd.Series[float]") -> Iterator[tuple[str, Mask]]:
    blank = values.isna().to_numpy()
    yield "is blank", blank
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes = values.cat.codes.to_numpy()
        for level in values.value_counts().index[:20]:
            yield f"is {quote(str(level))}", codes == values.cat.categories.get_loc(level)
    elif values.dtype == float and not blank.all():
        numbers = values.to_numpy()
        distinct = np.unique(numbers[~blank])
        if len(distinct) <= 8:
            for value in distinct:
                yield f"is {value:,.10g}", numbers == value
            return
        low, high = (_tidy(cut) for cut in np.quantile(numbers[~blank], [0.2, 0.8]))
        yield f"is {'at most ' * bool(low != distinct[0])}{low:,.10g}", numbers <= low
        yield f"is above {high:,.10g}", numbers > high


def _tidy(cut: float) -> float:
    """Rounded before use, so that the stated condition gives the stated rows."""
    return float(number(cut).replace(",", ""))
