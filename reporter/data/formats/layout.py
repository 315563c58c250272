"""Where the table starts among the first rows of a sheet or file, and whether it has a header."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, zip_longest
from statistics import median_high

from reporter.data.cells import trim
from reporter.data.schema import Schema
from reporter.data.table import name_key
from reporter.data.values.blanks import ALWAYS_BLANK, BLANK_AMONG_NUMBERS
from reporter.data.values.dates import looks_like_date
from reporter.data.values.numbers import is_number, parse_number
from reporter.errors import InputError
from reporter.wording import count

Row = Sequence[str]

LEADING_ROWS = 200
ONE_TABLE_EACH = "Put each table in a file or sheet of its own."
_FEWEST_OF_A_TABLE = 10
_EDGE_COLUMNS = 40
_MOST_HEADER_ROWS = 4
_BLANKS = ALWAYS_BLANK | BLANK_AMONG_NUMBERS
_RULE = re.compile(r"[-=:+| ]*(?:---|===)[-=:+| ]*")
_BRACKETED = re.compile(r"[(\[{].*[)\]}]")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True)
class Layout:
    names: list[str] | None
    start: int  # the first row of data
    notes: list[str]


@lru_cache(maxsize=2**14)
def is_value(cell: str) -> bool:
    return is_number(cell) or looks_like_date(cell)


def is_comment(row: Row) -> bool:
    return bool(row) and row[0] != "#" and row[0].startswith(("#", "//")) and row[0] not in _BLANKS


def span(row: Row) -> int:
    """The number of cells up to the last that is filled."""
    return next((end for end in range(len(row), 0, -1) if trim(row[end - 1])), 0)


def find_layout(leading: Sequence[Row], header: bool | None, schema: Schema | None) -> Layout:
    """The names in `schema` find the header however few rows follow it."""
    rows = _edges(leading[:LEADING_ROWS])
    if not any(map(any, rows)):
        raise InputError("it is empty. Check that the export finished.")
    body = _Body(rows)
    top = next(position for position, row in enumerate(rows) if body.is_full(row))
    names = None
    if header is not False:
        names = _row_naming(rows, schema.kinds) if schema else None
        if names is None:
            expected = schema is None or schema.header
            names = _likeliest_header(rows, body, top if expected else None)
    if names is None and not header:
        return Layout(None, top, _skipped(rows[:top]))
    return _below_header(leading, rows, body, top if names is None else names, schema)


def _below_header(
    leading: Sequence[Row], rows: Sequence[Row], body: "_Body", header: int, schema: Schema | None
) -> Layout:
    """Names may take two rows. Below them may come units, or a survey's questions and codes."""
    names, first, start = list(leading[header]), header, header + 1
    if start < len(rows) and _RULE.fullmatch("".join(rows[start])):
        return Layout(names, start + 1, _skipped(rows[:header]))
    known = (
        {label for each in schema.columns.values() for label in each.levels} if schema else set()
    )
    while start + 1 < len(rows) and start - header < _MOST_HEADER_ROWS:
        if not body.describes_columns(rows[start], rows[header]):
            break
        # In a few new rows, an ordinary label may be the only one of its kind.
        if all(rows[header]) and known.intersection(rows[start]) - {*rows[header]}:
            break
        start += 1
    extra = start - header - 1
    above = rows[header - 1] if header else []
    continues = not trim(names[0]) and any(above[:1]) and span(above) * 2 > span(rows[header])
    if continues or _unnamed(
        names[: span(names)] + [""] * (span(leading[start - 1]) - span(names))
    ):
        if extra and _unnamed(joined := _joined(names, leading[header + 1])) < _unnamed(names):
            names, extra = joined, extra - 1
        elif _filled(above) > 1 and not any(map(is_value, above)):
            joined = _joined(leading[header - 1], names)
            names, first = (joined, header - 1) if not _unnamed(joined) else (names, header)
    # The details of an export start with a word. Many rows that start with a value are a table.
    if sum(_filled(row) > 1 and is_value(row[0]) for row in rows[:first]) >= _FEWEST_OF_A_TABLE:
        raise InputError(
            f"a second table starts after the first {count(first, 'line')}. {ONE_TABLE_EACH}"
        )
    notes = _skipped(rows[:first])
    if extra:
        notes.append(f"Skipped {count(extra, 'row')} of units or descriptions below the header.")
    return Layout(names, start, notes)


