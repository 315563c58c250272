"""What tells one row from another across runs: its identifier, or else all that it holds."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from reporter.data import names
from reporter.data.arrays import Ints
from reporter.data.dataset import Dataset
from reporter.data.identifiers import ROW_COUNTER, identifies
from reporter.data.table import Table


def identity(table: Table, dataset: Dataset) -> list[str]:
    """The columns that name each row, with the time where they repeat. None may do."""
    unused = [name for name in table.kinds if name != dataset.target.name]
    found = [
        name
        for name in sorted(unused, key=lambda name: not names.like_id(name))
        if dataset.excluded.get(name) == "identifier" or names.like_id(name)
        if name == dataset.group or name in dataset.series or _identifies(table, name)
    ]
    for columns in [list(dataset.ids)] if dataset.ids else [[name] for name in found[:3]]:
        for key in (columns, [*columns, dataset.time or ""]):
            if "" not in key and not table.frame[key].dropna().duplicated().any():
                return key
    return []


def contents(dataset: Dataset) -> list[str]:
    """What tells rows apart where nothing names them."""
    return [*dataset.features, *filter(None, [dataset.group])]


def _identifies(table: Table, name: str) -> bool:
    return identifies(name, table.frame[name], table.kinds[name]) not in (None, ROW_COUNTER)


def identity_hashes(columns: Iterable[pd.Categorical]) -> Ints:
    """A spreadsheet may have changed their case, or dropped leading zeros. A blank gives 0."""
    plain = {}
    for place, cells in enumerate(columns):
        texts = cells.categories.astype(str).str.strip().str.lstrip("'").str.casefold()
        if (short := texts.str.replace(r"^0+(?=\d+$)|(?<=\d)\.0$", "", regex=True)).is_unique:
            texts = short
        plain[place] = np.append(pd.util.hash_array(texts.to_numpy(object)), 0)[cells.codes]
    frame = pd.DataFrame(plain, dtype=np.uint64)
    return np.where((frame != 0).all(axis="columns"), content_hashes(frame), 0)


def content_hashes(frame: pd.DataFrame) -> Ints:
    return np.asarray(pd.util.hash_pandas_object(frame.sort_index(axis="columns"), index=False))


def row_keys(table: Table, basis: Sequence[str], *, by_identity: bool) -> Ints:
    """All differ: the second of two equal rows is another row."""
    if by_identity:
        hashes = identity_hashes(map(table.as_typed, basis))
    else:
        hashes = content_hashes(table.frame[list(basis)])
    return np.asarray(hashes + pd.Series(hashes).groupby(hashes).cumcount().to_numpy(np.uint64))


def rows_digest(table: Table) -> str:
    """Without what an export adds anew each time: a row counter, or one date for all rows."""
    stable = [
        name
        for name, column in table.frame.items()
        if not (column.dtype.kind == "M" and column.min() == column.max())
        if not (column.dtype == float and (np.diff(column) == 1).all())
    ]
    return f"{content_hashes(table.frame[stable or list(table.frame)]).sum():016x}"
