"""A table whose columns have their kinds and values."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reporter.data.cells import Texts, as_texts
from reporter.data.privacy import Note
from reporter.errors import InputError, suggestion
from reporter.records import ColumnKind, Source
from reporter.wording import count, quote


@dataclass(frozen=True)
class Conventions:
    """How a column was written, so that a second table can be read the same way."""

    decimal: str | None = None
    dayfirst: bool | None = None
    blanks: frozenset[str] = frozenset()
    sentinels: tuple[float, ...] = ()


@dataclass(frozen=True)
class Table:
    # Numbers are float64, dates naive datetime64, and categories and text Categoricals of str.
    frame: pd.DataFrame
    kinds: dict[str, ColumnKind]
    source: Source
    ambiguous_dates: frozenset[str] = frozenset()  # nothing settles whether the day comes first
    notes: dict[str, list[Note]] = field(default_factory=dict)
    conventions: dict[str, Conventions] = field(default_factory=dict)

    def column(self, reference: str, option: str) -> str:
        """The column that a name or a 1-based position, given to `option`, refers to."""
        if reference in self.kinds:
            return reference
        names = list(self.kinds)
        wanted = name_key(reference)
        alike = [name for name in names if name_key(name) == wanted]
        if len(alike) == 1:
            return alike[0]
        if not (wanted.isdecimal() and len(wanted) < 10):
            problem = f"has no column {quote(reference)} in its header"
        elif 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        else:
            problem = f"has {count(len(names), 'column')}, so none is at position {wanted}"
        # Where the header has gone missing, the names are a row of the data.
        raise InputError(f"{option}: {self.source.name} {problem}.", suggestion(reference, names))

    def labels(self, name: str) -> pd.Series:
        """Any column as a Categorical of text. A number has its shortest spelling: "1"."""
        column = self.frame[name]
        if self.kinds[name] in ("category", "text"):
            return column
        return pd.Series(categorical(as_texts(column.to_numpy())), name=name)


def name_key(name: str) -> str:
    return " ".join(name.split()).casefold()


def categorical(texts: Texts, sort: bool = False) -> pd.Categorical:
    """Equal spellings become one category, and "" becomes a blank."""
    spellings = np.array([text or None for text in texts.spellings], dtype=object)
    codes, categories = pd.factorize(spellings, sort=sort)
    return pd.Categorical.from_codes(
        codes.astype(np.int32).take(texts.codes), pd.Index(categories, dtype=str), validate=False
    )
