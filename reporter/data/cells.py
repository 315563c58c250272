"""A table between its format and its meaning: columns of cells that have no kind yet."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, compress
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reporter.data.arrays import Ints, Mask
from reporter.data.privacy import Note

# From here on, a float cannot hold every whole number.
EXACT_BELOW = 2**53
_PADDING = " \t\n\r\x00\x1a\xa0\u2007\u2009\u202f\u200b\u200e\u200f\u3000\ufeff"


def trim(text: str) -> str:
    text = text.strip(_PADDING)
    # Exports write ="007" to stop a spreadsheet from dropping the zeros.
    return text[2:-1] if text[:2] == '="' and text[2:-1].isdecimal() else text


def number_text(value: float) -> str:
    """The shortest spelling of a number: "1" rather than "1.0", and nothing for NaN."""
    return "" if value != value else repr(float(value) + 0.0).removesuffix(".0")


@dataclass(frozen=True)
class Texts:
    """A column of text. Each distinct spelling is held, and so examined, only once."""

    spellings: list[str]
    codes: NDArray[np.integer[Any]]

    @classmethod
    def of(cls, cells: Sequence[str] | NDArray[np.object_]) -> Self:
        codes, spellings = pd.factorize(np.asarray(cells, dtype=object))
        return cls(spellings.tolist(), codes.astype(np.int32))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        spellings = cls.of([text for part in parts for text in part.spellings])
        starts = accumulate((len(part.spellings) for part in parts), initial=0)
        codes = [
            spellings.codes[start:].take(p.codes) for p, start in zip(parts, starts, strict=False)
        ]
        return cls(spellings.spellings, np.concatenate(codes))

    @cached_property
    def trimmed(self) -> list[str]:
        return list(map(trim, self.spellings))

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.spellings))

    def among(self, wanted: Iterable[str]) -> Mask:
        """Which spellings are one of these, padding aside."""
        return np.fromiter(map(frozenset(wanted).__contains__, self.trimmed), bool)

    def pick(self, chosen: Mask) -> list[str]:
        return list(compress(self.trimmed, chosen.tolist()))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Mask | slice) -> Self:
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.spellings)) > 0
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return type(self)(list(compress(self.spellings, used.tolist())), renumbered.take(codes))


# An array holds the numbers or moments of a format that has such types.
Cells = Texts | NDArray[Any]


def text_at(cells: Cells, row: int) -> str:
    if isinstance(cells, Texts):
        return cells.trimmed[int(cells.codes[row])]
    if cells.dtype.kind == "f":
        return number_text(cells[row])
    return "" if np.isnat(cells[row]) else str(pd.Timestamp(cells[row])).removesuffix(" 00:00:00")


def as_texts(cells: Cells) -> Texts:
    if isinstance(cells, Texts):
        return cells
    values, codes = np.unique(cells, return_inverse=True)
    return Texts([text_at(values, row) for row in range(len(values))], codes)


def empty_cells(cells: Cells) -> Mask:
    return cells.among([""]).take(cells.codes) if isinstance(cells, Texts) else np.isnan(cells)


def _row_number(row: int) -> str:
    return f"row {row + 1:,}"


@dataclass(frozen=True)
class Grid:
    names: list[str] | None  # as written, so perhaps blank or repeated; None without a header
    columns: list[Cells]
    format: str
    encoding: str | None = None
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    column_notes: dict[int, list[Note]] = field(default_factory=dict)  # by position
    typed: bool = False  # a program's records, rather than a page that people may have added to
    cut_short: bool = False  # the text stops in the middle of its last row
    # Of rows that are to be scored: by position, the labels that the first table had.
    known: dict[int, frozenset[str]] | None = None
    places: Ints | None = None  # of its rows among the file's, once some have been skipped
    locate: Callable[[int], str] = _row_number  # where the user finds a row: "line 12"
    # What the text showed in the columns that were parsed straight to numbers.
    decimal_marks: frozenset[str] = frozenset()
    number_blanks: frozenset[str] = frozenset()
