"""What a column is on its own evidence, before the rest of the file has had its say."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from reporter.data.arrays import Mask
from reporter.data.cells import Cells, Texts, as_texts
from reporter.data.values import dates, numbers
from reporter.data.values.blanks import (
    ALWAYS_BLANK,
    BLANK_AMONG_NUMBERS,
    are_stray,
    stray_allowance,
)
from reporter.records import ColumnKind

_GLANCE = 200


@dataclass(frozen=True)
class Inferred:
    kind: Literal["number", "date", "label"]
    cells: Cells
    # The rest is for text that holds numbers or dates. Values are by spelling, not by row.
    values: NDArray[Any] = field(default_factory=lambda: np.empty(0))
    strays: dict[str, int] = field(default_factory=dict)  # word: rows
    decimal: str | None = None
    dayfirst: bool | None = None
    monthfirst_values: NDArray[Any] | None = None  # set where the order makes a difference
    mixes_orders: bool = False


def infer_kind(cells: Cells, missing: frozenset[str]) -> Inferred:
    if not isinstance(cells, Texts):
        return _typed(cells)
    filled = _filled(cells, missing)
    if not filled.any():
        return _as_numbers(cells, filled)
    if _glance(cells, filled, numbers.is_number):
        inferred = _as_numbers(cells, filled)
        if _holds_numbers(cells, inferred):
            moments = dates.compact_dates(inferred.values)
            return (
                inferred if moments is None else Inferred("date", cells, moments, inferred.strays)
            )
    elif _glance(cells, filled, dates.looks_like_date):
        inferred = _as_dates(cells, filled)
        if inferred.mixes_orders or _few(inferred.strays, int(cells.counts[filled].sum())):
            return inferred
    return Inferred("label", cells)


def infer_as(kind: ColumnKind, cells: Cells, missing: frozenset[str]) -> Inferred:
    """The column as the given kind, with whatever does not fit it among the strays."""
    if kind in ("category", "text"):
        return Inferred("label", as_texts(cells))
    if kind == "number" and not isinstance(cells, Texts) and cells.dtype.kind == "f":
        return Inferred("number", cells)
    if kind == "date" and (inferred := infer_kind(cells, missing)).kind == "date":
        return inferred
    texts = as_texts(cells)
    return (_as_numbers if kind == "number" else _as_dates)(texts, _filled(texts, missing))


def _typed(cells: NDArray[Any]) -> Inferred:
    moments = cells if cells.dtype.kind == "M" else dates.compact_dates(cells)
    return Inferred("number", cells) if moments is None else Inferred("date", moments)


def _filled(texts: Texts, missing: frozenset[str]) -> Mask:
    return ~texts.among(ALWAYS_BLANK | BLANK_AMONG_NUMBERS | missing)


def _few(strays: dict[str, int], rows: int) -> bool:
    return sum(strays.values()) <= stray_allowance(rows)


def _glance(texts: Texts, filled: Mask, fits: Callable[[str], bool]) -> bool:
    """Whether enough of a spread of the spellings fit for all of them to be worth parsing."""
    positions = np.flatnonzero(filled)
    spread = positions[:: max(1, len(positions) // _GLANCE)]
    fitting = np.array([fits(texts.trimmed[position]) for position in spread])
    return bool(fitting.mean() > 0.5 or np.average(fitting, weights=texts.counts[spread]) > 0.5)


def _strays(texts: Texts, unread: Mask) -> dict[str, int]:
    strays: dict[str, int] = {}
    for word, rows in zip(texts.pick(unread), texts.counts[unread].tolist(), strict=True):
        strays[word] = strays.get(word, 0) + rows
    return strays


def _as_numbers(texts: Texts, filled: Mask) -> Inferred:
    written = texts.pick(filled)
    mark = numbers.shown_mark(written)
    values = np.full(len(filled), np.nan)
    values[filled] = numbers.parse_numbers(written, mark or ".")
    return Inferred(
        "number", texts, values, _strays(texts, filled & np.isnan(values)), decimal=mark
    )


def _holds_numbers(texts: Texts, inferred: Inferred) -> bool:
    read = ~np.isnan(inferred.values)
    distinct, rows = np.unique(inferred.values[read]), int(texts.counts[read].sum())
    if inferred.strays and not are_stray(inferred.strays, distinct, rows):
        return False
    written = texts.pick(read)
    coded = np.fromiter(map(numbers.is_code, written), bool)
    if not coded.any() or not all(text.lstrip("+-").isdecimal() for text in written):
        return True
    would_merge = len(distinct) < len(set(written))
    fixed_width = len(set(map(len, written))) == 1
    common = texts.counts[read][coded].sum() > max(rows // 100, min(rows // 10, 1))
    return not (would_merge or fixed_width or common)


def _as_dates(texts: Texts, filled: Mask) -> Inferred:
    written = texts.pick(filled)
    by_day = np.full(len(filled), np.datetime64("NaT", "us"))
    by_day[filled] = dates.parse_dates(written, dayfirst=True)
    by_month = by_day.copy()
    if not all(map(dates.is_iso, written)):
        by_month[filled] = dates.parse_dates(written, dayfirst=False)
    not_by_day, not_by_month = np.isnat(by_day), np.isnat(by_month)
    strays = _strays(texts, filled & not_by_day & not_by_month)
    if np.array_equal(by_day, by_month, equal_nan=True):
        return Inferred("date", texts, by_day, strays)
    only_by_day, only_by_month = (
        (not_by_month > not_by_day).any(),
        (not_by_day > not_by_month).any(),
    )
    return Inferred(
        "date",
        texts,
        np.where(not_by_day, by_month, by_day),
        strays,
        dayfirst=None if only_by_day == only_by_month else bool(only_by_day),
        monthfirst_values=np.where(not_by_month, by_day, by_month),
        mixes_orders=bool(only_by_day and only_by_month) and _few(strays, len(texts)),
    )
