"""Finds a second table below the first, which would be pooled under the wrong names."""

import numpy as np

from reporter.data.arrays import Mask
from reporter.data.cells import Grid, Texts, text_at, trim
from reporter.data.formats.layout import ONE_TABLE_EACH, is_value, span
from reporter.data.values.blanks import ALWAYS_BLANK, BLANK_AMONG_NUMBERS, unexplained
from reporter.errors import InputError

_MOST_GAPS = 50
_MOST_TITLES = 3
_MOST_COLUMNS = 40
_BLANKS = ALWAYS_BLANK | BLANK_AMONG_NUMBERS


def refuse_second_table(grid: Grid, keep: Mask) -> None:
    """Its header comes after skipped lines, or repeats the first name of the first table's."""
    if grid.typed or len(grid.columns) < 2:
        return
    starts = np.flatnonzero(keep[1:] > keep[:-1]) + 1
    first = grid.columns[0]
    if grid.names and isinstance(first, Texts) and (name := trim(grid.names[0])) in first.trimmed:
        starts = np.union1d(starts, np.flatnonzero(first.among([name])[first.codes] & keep))
    for start in starts[starts > keep.argmax()][:_MOST_GAPS].tolist():
        for row in range(start, min(start + _MOST_TITLES + 1, len(keep) - 1)):
            if keep[row] and sum(map(bool, _cells(grid, row))) > 1:
                titled = row > start or any(_cells(grid, start - 1))
                if _is_header(grid, row, int(np.flatnonzero(keep[:start])[-1]), titled=titled):
                    raise InputError(
                        f"a second table starts at {grid.locate(row)}, with other names for its "
                        f"columns. {ONE_TABLE_EACH}"
                    )
                break


def _cells(grid: Grid, row: int) -> list[str]:
    return [text_at(cells, row) for cells in grid.columns[:_MOST_COLUMNS]]


def _is_header(grid: Grid, row: int, last_of_data: int, *, titled: bool) -> bool:
    """Words above values, and one more sign: a row of data may have a word for one number."""
    cells, above, below = (_cells(grid, each) for each in (row, last_of_data, row + 1))
    words = unexplained({cell: 1 for cell in cells if cell not in _BLANKS})
    if any(map(is_value, cells)) or len(words) < span(cells) - (not cells[0]):
        return False
    misfits = sum(cell in words and is_value(v) for cell, v in zip(cells, below, strict=True))
    shared = any(
        cell in words and cell == trim(n) for cell, n in zip(cells, grid.names or (), strict=False)
    )
    return misfits > 0 and (misfits > 1 or titled or shared or span(above) != span(below))
