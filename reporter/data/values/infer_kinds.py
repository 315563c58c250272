"""What a column is on its own evidence, before the rest of the file has had its say."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from reporter.data.arrays import Mask, Moments
from reporter.data.cells import Cells, Texts, as_texts
from reporter.data.schema import ColumnSchema
from reporter.data.values import dates, numbers
from reporter.data.values.answers import answer, are_answers
from reporter.data.values.blanks import (
    ALWAYS_BLANK,
    BLANK_AMONG_NUMBERS,
    FEW_VALUES,
    are_placeholders,
    are_stray,
)
from reporter.data.values.codes import coded_as, loses_digits
from reporter.data.values.measures import Measures, read_measures, split_measure

_GLANCE = 200
_NEAR = np.timedelta64(10 * 365, "D")


@dataclass(frozen=True)
class Inferred:
    kind: Literal["number", "date", "label"]
    cells: Cells
    # The rest is for text that holds numbers or dates. Values are by spelling, not by row.
    values: NDArray[Any] = field(default_factory=lambda: np.empty(0))
    strays: dict[str, int] = field(default_factory=dict)  # word: rows
    decimal: str | None = None
    measures: Measures | None = None
    dayfirst: bool | None = None
    monthfirst_values: NDArray[Any] | None = None  # set where the order makes a difference
    mixes_orders: bool = False
    year_first: bool = False
    day_numbers: bool = False
    # Of labels: the reading as numbers or dates that most cells fit, and what else they may be.
    runner_up: "Inferred | None" = None
    coded_as: str | None = None


def infer_kind(cells: Cells, missing: frozenset[str], year_first: bool | None = None) -> Inferred:
    if not isinstance(cells, Texts):
        return _typed(cells)
    filled = _filled(cells, missing)
    if not filled.any():
        return _as_numbers(cells, filled)
    if filled.sum() <= _GLANCE and are_answers(written := cells.pick(filled)):
        words = not all(map(numbers.is_number, written))
        return Inferred("label", cells) if words else _as_numbers(cells, filled)
    if _glance(cells, filled, numbers.is_number):
        inferred = _as_numbers(cells, filled)
        if what := coded_as(_rows_by_word(cells, filled)):
            return Inferred("label", cells, runner_up=inferred, coded_as=what)
        if any(map(dates.looks_like_date, inferred.strays)):
            as_dates = _as_dates(cells, filled, year_first)
            if len(as_dates.strays) < len(inferred.strays):
                return _dates_or_labels(cells, as_dates)
        return _numbers_or_labels(cells, filled, inferred)
    if _glance(cells, filled, lambda text: dates.looks_like_date(text) or dates.is_serial(text)):
        return _dates_or_labels(cells, _as_dates(cells, filled, year_first))
    if _glance(cells, filled, lambda text: split_measure(text) is not None):
        return _numbers_or_labels(cells, filled, _as_numbers(cells, filled))
    return Inferred("label", cells)


def infer_as(
    earlier: ColumnSchema, cells: Cells, missing: frozenset[str], year_first: bool | None
) -> Inferred:
    """The column as it was read before, with whatever does not fit among the strays."""
    if earlier.kind in ("category", "text"):
        return Inferred("label", as_texts(cells))
    if earlier.kind == "number" and not isinstance(cells, Texts) and cells.dtype.kind == "f":
        return Inferred("number", cells)
    if (
        earlier.kind == "date"
        and (inferred := infer_kind(cells, missing, year_first)).kind == "date"
    ):
        return inferred
    texts = as_texts(cells)
    filled = _filled(texts, missing)
    if earlier.kind == "date":
        return _as_dates(texts, filled, year_first)
    if earlier.typical == 1 and are_answers(texts.pick(filled)):
        ones = [str(int(bool(answer(text)))) for text in texts.trimmed]
        texts = Texts(np.where(filled, ones, "").tolist(), texts.codes)
    inferred = _as_numbers(texts, filled)
    return _as_measures(texts, filled, earlier) if inferred.strays else inferred


def as_day_numbers(inferred: Inferred) -> Inferred:
    """Numbers as the dates that a spreadsheet counts by them, if all could be."""
    cells = inferred.cells
    values = inferred.values if isinstance(cells, Texts) else cells
    if inferred.kind != "number" or inferred.measures or not dates.are_day_numbers(values):
        return inferred
    moments = dates.from_day_numbers(values)
    if isinstance(cells, Texts):
        return Inferred("date", cells, moments, inferred.strays, day_numbers=True)
    return Inferred("date", moments, day_numbers=True)


def _typed(cells: NDArray[Any]) -> Inferred:
    moments = cells if cells.dtype.kind == "M" else dates.compact_dates(cells)
    return Inferred("number", cells) if moments is None else Inferred("date", moments)


def _filled(texts: Texts, missing: frozenset[str]) -> Mask:
    return ~texts.among(ALWAYS_BLANK | BLANK_AMONG_NUMBERS | missing)


def _glance(texts: Texts, filled: Mask, fits: Callable[[str], bool]) -> bool:
    """Whether enough of a spread of the spellings fit for all of them to be worth parsing."""
    positions = np.flatnonzero(filled)
    spread = positions[:: max(1, len(positions) // _GLANCE)]
    fitting = np.array([fits(texts.trimmed[position]) for position in spread])
    return bool(fitting.mean() > 0.5 or np.average(fitting, weights=texts.counts[spread]) > 0.5)


def _rows_by_word(texts: Texts, chosen: Mask) -> dict[str, int]:
    words: dict[str, int] = {}
    for word, rows in zip(texts.pick(chosen), texts.counts[chosen].tolist(), strict=True):
        words[word] = words.get(word, 0) + rows
    return words


def _as_numbers(texts: Texts, filled: Mask) -> Inferred:
    written = texts.pick(filled)
    mark = numbers.shown_mark(written)
    values = np.full(len(filled), np.nan)
    values[filled] = numbers.parse_numbers(written, mark or ".")
    strays = _rows_by_word(texts, filled & np.isnan(values))
    return Inferred("number", texts, values, strays, decimal=mark)


def _as_measures(texts: Texts, filled: Mask, earlier: ColumnSchema | None) -> Inferred:
    written = np.where(filled, np.array(texts.trimmed, dtype=object), "").tolist()
    unit, typical = (earlier.conventions.unit, earlier.typical) if earlier else (None, 0)
    measures = read_measures(written, texts.counts.tolist(), unit, typical)
    figures = [measure.figure if measure else "" for measure in measures.each]
    mark = numbers.shown_mark(figures)
    values = numbers.parse_numbers(figures, mark or ".")
    values *= [measure.factor if measure else 1 for measure in measures.each]
    strays = _rows_by_word(texts, filled & np.isnan(values))
    return Inferred("number", texts, values, strays, decimal=mark, measures=measures)


def _numbers_or_labels(texts: Texts, filled: Mask, inferred: Inferred) -> Inferred:
    if any(map(split_measure, inferred.strays)):
        # A few values such as "36 months" or "3+" serve as well as labels, and may be classes.
        measured = _as_measures(texts, filled, None)
        inferred = measured if len(_distinct(measured)) > FEW_VALUES else inferred
    read = ~np.isnan(inferred.values)
    distinct, rows = _distinct(inferred), int(texts.counts[read].sum())
    moments = dates.compact_dates(inferred.values)
    if moments is None and _would_lose_digits(texts, read, len(distinct)):
        return Inferred("label", texts)
    if inferred.strays and not are_stray(inferred.strays, distinct, rows):
        return Inferred("label", texts, runner_up=inferred)
    return inferred if moments is None else Inferred("date", texts, moments, inferred.strays)


def _distinct(inferred: Inferred) -> NDArray[Any]:
    return np.asarray(np.unique(inferred.values[~np.isnan(inferred.values)]))


def _would_lose_digits(texts: Texts, read: Mask, distinct: int) -> bool:
    written = texts.pick(read)
    coded = np.fromiter(map(loses_digits, written), bool)
    if not coded.any() or not all(text.lstrip("+-").isdecimal() for text in written):
        return False
    rows = int(texts.counts[read].sum())
    would_merge = distinct < len(set(written))
    fixed_width = len(set(map(len, written))) == 1
    common = texts.counts[read][coded].sum() > max(rows // 100, min(rows // 10, 1))
    return bool(would_merge or fixed_width or common)


def _dates_or_labels(texts: Texts, inferred: Inferred) -> Inferred:
    read = ~np.isnat(inferred.values)
    rows = int(texts.counts[read].sum())
    if rows and are_placeholders(inferred.strays, int(read.sum()), rows):
        return inferred
    return Inferred("label", texts, runner_up=inferred)


def _as_dates(texts: Texts, filled: Mask, year_first: bool | None) -> Inferred:
    written, year_first = dates.with_plain_years(texts.pick(filled), year_first)
    by_day = np.full(len(filled), np.datetime64("NaT", "us"))
    by_day[filled] = dates.parse_dates(written, dayfirst=True)
    by_month = by_day.copy()
    if not all(map(dates.is_iso, written)):
        by_month[filled] = dates.parse_dates(written, dayfirst=False)
    unread = filled & np.isnat(by_day) & np.isnat(by_month)
    by_day[unread] = by_month[unread] = _serials_near(texts.pick(unread), by_day)
    not_by_day, not_by_month = np.isnat(by_day), np.isnat(by_month)
    strays = _rows_by_word(texts, filled & not_by_day & not_by_month)
    if np.array_equal(by_day, by_month, equal_nan=True):
        return Inferred("date", texts, by_day, strays, year_first=year_first)
    only_by_day = bool((not_by_month > not_by_day).any())
    only_by_month = bool((not_by_day > not_by_month).any())
    return Inferred(
        "date",
        texts,
        np.where(not_by_day, by_month, by_day),
        strays,
        dayfirst=None if only_by_day == only_by_month else only_by_day,
        monthfirst_values=np.where(not_by_month, by_day, by_month),
        mixes_orders=only_by_day and only_by_month,
    )


def _serials_near(written: list[str], known: Moments) -> Moments:
    """A spreadsheet's day numbers count as dates only where the column's other dates are."""
    serials, known = dates.serial_dates(written), known[~np.isnat(known)]
    if len(known):
        serials[(serials < known.min() - _NEAR) | (serials > known.max() + _NEAR)] = "NaT"
    return serials
