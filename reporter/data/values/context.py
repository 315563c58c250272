"""What a column leaves open is settled by the options, an earlier table or the other columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from reporter.config.settings import DataSettings
from reporter.data.cells import Grid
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
    notes: list[str] = field(default_factory=list)
    conventions: Conventions = field(default_factory=Conventions)
    ambiguous: bool = False


def blank_note(what: str, rows: int) -> list[str]:
    return [f"{what} counted as blank ({count(rows, 'row')})."] if rows else []


def stray_note(draft: Draft) -> list[str]:
    commonest = sorted(draft.strays, key=lambda word: (-draft.strays[word], word))
    what = f"Text among the {draft.kind}s ({quote_all(commonest, 3)})"
    return blank_note(what, sum(draft.strays.values()))
