"""What a column leaves open is settled by the options, an earlier table or the other columns."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reporter.config.settings import DataSettings
from reporter.data.arrays import Mask
from reporter.data.cells import Grid
from reporter.data.privacy import Note
from reporter.data.schema import ColumnSchema, Conventions
from reporter.data.values.infer_kinds import Inferred
from reporter.records import ColumnKind
from reporter.wording import count, quote_all

AS_LABELS = "To take the column as labels, exactly as typed, add --category {column}."
AS_WRITTEN = "To take the values as they stand, add --keep {column}."
_SAMPLE = 2000


@dataclass(frozen=True)
class Context:
    grid: Grid
    options: DataSettings
    missing: frozenset[str]
    labelled: frozenset[str]  # columns to take as labels, exactly as typed
    texts: frozenset[str]  # those of them to take as words
    vouched: frozenset[str]  # columns in which no value stands for another
    decimal: str | None  # where the columns that show one agree
    dayfirst: bool | None  # likewise
    number_blanks: frozenset[str]  # doubtful spellings of a blank that numbers or dates use


@dataclass(frozen=True)
class Column:
    kind: ColumnKind
    values: NDArray[Any] | pd.Categorical
    notes: list[Note] = field(default_factory=list)
    conventions: Conventions = field(default_factory=Conventions)
    ambiguous: bool = False

    @property
    def schema(self) -> ColumnSchema:
        levels = tuple(pd.Categorical(self.values).categories) if self.kind == "category" else ()
        empty = bool(pd.isna(self.values).all())
        schema = ColumnSchema(self.kind, self.conventions, levels, self.ambiguous, empty)
        if self.kind != "number" or empty:
            return schema
        values = np.asarray(self.values)
        return replace(schema, typical=typical_size(values), lowest=float(np.fmin.reduce(values)))

    def blanking(self, gone: Mask, what: str, remedy: str = "") -> Self:
        if not (rows := int(gone.sum())):
            return self
        values = np.array(self.values)
        values[gone] = None
        note = Note(counted_as_blank(what, rows)).choice(rows, remedy)
        return replace(self, values=values, notes=[*self.notes, note])

    def following(self, **conventions: Any) -> Self:
        return replace(self, conventions=replace(self.conventions, **conventions))


def typical_size(values: NDArray[Any]) -> float:
    sizes = np.abs(values[:: 1 + len(values) // _SAMPLE])
    sizes = sizes[(sizes > 0) & (sizes < np.inf)]
    return float(np.partition(sizes, len(sizes) // 2)[len(sizes) // 2]) if len(sizes) else 0


def stray_note(inferred: Inferred) -> list[Note]:
    rows = sum(inferred.strays.values())

    def sentence(words: list[str]) -> str:
        what = f"Text among the {inferred.kind}s" + (f" ({quote_all(words, 3)})" if words else "")
        return counted_as_blank(what, rows)

    remedy = f"If that is right, say so with --missing. {AS_LABELS}"
    return [Note.quoting(inferred.strays, sentence).choice(rows, remedy)] if rows else []


def counted_as_blank(what: str, rows: int) -> str:
    return f"{what} counted as blank ({count(rows, 'row')})."
