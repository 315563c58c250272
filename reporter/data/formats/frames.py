"""Cells that come with types, from a DataFrame or as Python objects."""

import hashlib
from collections.abc import Sequence
from datetime import datetime, time
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reporter.data.arrays import Floats
from reporter.data.cells import EXACT_BELOW, Cells, Grid, Texts, as_texts, number_text
from reporter.data.limits import check_shape
from reporter.data.values.dates import within_calendar
from reporter.data.values.numbers import reads_either_way


def read_frame(frame: pd.DataFrame, description: str = "DataFrame") -> Grid:
    """The named levels of the index come first, as columns. An unnamed index is left out."""
    check_shape(*frame.shape)
    levels = [level for level, name in enumerate(frame.index.names) if name is not None]
    named = [frame.index.get_level_values(level).to_series() for level in levels]
    named = [column for column in named if column.name not in frame.columns.tolist()]
    series = [*named, *(column for _, column in frame.items())]
    return Grid([_name(s.name) for s in series], list(map(_cells, series)), description, typed=True)


def orders(frame: pd.DataFrame) -> dict[str, list[str]]:
    return {
        _name(name): list(map(cell_text, dtype.categories))
        for name, dtype in frame.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered
    }


def content_hash(grid: Grid) -> str:
    digest = hashlib.sha256(repr(grid.names).encode())
    for cells in grid.columns:
        digest.update(pd.util.hash_array(_hashable(cells), categorize=False).tobytes())
    return digest.hexdigest()


def _hashable(cells: Cells) -> NDArray[Any]:
    if isinstance(cells, Texts):
        return np.take(pd.util.hash_array(np.array(cells.spellings, dtype=object)), cells.codes)
    return cells


def _name(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return " ".join(filter(None, map(cell_text, parts)))


def _cells(column: pd.Series) -> Cells:
    kind = column.dtype.kind
    if isinstance(column.dtype, pd.SparseDtype):
        return _cells(pd.Series(np.asarray(column)))
    if kind == "f":
        values = column.to_numpy(float, na_value=np.nan, copy=True)
        return _as_written(values) if getattr(column.dtype, "itemsize", None) == 4 else values
    if kind in "iu":
        values = column.to_numpy(float, na_value=np.nan)
        if not (np.abs(values) >= EXACT_BELOW).any():
            return values
    if kind == "m":
        days = (pd.to_timedelta(column) / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)
        texts = as_texts(days)
        spellings = [text and f"{_unmistakable(float(text))} days" for text in texts.spellings]
        return Texts(spellings, texts.codes)
    if kind == "M":
        moments = pd.to_datetime(column, utc=True).dt.tz_localize(None)
        return within_calendar(moments.to_numpy("datetime64[us]"))
    if kind == "b" or isinstance(column.dtype, pd.StringDtype | pd.CategoricalDtype):
        codes, distinct = column.factorize(use_na_sentinel=False)
        cells = cells_of(distinct.astype(object).tolist())
        return (
            Texts(cells.spellings, cells.codes[codes]) if isinstance(cells, Texts) else cells[codes]
        )
    return cells_of(column.astype(object).tolist())


def _as_written(values: Floats) -> Floats:
    """32-bit floats as the decimals they print as: 0.1, not 0.10000000149."""
    written = values
    with np.errstate(all="ignore"):
        magnitude = np.floor(np.log10(np.abs(values)))
        for digits in (9, 8, 7, 6):
            places = digits - 1 - magnitude
            up, down = 10 ** np.maximum(places, 0), 10 ** np.maximum(-places, 0)
            rounded = np.rint(values * up / down) / up * down
            written = np.where(rounded.astype(np.float32) == values, rounded, written)
    return written


def cells_of(values: Sequence[Any]) -> Cells:
    if set(map(type, values)) <= {float, int, type(None)} and not any(
        type(value) is int and abs(value) >= EXACT_BELOW for value in values
    ):
        return np.array(values, dtype=float)
    return Texts.of([_unmistakable(value) for value in values])


def _unmistakable(value: object) -> str:
    """Text in which the point of a true number cannot be taken to separate thousands."""
    text = cell_text(value)
    is_fraction = isinstance(value, float | np.floating | Decimal)
    return text + "0" if is_fraction and reads_either_way(text) else text


def cell_text(value: object) -> str:
    if isinstance(value, str):
        # Half of a surrogate pair cannot be written to any file.
        return str(value) if value.isascii() else value.encode(errors="replace").decode()
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime) and value.tzinfo is None and value.time() == time.min:
        return str(value.date())
    return str(value)
