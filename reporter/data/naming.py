"""Gives each column of data a name of its own, and takes out those that hold none."""

import re
import unicodedata
from dataclasses import replace

import numpy as np

from reporter.data.cells import Cells, Grid, Texts, empty_cells, trim
from reporter.data.schema import Schema
from reporter.data.table import name_key
from reporter.data.tidying import as_numbers
from reporter.data.values.labels import label_key
from reporter.wording import quote_all

_PANDAS_BLANK_NAME = re.compile(r"Unnamed: \d+")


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
    column_notes = {new: grid.column_notes.get(old, []) for new, old in enumerate(kept)}
    grid = replace(grid, columns=columns, notes=notes, column_notes=column_notes)
    return grid, _as_named_in(schema, names)


def known_labels(grid: Grid, schema: Schema) -> dict[int, frozenset[str]]:
    """By position, the keys of the labels that each column had in the first table."""
    names = _as_named_in(schema, list(map(_clean, grid.names or schema.kinds)))
    return {
        position: frozenset(map(label_key, schema.columns[name].levels))
        for position, name in enumerate(names)
        if name in schema.columns
    }


def _clean(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", trim(name)).split())
    return "" if _PANDAS_BLANK_NAME.fullmatch(name) else name


def _numbers_rows(cells: Cells, schema: Schema | None) -> bool:
    if schema is not None and "column_1" in schema.kinds:
        return False
    if isinstance(cells, Texts) and not all(map(str.isdecimal, cells.trimmed)):
        return False
    values = as_numbers(cells)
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
