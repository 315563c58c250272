"""Takes out what is not data (empty rows, totals, footnotes, row numbers) and names the columns."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from reporter.data.arrays import Floats, Mask
from reporter.data.cells import Cells, Grid, Texts, empty_cells, text_at, trim
from reporter.data.formats.layout import is_comment, is_value
from reporter.data.schema import Schema
from reporter.data.table import name_key
from reporter.data.values.numbers import is_number, parse_numbers, shown_mark
from reporter.errors import InputError
from reporter.wording import count, quote_all

_SUMMARY = re.compile(
    r"(?:grand |overall )?(?:(?P<mean>average|mean)|totals?|totale|totaal|totalt|sum|summe|summa"
    r"|suma|somme|gesamt\w*|insgesamt|razem|celkem|всего|итого|合计|总计|合計|総計):?(?P<more>\W.{0,30})?",
    re.IGNORECASE,
)
_SUBTOTAL = re.compile(r"(?<!grand) total$|^sub-?total|^zwischensumme| ergebnis$", re.IGNORECASE)
_PANDAS_BLANK_NAME = re.compile(r"Unnamed: \d+")
_LONGEST_FOOTER = 20


def tidy_rows(grid: Grid, *, keep_empty: bool = False) -> Grid:
    """The rows of data alone. `locate` still finds them in the file."""
    empty = _all_empty(grid.columns)
    keep = ~empty
    notes = list(grid.notes)
    for find, noun, detail in (
        (_comments, "comment", ""),
        (_repeated_headers, "row", " repeating the header"),
        (_subtotals, "row", " of subtotals"),
        (_footer, "line", " of totals or notes below the table"),
        (_leading_totals, "row", " of totals below the header"),
    ):
        if rows := list(find(grid, keep)) if keep.any() else []:
            keep[rows] = False
            notes.append(f"Skipped {count(len(rows), noun)}{detail}.")
    if not keep.any():
        raise InputError("it has no rows of data. Check that the export finished.")
    keep |= empty & keep_empty
    if keep.all():
        return grid
    return replace(
        grid,
        columns=[cells[keep] for cells in grid.columns],
        notes=notes,
        locate=lambda row: grid.locate(int(np.flatnonzero(keep)[row])),
    )


def _all_empty(columns: list[Cells]) -> Mask:
    empty = np.ones(len(columns[0]) if columns else 0, bool)
    for cells in sorted(columns, key=lambda cells: isinstance(cells, Texts)):
        if empty.any():
            empty &= empty_cells(cells)
    return empty


def _comments(grid: Grid, keep: Mask) -> list[int]:
    first, *others = grid.columns
    if not (grid.delimiter and others and isinstance(first, Texts)):
        return []
    if not (lone := keep & _all_empty(others[-1:])).any():
        return []
    marked = np.array([is_comment([text]) for text in first.trimmed])[first.codes]
    # Where complete rows or most rows start with #, it belongs to the values.
    are_values = (marked & ~lone).any() or marked.sum() * 2 > keep.sum()
    return [] if are_values else np.flatnonzero(marked & lone).tolist()


def _repeated_headers(grid: Grid, keep: Mask) -> list[int]:
    if grid.names is None or len(grid.names) < 2 or not grid.encoding:
        return []
    same = keep.copy()
    for name, cells in zip(grid.names, grid.columns, strict=True):
        if not same.any() or (trim(name) and not isinstance(cells, Texts)):
            return []
        if isinstance(cells, Texts):
            same &= cells.among([trim(name)])[cells.codes]
    return np.flatnonzero(same).tolist()


def _subtotals(grid: Grid, keep: Mask) -> Iterator[int]:
    """Rows such as "North Total" whose figures add up the rows since the last of them."""
    marked = np.zeros(len(keep), bool)
    for cells in grid.columns:
        if isinstance(cells, Texts) and len(cells.spellings) * 2 <= len(cells):
            named = [text for text in cells.trimmed if _SUBTOTAL.search(text)]
            marked |= cells.among(named)[cells.codes] if named else False
    rows = np.flatnonzero(marked & keep)
    figures = [_numbers(cells) for cells in grid.columns] if len(rows) else []
    for start, row in zip([0, *(rows + 1)], rows, strict=False):
        if any(v.dtype.kind == "f" and _sums_up(v[start:row], v[row]) for v in figures):
            yield int(row)


def _footer(grid: Grid, keep: Mask) -> Iterator[int]:
    rows = np.flatnonzero(keep)
    for end in range(len(rows) - 1, max(len(rows) - _LONGEST_FOOTER, 1), -1):
        row = int(rows[end])
        if not (_is_footnote(grid, row) or _is_summary(grid, row, rows[:end])):
            return
        yield row


def _leading_totals(grid: Grid, keep: Mask) -> list[int]:
    rows = np.flatnonzero(keep)
    first = int(rows[0])
    named = any(_SUMMARY.fullmatch(text_at(cells, first)) for cells in grid.columns)
    return [first] if named and len(rows) > 2 and _is_summary(grid, first, rows[1:]) else []


def _own_words(grid: Grid, row: int) -> dict[int, str]:
    """By position, the words of a row that no other row has in that column."""
    return {
        position: text
        for position, cells in enumerate(grid.columns)
        if isinstance(cells, Texts) and cells.counts[cells.codes[row]] == 1
        if (text := text_at(cells, row)) and not is_value(text)
    }


def _is_footnote(grid: Grid, row: int) -> bool:
    first, *others = (text_at(cells, row) for cells in grid.columns)
    if not others or any(others) or not _own_words(grid, row):
        return False
    return " " in first or not any(map(str.isalnum, first))


def _is_summary(grid: Grid, row: int, others: NDArray[np.intp]) -> bool:
    texts = [text_at(cells, row) for cells in grid.columns]
    filled, words = sum(map(bool, texts)), _own_words(grid, row)
    numeric = [cells for cells, text in zip(grid.columns, texts, strict=True) if is_number(text)]
    figures = ((values[others], values[row]) for values in map(_numbers, numeric))
    for position, text in words.items():
        if word := _SUMMARY.fullmatch(text):
            # A firm may be called Total, so the word alone is not enough.
            among_values = is_value(text_at(grid.columns[position], others[-1]))
            bare = len(numeric) + 1 == filled < len(texts) and not word["more"]
            return among_values or bare or any(_sums_up(*f, bool(word["mean"])) for f in figures)
    enough = len(others) >= 10 and len(numeric) > (0 if filled < len(texts) else 1)
    return enough and len(numeric) + len(words) == filled and all(_sums_up(*f) for f in figures)


def _numbers(cells: Cells) -> Floats:
    if not isinstance(cells, Texts):
        return cells
    return parse_numbers(cells.trimmed, shown_mark(cells.trimmed) or ".").take(cells.codes)


def _sums_up(values: Floats, figure: float, average: bool = False) -> bool:
    """Whether the figure is the sum of the values, or their mean, but for rounding."""
    values = values[np.isfinite(values)]
    if np.count_nonzero(values) < 2 or not np.isfinite(figure):
        return False
    with np.errstate(all="ignore"):
        error = (values.mean() if average else values.sum()) - figure
    return bool(abs(error) <= 0.002 * abs(figure))


def tidy_columns(grid: Grid, schema: Schema | None) -> tuple[Grid, list[str]]:
    """The columns of data alone, and a distinct name for each."""
    written = [_clean(name) for name in grid.names or [""] * len(grid.columns)]
    kept = [p for p, name in enumerate(written) if name or not empty_cells(grid.columns[p]).all()]
    notes = list(grid.notes)
    if grid.names is None:
        # Columns are known by position alone, so only the empty ones at the edges can go.
        least = min(len(schema.kinds), len(written)) if schema else 0
        kept = list(range(0 if schema else kept[0], max(kept[-1] + 1, least)))
    elif kept[1:] and not written[kept[0]] and _numbers_rows(grid.columns[kept[0]], schema):
        del kept[0]
        notes.append("Left out the unnamed first column, which numbers the rows.")
    wanted = [written[position] or f"column_{n}" for n, position in enumerate(kept, 1)]
    names = _distinct(wanted)
    if renamed := [name for name, old in zip(names, wanted, strict=True) if name != old]:
        notes.append(f"Repeated column names were numbered: {quote_all(renamed)}.")
    columns = [grid.columns[position] for position in kept]
    return replace(grid, columns=columns, notes=notes), _as_named_in(schema, names)


def _clean(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", trim(name)).split())
    return "" if _PANDAS_BLANK_NAME.fullmatch(name) else name


def _numbers_rows(cells: Cells, schema: Schema | None) -> bool:
    if schema is not None and "column_1" in schema.kinds:
        return False
    if isinstance(cells, Texts) and not all(map(str.isdecimal, cells.trimmed)):
        return False
    values = _numbers(cells)
    if values.dtype.kind != "f" or not ((values >= 0) & (values == np.floor(values))).all():
        return False
    return len(np.unique(values)) == len(values) or np.mean(values[1:] == values[:-1] + 1) > 0.9


def _distinct(names: list[str]) -> list[str]:
    taken, copies, distinct = set(names), dict.fromkeys(names, 0), []
    for name in names:
        copies[name] += 1
        while copies[name] > 1 and f"{name}_{copies[name]}" in taken:
            copies[name] += 1
        distinct.append(f"{name}_{copies[name]}" if copies[name] > 1 else name)
        taken.add(distinct[-1])
    return distinct


def _as_named_in(schema: Schema | None, names: list[str]) -> list[str]:
    if schema is None:
        return names
    unclaimed = {name_key(name): name for name in schema.kinds.keys() - set(names)}
    return [name if name in schema.kinds else unclaimed.pop(name_key(name), name) for name in names]
