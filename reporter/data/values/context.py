"""What a column leaves open is settled by the options, an earlier table or the other columns."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from reporter.config.settings import DataSettings
from reporter.data.cells import Grid
from reporter.data.privacy import Note
from reporter.data.schema import ColumnSchema, Conventions
from reporter.data.values.infer_kinds import Inferred
from reporter.records import ColumnKind
from reporter.wording import count, quote_all


@dataclass(frozen=True)
class Context:
    grid: Grid
    options: DataSettings
    missing: frozenset[str]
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
        return ColumnSchema(self.kind, self.conventions, levels, self.ambiguous, empty)


def blank_note(what: str, rows: int) -> list[Note]:
    return [Note(_counted_as_blank(what, rows))] if rows else []


def stray_note(inferred: Inferred) -> list[Note]:
    def sentence(words: list[str]) -> str:
        what = f"Text among the {inferred.kind}s" + (f" ({quote_all(words, 3)})" if words else "")
        return _counted_as_blank(what, sum(inferred.strays.values()))

    return [Note.quoting(inferred.strays, sentence)] if inferred.strays else []


def _counted_as_blank(what: str, rows: int) -> str:
    return f"{what} counted as blank ({count(rows, 'row')})."
