"""What a column leaves open is settled by the options, an earlier table or the other columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from reporter.config.settings import DataSettings
from reporter.data.cells import Grid
from reporter.data.privacy import Note
from reporter.data.table import Conventions
from reporter.data.values.drafts import Draft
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
class Earlier:
    """The column of the same name in the table that this one must be read like."""

    kind: ColumnKind
    conventions: Conventions
    labels: Sequence[str]


@dataclass(frozen=True)
class Column:
    kind: ColumnKind
    values: NDArray[Any] | pd.Categorical
    notes: list[Note] = field(default_factory=list)
    conventions: Conventions = field(default_factory=Conventions)
    ambiguous: bool = False


def blank_note(what: str, rows: int) -> list[Note]:
    return [Note(_counted_as_blank(what, rows))] if rows else []


def stray_note(draft: Draft) -> list[Note]:
    def sentence(words: list[str]) -> str:
        what = f"Text among the {draft.kind}s" + (f" ({quote_all(words, 3)})" if words else "")
        return _counted_as_blank(what, sum(draft.strays.values()))

    return [Note.quoting(draft.strays, sentence)] if draft.strays else []


def _counted_as_blank(what: str, rows: int) -> str:
    return f"{what} counted as blank ({count(rows, 'row')})."
