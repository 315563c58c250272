"""Delimited text: decided from its first lines, then parsed by pandas with nothing left to guess.

Parsing a column straight to numbers is ten times quicker than by way of text, so that is done
where the first lines hold plain numbers. A column that turns out otherwise is read again as text.
"""

import io
import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from operator import length_hint
from statistics import mode

import numpy as np
import pandas as pd

from reporter.config.settings import DataSettings
from reporter.data.cells import EXACT_BELOW, Cells, Floats, Grid, Texts, empty_cells, trim
from reporter.data.formats.dialect import SPACES, Dialect, find_dialect, named_delimiter
from reporter.data.formats.layout import Layout, find_layout, is_comment, span
from reporter.data.formats.lines import Body
from reporter.data.limits import MAX_COLUMNS, check_shape
from reporter.data.table import Conventions, Table, name_key
from reporter.data.values import numbers
from reporter.data.values.blanks import ALWAYS_BLANK, BLANK_AMONG_NUMBERS
from reporter.errors import InputError

_SAMPLE_BYTES = 2**21
_SAMPLE_ROWS = 1000
_SEPARATOR_LINE = re.compile(rb'"?sep=([^\n"])"?[,;\t]*\n', re.IGNORECASE)
# pandas turns categories into numbers or booleans unless one of them can be neither.
_WORD = re.compile(r"(?!true|false|inf|nan)[^-+.,0-9]", re.IGNORECASE)
_PLAIN_COLUMN = {
    mark: re.compile(rf"(?:{numbers.plain_pattern(mark)}\n)*+") for mark in numbers.MARKS
}


def read_delimited(text: bytes, encoding: str, options: DataSettings, like: Table | None) -> Grid:
    stated = _SEPARATOR_LINE.match(text)
    offset = stated.end() if stated else 0
    lines = _first_lines(text, offset)
    known = list(like.kinds) if like and like.source.header else []
    delimiter = options.delimiter or (stated[1].decode() if stated else None)
    if not delimiter and lines and name_key(lines[0]) in map(name_key, known):
        delimiter = "\t"  # One column, whose commas and spaces are part of its values.
    dialect = find_dialect(lines, named_delimiter(delimiter) if delimiter else None)
    rows, ends = _first_rows(dialect, lines)
    layout = find_layout(rows, options.header, known)
    sample = [row for row in rows[layout.start :] if span(row) and not is_comment(row)]
    names, width = _names_and_width(rows, layout, sample)
    skipped = lines[: ends[layout.start]]
    offset += len("".join(skipped).encode())
    body = Body(text, dialect, offset, len(skipped) + bool(stated) + 1, width)
    line_count = body.occurrences("\n") + (not text.endswith(b"\n"))
    rows_per_line = max(len(sample) / max(ends[-1] - len(skipped), 1), 0.25)
    check_shape(int(line_count * rows_per_line), width)

    samples = [list(cells) for cells in islice(zip_longest(*sample, fillvalue=""), width)]
    plan = _plan(samples, dialect, numbers.named_mark(options.decimal), _text_columns(names, like))
    columns, notes = _read_body(body, plan, line_count)
    return Grid(
        names,
        columns,
        dialect.description,
        encoding,
        dialect.delimiter,
        layout.notes + notes,
        body.locate,
        plan.shown_marks,
        plan.blanks,
    )


def _first_lines(text: bytes, offset: int) -> list[str]:
    end = offset + _SAMPLE_BYTES
    if end < len(text) and not (end := text.rfind(b"\n", offset, end) + 1):
        raise InputError(
            f"its first line is over {_SAMPLE_BYTES // 2**20} MB long. A table has a line for each "
            f"row, and a limit of {MAX_COLUMNS:,} columns."
        )
    return io.StringIO(text[offset:end].decode()).readlines()


def _first_rows(dialect: Dialect, lines: list[str]) -> tuple[list[list[str]], list[int]]:
    """Rows, and the number of lines that come before each and after the last."""
    rows, ends = [], [0]
    remaining = iter(lines)
    for row in islice(dialect.split(remaining), _SAMPLE_ROWS):
        if dialect.delimiter == SPACES and row[:1] == ["#"]:
            row = [f"#{cell}" for cell in row[1:2]] + row[2:]
        rows.append(row)
        ends.append(len(lines) - length_hint(remaining))
    return rows, ends


def _names_and_width(
    rows: list[list[str]], layout: Layout, sample: list[list[str]]
) -> tuple[list[str] | None, int]:
    usual = mode(map(len, sample)) if sample else 0
    if layout.header is None:
        return None, usual or len(rows[layout.start])
    names = rows[layout.header]
    if usual == len(names) + 1 and len(sample) > 2 and any(trim(row[-1]) for row in sample):
        # R leaves its row names without a cell in the header.
        first_cells = {row[0] for row in sample}
        if len(first_cells) == len(sample) and all(len(row) == usual for row in sample):
            names = ["", *names]
    return names, len(names)