def _unnamed(names: Row) -> int:
    """How many columns have no name of their own. The first may hold row names."""
    return len(names) - len(set(map(trim, names)) - {""}) - (not trim(names[0]))


def _joined(upper: Row, lower: Row) -> list[str]:
    """An upper name covers the blanks to its right, and needs the lower one only if it does."""
    pairs: list[tuple[str, str]] = []
    for above, below in zip_longest(map(trim, upper), map(trim, lower), fillvalue=""):
        pairs.append((above or (pairs[-1][0] if pairs and below else ""), below))
    uses = Counter(above for above, _ in pairs)
    return [
        above if above and uses[above] == 1 else f"{above} {below}".strip()
        for above, below in pairs
    ]


def _edges(rows: Sequence[Row]) -> list[Row]:
    """Trimmed rows, without the middle of a wide table, which would only repeat the evidence."""
    width = max(map(span, rows), default=0)
    resume = max(_EDGE_COLUMNS, width - _EDGE_COLUMNS)
    return [[trim(cell) for cell in (*row[:_EDGE_COLUMNS], *row[resume:width])] for row in rows]


def _skipped(rows: Sequence[Row]) -> list[str]:
    filled = sum(map(any, rows))
    return [f"Skipped {count(filled, 'line')} above the table."] if filled else []


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _row_naming(rows: Sequence[Row], known: Collection[str]) -> int | None:
    keys = set(map(name_key, known))
    matches = [len(keys.intersection(map(name_key, row))) for row in rows]
    best = matches.index(max(matches))
    return best if matches[best] * 2 > _filled(rows[best]) else None


