"""How each column of a table was read: all that it takes to read a second table the same way."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from reporter.records import ColumnKind


@dataclass(frozen=True)
class Conventions:
    """How a column was written."""

    decimal: str | None = None
    dayfirst: bool | None = None
    blanks: frozenset[str] = frozenset()
    sentinels: tuple[float, ...] = ()


@dataclass(frozen=True)
class ColumnSchema:
    kind: ColumnKind
    conventions: Conventions
    levels: tuple[str, ...]  # of a category
    ambiguous: bool  # nothing settles whether the day comes first
    empty: bool


@dataclass(frozen=True)
class Schema:
    columns: dict[str, ColumnSchema]
    header: bool = True

    @cached_property
    def kinds(self) -> dict[str, ColumnKind]:
        return {name: column.kind for name, column in self.columns.items()}

    @cached_property
    def ambiguous_dates(self) -> frozenset[str]:
        return frozenset(name for name, column in self.columns.items() if column.ambiguous)

    def only(self, names: Iterable[str]) -> "Schema":
        return Schema({name: self.columns[name] for name in names}, self.header)