def _text_columns(names: Sequence[str] | None, like: Table | None) -> set[int]:
    """The positions of columns that were not plain numbers in the earlier table."""
    if like is None:
        return set()
    keys = {
        name_key(name)
        for name, kind in like.kinds.items()
        if kind != "number" or like.conventions.get(name, Conventions()).decimal == ","
    }
    return {position for position, name in enumerate(names or like.kinds) if name_key(name) in keys}


@dataclass(frozen=True)
class _Plan:
    mark: str
    plain: set[int]  # the columns to parse straight to numbers
    whole: set[int]  # those of them that have shown no decimal mark
    repetitive: set[int]  # columns of a few words, which pandas gathers quickly as categories
    shown_marks: frozenset[str]
    blanks: frozenset[str]


def _plan(
    samples: list[list[str]], dialect: Dialect, given_mark: str | None, as_text: Collection[int]
) -> _Plan:
    filled = [set(map(str.strip, cells)) - ALWAYS_BLANK for cells in samples]
    written = [sorted(cells - BLANK_AMONG_NUMBERS) for cells in filled]
    marks = [numbers.shown_mark(cells, enough=1) for cells in written]
    mark = given_mark or ("," if marks.count(",") > marks.count(".") else ".")
    settled = bool(given_mark) or (dialect.delimiter == "," and "," not in marks)
    plain, whole = set(), set()
    for position, cells in enumerate(written):
        joined = "\n".join([*cells, ""])
        if not cells or position in as_text or not _PLAIN_COLUMN[mark].fullmatch(joined):
            continue
        if mark in joined and (settled or marks[position]):
            plain.add(position)
        elif mark not in joined and not any(map(numbers.is_code, cells)):
            whole.add(position)
    plain |= whole
    return _Plan(
        mark,
        plain,
        whole,
        repetitive={
            position
            for position, cells in enumerate(written)
            if len(cells) * 2 < len(samples[position]) and any(map(_WORD.match, cells))
        },
        shown_marks=frozenset(filter(None, (marks[position] for position in plain))),
        blanks=frozenset().union(*(filled[p] & BLANK_AMONG_NUMBERS for p in plain)),
    )


def _read_body(body: Body, plan: _Plan, line_count: int) -> tuple[list[Cells], list[str]]:
    notes = None
    everything = range(body.width)
    try:
        parsed = _parse(body, plan, None)
    except (pd.errors.ParserError, pd.errors.ParserWarning):
        notes = body.audit()  # If it finds no fault, the surplus cells are all empty.
        parsed = _parse(body, plan, everything)
    columns = {p: _numbers(parsed[p]) if p in plan.plain else _texts(parsed[p]) for p in everything}
    if again := _misread(body, plan, columns):
        parsed = _parse(body, replace(plan, plain=set()), again)
        columns |= {position: _texts(parsed[position]) for position in again}
    cells = [column for column in columns.values() if column is not None]
    rows = len(cells[0])
    if notes is None and (rows != line_count or _may_end_early(body, cells[-1])):
        notes = body.audit()
    return cells, notes or []


def _may_end_early(body: Body, last: Cells) -> bool:
    expected = len(last) * (body.width - 1)
    return bool(empty_cells(last).any()) and body.occurrences(body.dialect.delimiter) != expected


def _parse(body: Body, plan: _Plan, positions: Sequence[int] | None) -> pd.DataFrame:
    texts = set(range(body.width)) - plan.plain
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # Such a column is read again.
        warnings.simplefilter("error", pd.errors.ParserWarning)
        return pd.read_csv(
            body.stream(),
            sep=r"\s+" if body.dialect.delimiter == SPACES else body.dialect.delimiter,
            skipinitialspace=body.dialect.padded,
            header=None,
            names=range(body.width),
            index_col=False,
            usecols=positions,
            dtype={p: "category" if p in plan.repetitive else object for p in texts},
            decimal=plan.mark,
            keep_default_na=False,
            na_values=dict.fromkeys(plan.plain, list(ALWAYS_BLANK | plan.blanks)),
            skip_blank_lines=False,
        )


def _numbers(column: pd.Series) -> Floats | None:
    return column.to_numpy(float) if column.dtype.kind in "fiu" else None


def _texts(column: pd.Series) -> Texts:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return Texts(column.cat.categories.tolist(), column.cat.codes.to_numpy())
    return Texts.of(column.to_numpy())


def _misread(body: Body, plan: _Plan, columns: Mapping[int, Cells | None]) -> list[int]:
    """The columns whose later rows hold more than the plain numbers that the first promised."""
    again = {position for position, cells in columns.items() if cells is None}
    edge = re.escape(body.dialect.delimiter.encode()) + b'\n\t "'
    zero_padded = re.compile(rb"0(?<![^%b]0)[0-9]++(?![^%b])" % (edge, edge))
    if plan.whole and zero_padded.search(body.text, body.offset):
        again |= plan.whole
    for position in plan.whole - again:
        values = np.asarray(columns[position])
        may_be_thousands = body.dialect.delimiter != "," and (np.floor(values) < values).any()
        if may_be_thousands or (np.abs(values) >= EXACT_BELOW).any():
            again.add(position)
    return sorted(again)
