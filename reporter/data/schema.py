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
    sentinels: tuple[float, ...] = ()  # for dates, in days since 1970
    unit: str = ""
    percent: bool = False
    past_years: bool = False  # a two-digit year never lies ahead
    as_typed: bool = False  # labels that look alike are not merged
    missing: frozenset[str] = frozenset()  # given to --missing
    vouched: bool = False  # by --keep
    year_first: bool = False  # in dates such as 25-01-31


@dataclass(frozen=True)
class ColumnSchema:
    kind: ColumnKind
    conventions: Conventions
    levels: tuple[str, ...]  # of a category
    ambiguous: bool  # nothing settles whether the day comes first
    empty: bool
    typical: float = 0  # of numbers: the median size of those that are not zero
    lowest: float = 0


@dataclass(frozen=True)
class Schema:
    columns: dict[str, ColumnSchema]
    header: bool = True
    unused: frozenset[str] = frozenset()  # no model sees them, so a second table may hold anything

    @cached_property
    def kinds(self) -> dict[str, ColumnKind]:
        return {name: column.kind for name, column in self.columns.items()}

    @cached_property
    def ambiguous_dates(self) -> frozenset[str]:
        return frozenset(name for name, column in self.columns.items() if column.ambiguous)

    def using(self, names: Iterable[str]) -> "Schema":
        return Schema(self.columns, self.header, frozenset(self.columns).difference(names))

    def only(self, names: Iterable[str]) -> "Schema":
        return Schema({name: self.columns[name] for name in names}, self.header)
