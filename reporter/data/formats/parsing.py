"""The rows of delimited text become cells, by pandas' reader with nothing left for it to guess.

Parsing a column straight to numbers is ten times quicker than by way of text, so that is done
where the first rows hold plain numbers. A column that turns out otherwise is read again as text.
"""

import io
import math
import os
import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reporter.data.cells import EXACT_BELOW, Cells, Texts, empty_cells
from reporter.data.formats.dialect import SPACES, Dialect
from reporter.data.formats.lines import Body
from reporter.data.values import numbers
from reporter.data.values.blanks import ALWAYS_BLANK, BLANK_AMONG_NUMBERS
from reporter.data.values.codes import coded_as, loses_digits
from reporter.errors import InputError

_PIECE_BYTES = 2**24
_SMALLEST_PIECE = 2**22
_MOST_THREADS = 8
_NARROW = 100  # columns; with more, pandas parses too few rows at a time to repay categories
_WINDOWS, _WINDOW_BYTES = 32, 2**18
_PLAIN_COLUMN = {
    mark: re.compile(rf"(?:{numbers.plain_pattern(mark)}\n)*+") for mark in numbers.MARKS
}


@dataclass(frozen=True)
class Plan:
    mark: str
    plain: set[int]  # the columns to parse straight to numbers
    whole: set[int]  # those of them that have shown no decimal mark
    repetitive: set[int]  # text that is quicker to parse as categories than as strings
    shown_marks: frozenset[str]
    blanks: frozenset[str]


def make_plan(
    samples: Sequence[Sequence[str]],
    dialect: Dialect,
    given_mark: str | None,
    as_text: Collection[int],
) -> Plan:
    filled = [set(map(str.strip, cells)) - ALWAYS_BLANK for cells in samples]
    written = [sorted(cells - BLANK_AMONG_NUMBERS) for cells in filled]
    for position, cells in enumerate(written):
        rows = Counter(samples[position]) if len(cells) * 2 < len(samples[position]) else None
        if position in as_text or (rows and coded_as({cell: rows[cell] for cell in cells})):
            written[position] = []
    marks = [numbers.shown_mark(cells, enough=3) for cells in written]
    mark = given_mark or ("," if marks.count(",") > marks.count(".") else ".")
    settled = bool(given_mark) or (dialect.delimiter == "," and "," not in marks)
    fractional, whole = set(), set()
    for position, cells in enumerate(written):
        joined = "\n".join([*cells, ""])
        if not cells or not _PLAIN_COLUMN[mark].fullmatch(joined):
            continue
        if mark in joined and (settled or marks[position]):
            fractional.add(position)
        elif mark not in joined and not any(map(loses_digits, cells)):
            whole.add(position)
    plain = fractional | whole
    return Plan(
        mark,
        plain,
        whole,
        repetitive={
            position
            for position, cells in enumerate(filled if len(filled) <= _NARROW else [])
            if len(cells) <= 0.9 * len(samples[position])
        },
        shown_marks=frozenset(filter(None, (marks[position] for position in plain))),
        blanks=frozenset().union(*(filled[position] & BLANK_AMONG_NUMBERS for position in plain)),
    )


def parse_body(body: Body, plan: Plan) -> tuple[list[Cells], list[str]]:
    """The columns, and notes on rows that end early."""
    notes = None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # Such a column is read again.
        try:
            parsed = _parse_in_pieces(body, plan)
        except pd.errors.ParserError:
            # If no line is at fault, surplus cells are empty or a piece ended inside quotes.
            notes = body.audit()
            parsed = _parse_at_once(body, plan, list(range(body.width)))
        if again := _misread(body, plan, parsed):
            parsed |= _parse_at_once(body, replace(plan, plain=set(), repetitive=set()), again)
    columns = [cells for cells in parsed.values() if cells is not None]
    if notes is None and (len(columns[0]) != body.lines or _may_end_early(body, columns[-1])):
        notes = body.audit()
    return columns, notes or []


def _may_end_early(body: Body, last: Cells) -> bool:
    expected = len(last) * (body.width - 1)
    return bool(empty_cells(last).any()) and body.occurrences(body.dialect.delimiter) != expected