class _Body:
    """What the later rows, which are surely data, hold in each column."""

    def __init__(self, rows: Sequence[Row]) -> None:
        filled = [row for row in rows if any(row)]
        filled = [row for row in filled if not is_comment(row)] or filled
        later = filled[len(filled) // 2 :]
        self.cells = median_high(map(_filled, later))
        self.length = median_high(map(len, later))
        self.comments_are_data = is_comment(later[0])
        self.rows = [row for row in filled if _filled(row) * 2 > self.cells]
        self.copies = Counter(map(tuple, self.rows))
        self.seen = [
            Counter(row[column] for row in self.rows if row[column:] and row[column] not in _BLANKS)
            for column in range(max(map(len, rows)))
        ]
        self.holds_values = [_mostly_values(later, column) for column in range(len(self.seen))]

    def is_full(self, row: Row) -> bool:
        if is_comment(row) and not self.comments_are_data:
            return False
        return _filled(row) * 2 > self.cells or self.is_record(row)

    def is_record(self, row: Row) -> bool:
        values = (is_value(cell) for cell, v in zip(row, self.holds_values, strict=False) if v)
        return len(row) >= self.length and any(values)

    def could_name_columns(self, row: Row) -> bool:
        """False for a title or a detail of the export, which fills only the first few cells."""
        reaches_the_end = span(row) >= max(self.length, 2)
        return reaches_the_end or _filled(row) >= max(self.cells / 2, min(2, self.cells))

    def header_votes(self, row: Row) -> int:
        """Above zero if the cells look more like the columns' names than like their values."""
        cells = [
            (cell, seen, holds_values)
            for cell, seen, holds_values in zip(row, self.seen, self.holds_values, strict=False)
            if cell not in _BLANKS
        ]
        misfit = any(holds_values and not is_value(cell) for cell, _, holds_values in cells)
        own = self.copies[tuple(row)] if misfit else 1  # Joined files repeat their header.
        numbered = (
            (series := _series(row)) is not None
            and sum(_series(last) == series for last in self.rows[-5:]) < min(2, len(self.rows))
            and sum(seen[cell] > own for cell, seen, _ in cells) * 2 <= len(cells)
        )
        votes = int(numbered)
        for cell, seen, holds_values in cells:
            if is_value(cell):
                if holds_values and not numbered:
                    votes -= 1 if cell.isdecimal() else 2
            elif seen[cell] > own:
                votes -= 1
            elif holds_values:
                votes += 2
            elif len(seen) * 2 <= seen.total():
                votes += 1
        return votes

    def describes_columns(self, row: Row, header: Row) -> bool:
        """Whether a row below the header has only words that no row of data has."""
        cells = [
            (cell, seen, holds_values)
            for cell, name, seen, holds_values in zip_longest(
                row[: len(self.seen)], header[: len(self.seen)], self.seen, self.holds_values
            )
            if cell and cell != name and cell not in _BLANKS
        ]
        # Years may name the halves of a name that spans two columns.
        years = not all(header) and all(_YEAR.fullmatch(c) for c, _, _ in cells if is_value(c))
        # Under a question of several choices, each column holds only the name of its own.
        choices = (
            0 if all(header) else sum(seen.keys() - header == {cell} for cell, seen, _ in cells)
        )
        recurring = sum(seen[cell] > 1 for cell, seen, _ in cells)
        if recurring > choices or any(is_value(cell) and not years for cell, _, _ in cells):
            return False
        misfits = sum(holds_values for _, _, holds_values in cells)
        out_of_domain = sum(not v and len(seen) * 4 <= seen.total() for _, seen, v in cells)
        marked = len(cells) == 1 or any(_BRACKETED.fullmatch(cell) for cell, _, _ in cells)
        return misfits > 1 or (misfits == 1 and marked) or misfits + out_of_domain + choices > 2


def _mostly_values(rows: Sequence[Row], column: int) -> bool:
    cells = [row[column] for row in rows[:30] if row[column:] and row[column] not in _BLANKS]
    return sum(map(is_value, cells)) * 2 > len(cells)


def _series(row: Row) -> str | None:
    """What the values in a row are, if they could name columns."""
    if sum(map(looks_like_date, row)) >= max(3, len(row) - 3):
        return "dates"
    values = [parse_number(cell, ".") for cell in row if is_number(cell)]
    steps = {after - before for before, after in pairwise(values)}
    if not steps or min(steps) <= 0 <= max(steps):
        return None
    if all(1900 <= value <= 2100 and value % 1 == 0 for value in values):
        return "years"
    # Starting from zero, and standing beside a name, each count as much as one more step.
    if len(steps) == 1 and len(values) + (values[0] == 0) + (len(values) < _filled(row)) >= 4:
        return "even steps"
    return "a scale, such as wavelengths" if len(values) >= 10 else None


def _likeliest_header(rows: Sequence[Row], body: _Body, presumed: int | None) -> int | None:
    """The fullest row of names with no data just above it. Blank rows divide blocks.

    The `presumed` row is the header if it has only words and nothing speaks for or against it.
    """
    ranks: dict[int, tuple[bool, int, int]] = {}
    gaps = [-1, *(position for position, row in enumerate(rows) if not any(row)), len(rows)]
    records = 0
    for before, after in pairwise(gaps):
        for position in range(before + 1, after):
            row = rows[position]
            if not body.could_name_columns(row):
                continue
            votes = body.header_votes(row)
            plain = position == presumed and not any(map(is_value, row))
            if (votes > 0 or (votes == 0 and plain)) and records * 2 < len(body.rows):
                distinct = len(set(row) - {""}) + (not row[0])
                ranks[position] = (not is_comment(row), min(distinct, body.cells), after - position)
            elif not is_comment(row) and _filled(row) >= body.cells:
                records += after - position
                break
        if ranks and records:
            break
    return max(ranks, key=ranks.__getitem__, default=None)
