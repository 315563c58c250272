"""Delimited text. Its first lines decide the dialect, the header and the number of columns."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from operator import length_hint
from statistics import mode

from reporter.config.settings import DataSettings
from reporter.data.cells import Grid, trim
from reporter.data.formats.dialect import (
    SPACES,
    Dialect,
    find_dialect,
    is_aligned,
    named_delimiter,
    tabs_for_gaps,
)
from reporter.data.formats.layout import Layout, find_layout, is_comment, span
from reporter.data.formats.lines import Body
from reporter.data.formats.parsing import make_plan, parse_body
from reporter.data.formats.quoting import without_backslashes, without_bare_na
from reporter.data.limits import MAX_COLUMNS, check_shape
from reporter.data.names import like_id
from reporter.data.schema import Schema
from reporter.data.table import name_key
from reporter.data.values.numbers import named_mark
from reporter.errors import InputError

_SAMPLE_BYTES = 2**21
_SAMPLE_ROWS = 1000
# More than would leave room for the table among the first rows. The last may be the header.
_MANY_COMMENTS = re.compile(rb"(?:#(?:[ #].*+)?\n(?=#)){50,}+")
_SEPARATOR_LINE = re.compile(rb'"?sep=([^\n"])"?[,;\t]*\n', re.IGNORECASE)


def read_delimited(
    text: bytes, encoding: str, options: DataSettings, schema: Schema | None
) -> Grid:
    stated = _SEPARATOR_LINE.match(text)
    delimiter = options.delimiter or (stated[1].decode() if stated else None)
    offset, notes = stated.end() if stated else 0, []
    if comments := _MANY_COMMENTS.match(text, offset):
        offset, notes = comments.end(), ["Skipped a long comment above the table."]
    lines = _first_lines(text, offset)
    dialect = _dialect(lines, delimiter, schema)
    description = dialect.description
    text = without_backslashes(text, offset, lines, dialect)
    if dialect.delimiter == SPACES and is_aligned(lines):
        text = text[:offset] + tabs_for_gaps(text[offset:].decode()).encode()
        dialect = Dialect("\t")
    text = without_bare_na(text, offset, lines, dialect)
    grid = _read_rows(text, offset, dialect, options, schema)
    return replace(grid, format=description, encoding=encoding, notes=notes + grid.notes)


def _read_rows(
    text: bytes, offset: int, dialect: Dialect, options: DataSettings, schema: Schema | None
) -> Grid:
    lines = _first_lines(text, offset)
    rows, lines_before = _first_rows(dialect, lines)
    layout = find_layout(rows, options.header, schema)
    sample = [row for row in rows[layout.start :] if span(row)]
    sample = [row for row in sample if not is_comment(row)] or sample
    names, width = _names_and_width(rows, layout, sample)

    skipped = lines[: lines_before[layout.start]]
    offset += len("".join(skipped).encode())
    body = Body(text, dialect, offset, text.count(b"\n", 0, offset) + 1, width)
    # An estimate refuses a huge file without parsing it. The exact count is checked later.
    rows_per_line = max(len(sample) / max(lines_before[-1] - len(skipped), 1), 0.25)
    check_shape(int(body.lines * rows_per_line) - _SAMPLE_ROWS, width)

    samples = list(islice(zip_longest(*sample, fillvalue=""), width))
    as_text = _text_columns(names, options, schema)
    plan = make_plan(samples, dialect, named_mark(options.decimal), as_text)
    columns, notes = parse_body(body, plan)
    return Grid(
        names=names,
        columns=columns,
        format=dialect.description,
        delimiter=dialect.delimiter,
        notes=layout.notes + notes,
        locate=body.locate,
        cut_short=body.is_cut_short(),
        decimal_marks=plan.shown_marks,
        number_blanks=plan.blanks,
    )


def _dialect(lines: list[str], given: str | None, schema: Schema | None) -> Dialect:
    if given:
        return find_dialect(lines, named_delimiter(given))
    if schema and lines and name_key(lines[0]) in map(name_key, schema.kinds):
        return Dialect("\t")  # One column, whose commas and spaces are part of its values.
    return find_dialect(lines, None)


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
    if (names := layout.names) is None:
        return None, usual or len(rows[layout.start])
    if usual == len(names) + 1 and len(sample) > 2 and any(trim(row[-1]) for row in sample):
        # R leaves its row names without a cell in the header.
        first_cells = {row[0] for row in sample}
        if len(first_cells) == len(sample) and all(len(row) == usual for row in sample):
            names = ["", *names]
    return names, len(names)


def _text_columns(
    names: Sequence[str] | None, options: DataSettings, schema: Schema | None
) -> set[int]:
    """The positions of columns whose spelling matters, or that were not plain numbers before."""
    if schema is None:
        keys = set(map(name_key, options.labels))
        # A position counts from 1, and perhaps from after a column of row numbers.
        places = {int(key) - shift for key in keys if key.isdecimal() for shift in (0, 1)}
        return places | {p for p, name in enumerate(names or ()) if name_key(name) in keys}
    plain = {
        name_key(name)
        for name, column in schema.columns.items()
        if column.kind == "number" and column.conventions.decimal != ","
        if name not in schema.unused and not like_id(name)
    } - set(map(name_key, options.id))
    return {p for p, name in enumerate(names or schema.kinds) if name_key(name) not in plain}