def _parse_in_pieces(body: Body, plan: Plan) -> dict[int, Cells | None]:
    """pandas uses several cores only for a file on disk, so the pieces are cut here.

    On two cores it takes 0.45 s for 120 MB of bytes, and 0.25 s for the same in a file.
    """
    workers = min(os.cpu_count() or 1, _MOST_THREADS)
    # Equal shares for the workers, so that none is left with a last piece on its own.
    shares = math.ceil(len(body.text) / _PIECE_BYTES / workers) * workers
    pieces = list(body.pieces(max(len(body.text) // shares, _SMALLEST_PIECE))) or [memoryview(b"")]
    with ThreadPoolExecutor(workers) as threads:
        parts = list(threads.map(lambda piece: _parse(piece, body, plan, None), pieces))
        return dict(enumerate(threads.map(_join, ([part[p] for part in parts] for p in parts[0]))))


def _join(parts: list[Cells | None]) -> Cells | None:
    """Numbers become floats, in an array of their own: pandas hands them out read-only."""
    if texts := [part for part in parts if isinstance(part, Texts)]:
        return Texts.joined(texts)
    arrays = [part for part in parts if isinstance(part, np.ndarray)]
    return np.concatenate(arrays, dtype=float) if len(arrays) == len(parts) else None


def _parse_at_once(body: Body, plan: Plan, positions: list[int]) -> dict[int, Cells | None]:
    try:
        parsed = _parse(memoryview(body.text)[body.offset :], body, plan, positions)
    except pd.errors.ParserError:
        raise InputError(
            "its rows cannot be split into cells. Check its quotation marks, or name the "
            "delimiter with --delimiter."
        ) from None
    return {position: _join([cells]) for position, cells in parsed.items()}


def _parse(
    lines: memoryview, body: Body, plan: Plan, positions: list[int] | None
) -> dict[int, Cells | None]:
    """None stands for a column that was planned as numbers, and is not."""
    delimiter, everything = body.dialect.delimiter, range(body.width)
    blanks = list(ALWAYS_BLANK | plan.blanks)
    # pandas takes the number of cells from the first row, and turns categories that could all be
    # numbers or booleans into those. A made-up first row prevents both.
    primer = delimiter.join('"0"' if p in plan.plain else '"word"' for p in everything) + "\n"
    primer = primer.replace('"', body.dialect.quote)
    na_values: dict[Any, list[str]] = dict.fromkeys(plan.plain, blanks)
    frame = pd.read_csv(
        io.BytesIO(primer.encode() + lines),
        sep=r"\s+" if delimiter == SPACES else delimiter,
        skipinitialspace=body.dialect.padded,
        quotechar=body.dialect.quote,
        header=None,
        usecols=positions,
        dtype={
            p: "category" if p in plan.repetitive else object for p in {*everything} - plan.plain
        },
        decimal=plan.mark,
        keep_default_na=False,
        na_values=na_values,
        skip_blank_lines=False,
    )
    return {
        position: _numbers(column) if position in plan.plain else _texts(column)
        for position, (_, column) in zip(positions or everything, frame.items(), strict=True)
    }


def _numbers(column: pd.Series) -> Cells | None:
    return column.to_numpy()[1:] if column.dtype.kind in "fiu" else None


def _texts(column: pd.Series) -> Texts:
    if isinstance(values := column.array, pd.Categorical):
        return Texts(values.categories.tolist(), values.codes)[1:]
    return Texts.of(column.to_numpy()[1:])


def _misread(body: Body, plan: Plan, columns: dict[int, Cells | None]) -> list[int]:
    """The columns whose later rows hold more than the plain numbers that the first promised."""
    again = {position for position, cells in columns.items() if cells is None}
    if plan.whole and _has_leading_zeros(body):
        again |= plan.whole
    for position in plan.whole - again:
        values = np.asarray(columns[position])
        may_be_thousands = body.dialect.delimiter != "," and (np.floor(values) < values).any()
        if may_be_thousands or max(np.fmax.reduce(values), -np.fmin.reduce(values)) >= EXACT_BELOW:
            again.add(position)
    return sorted(again)


def _has_leading_zeros(body: Body) -> bool:
    """Searches all of a text up to 16 MB, and 8 MB or more spread evenly through a longer one."""
    edge = re.escape(body.dialect.delimiter.encode()) + b'\n\t "'
    padded = re.compile(rb"0(?<![^%b]0)[0-9]++(?![^%b])" % (edge, edge))
    windows = list(body.pieces(_WINDOW_BYTES))
    return any(map(padded.search, windows[:: -max(1, len(windows) // _WINDOWS)]))
