"""Finds the parts of a table where a model does worse than its own scores imply."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from reporter.data.arrays import Floats, Ints, Mask
from reporter.data.bands import MOST_CODES, is_coded, spelling
from reporter.data.privacy import Privacy
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.predictions import Predictions
from reporter.monitoring.significance import Gap, real
from reporter.records import WeakSegment
from reporter.wording import quote

FEWEST_UNITS = 30
SMALLEST_RATIO = 1.5
FALSE_DISCOVERY_RATE = 0.01
LARGEST_SHARE = 0.55  # a larger part is the table itself, not a segment of it
MOST_SHOWN = 4
MOST_BANDS, FEWEST_ROWS_PER_BAND = 20, 30
MOST_ROWS, MOST_COLUMNS = 100_000, 60

Condition = tuple[Literal["is", "is at most", "is above", "is blank"], float | str | None]


def weak_segments(evaluation: Evaluation, names: list[str], privacy: Privacy) -> list[WeakSegment]:
    """The clearest segment of each column, clearest first. Rows of one group count as one."""
    dataset, step = evaluation.dataset, 1 + len(evaluation.rows) // MOST_ROWS
    rows = evaluation.rows[::step]
    predictions = evaluation.winner.take(np.arange(0, len(evaluation.rows), step))
    columns = dataset.frame[[n for n in names if n not in privacy.hidden][:MOST_COLUMNS]].take(rows)
    units = dataset.groups_of(rows)
    if (errors := predictions.row_errors()) is None:
        return []
    unit, band = pd.factorize(units)[0], _bands(predictions)
    surprises = _surprises(predictions, errors, band)
    if not all(surprise.std() for surprise in surprises):
        return []
    gaps = []
    for name, values in columns.items():
        for condition, inside in _segments(values, privacy):
            units_inside = int(np.count_nonzero(np.bincount(unit[inside])))
            if units_inside >= FEWEST_UNITS and inside.mean() <= LARGEST_SHARE:
                z = min(_z(surprise, inside, units_inside) for surprise in surprises)
                gaps.append(Gap(float(stats.norm.sf(z)), subject=(str(name), condition, inside)))
    clearest: dict[str, WeakSegment] = {}
    for gap in real(*gaps, level=FALSE_DISCOVERY_RATE):
        name, (relation, value), inside = gap.subject
        error, elsewhere = (
            float(np.average(errors, weights=predictions.counted * part))
            for part in (inside, ~inside)
        )
        if error > SMALLEST_RATIO * max(elsewhere, _error_of_peers(errors, band, inside)):
            shown = "" if value is None else quote(str(value))
            if isinstance(value, float):
                shown = spelling(columns[name])(value)
            segment = WeakSegment(
                column=name,
                condition=f"{relation} {shown}".strip(),
                relation=relation,
                value=value,
                rows=int(inside.sum()) * step,
                error=error,
                error_elsewhere=elsewhere,
            )
            clearest.setdefault(name, segment)
    return list(clearest.values())[:MOST_SHOWN]


def _bands(predictions: Predictions) -> Ints:
    """Rows that the model scored alike, and so expects to err alike."""
    if predictions.scores is None:
        return np.asarray(predictions.labels)
    scores = predictions.scores if predictions.scores.ndim == 1 else predictions.scores.max(axis=1)
    bands = int(np.clip(len(scores) // FEWEST_ROWS_PER_BAND, 1, MOST_BANDS))
    return np.searchsorted(np.quantile(scores, np.arange(1, bands) / bands), scores)


def _surprises(predictions: Predictions, errors: Floats, band: Ints) -> list[Floats]:
    """Errors less what a row's score explains, and less what its class does.

    Sizes are ranked, so that one huge error does not count.
    """
    sizes = pd.Series(errors if predictions.classes else stats.rankdata(errors))
    strata = [band, predictions.truth] if predictions.classes else [band]
    return [np.asarray(sizes - sizes.groupby(stratum).transform("mean")) for stratum in strata]


def _z(surprise: Floats, inside: Mask, units: int) -> float:
    spread = max(surprise.std(), surprise[inside].std())
    return float(surprise[inside].mean() / (spread * np.sqrt((1 - inside.mean()) / units)))


def _error_of_peers(errors: Floats, band: Ints, inside: Mask) -> float:
    """What the segment's error would be, if it erred as other rows with the same scores do."""
    peers = pd.Series(np.where(inside, np.nan, errors)).groupby(band).transform("mean")
    return float(np.where(peers.isna(), errors, peers)[inside].mean())


def _segments(values: "pd.Series[float]", privacy: Privacy) -> Iterator[tuple[Condition, Mask]]:
    blank, name = values.isna().to_numpy(), str(values.name)
    yield ("is blank", None), blank
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes = values.cat.codes.to_numpy()
        for level in values.value_counts().index[:20]:
            if level in privacy.levels(name):
                yield ("is", str(level)), codes == values.cat.categories.get_loc(level)
    elif values.dtype == float and not blank.all():
        numbers = values.to_numpy()
        distinct = np.unique(numbers[~blank])
        if len(distinct) <= (MOST_CODES if is_coded(values) else 8):
            for value in distinct[privacy.shares(name, distinct)]:
                yield ("is", value), numbers == value
            return
        # Rounded before use, so that the stated condition gives the stated rows.
        low, high = privacy.numbers(name, np.quantile(numbers[~blank], [0.2, 0.8], method="lower"))
        yield ("is" if low == distinct[0] else "is at most", low), numbers <= low
        yield ("is above", high), numbers > high
