"""The rows of a delimited text, and the slow walk through them that names a line at fault."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from reporter.data.formats.dialect import SPACES, Dialect
from reporter.data.formats.layout import is_comment, is_value, span
from reporter.errors import InputError
from reporter.wording import count

_BLOCK = 2**18


@dataclass(frozen=True)
class Body:
    text: bytes
    dialect: Dialect
    offset: int  # in bytes
    first_line: int
    width: int

    def occurrences(self, character: str) -> int:
        data = np.frombuffer(self.text, np.uint8)
        # In blocks that fit the cache, this is several times quicker than bytes.count.
        blocks = (data[start : start + _BLOCK] for start in range(self.offset, len(data), _BLOCK))
        return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)

    @cached_property
    def lines(self) -> int:
        return self.occurrences("\n") + (not self.text.endswith(b"\n"))

    def pieces(self, size: int) -> Iterator[memoryview]:
        """Runs of whole lines, of about this many bytes."""
        start = self.offset
        while start < len(self.text):
            end = self.text.find(b"\n", start + size) + 1 or len(self.text)
            yield memoryview(self.text)[start:end]
            start = end

    def records(self) -> Iterator[tuple[int, list[str], list[str]]]:
        """Each row's line number, cells and lines."""
        taken: list[str] = []

        def lines() -> Iterator[str]:
            stream = io.BytesIO(self.text)
            stream.seek(self.offset)
            for line in stream:
                taken.append(line.decode())
                yield taken[-1]

        number = self.first_line
        for cells in self.dialect.split(lines()):
            yield number, cells, taken
            number += len(taken)
            taken.clear()

    def locate(self, row: int) -> str:
        number, _, _ = next(islice(self.records(), row, None), (self.first_line + row, [], []))
        return f"line {number}"

    def is_cut_short(self) -> bool:
        """Whether the text ends within a row, where the rows before it are whole."""
        if self.text.endswith(b"\n") or self.lines < 3:
            return False
        ending = self.text[max(self.offset, len(self.text) - _BLOCK) :].decode(errors="ignore")
        *before, last = self.dialect.split(ending.split("\n")[1:][-20:] or [""])
        return len(last) < self.width and all(len(row) >= self.width for row in before if row)

    def audit(self) -> list[str]:
        """Refuses a row that cannot be matched to the columns, and notes those that end early."""
        short: list[int] = []
        for number, cells, lines in self.records():
            if len(lines) > 1 or lines[0].count(self.dialect.quote) % 2:
                self._check_quotes(number, lines)
            if len(cells) == self.width or is_comment(cells):
                continue
            if span(cells) > self.width:
                raise InputError(
                    f"line {number} has {count(span(cells), 'cell')}, but the table has "
                    f"{count(self.width, 'column')}. Put quotes around a value that contains the "
                    "delimiter, or name another with --delimiter. If a second table starts there, "
                    "put it in a file of its own."
                )
            if 1 < len(cells) < self.width and span(cells):
                short.append(number)
        if short and self.dialect.delimiter == SPACES:
            raise InputError(
                f"line {short[0]} has fewer than {self.width} cells, and spaces do not show which "
                "is missing. Write NA in its place."
            )
        return [
            f"{count(len(short), 'row')} ended early, first on line {number}; the missing cells "
            "count as blank."
            for number in short[:1]
        ]

    def _check_quotes(self, number: int, lines: list[str]) -> None:
        rows = [line.strip().split(self.dialect.delimiter) for line in lines]
        if len(rows) > 2 and all(len(r) == self.width > 2 and any(map(is_value, r)) for r in rows):
            raise InputError(
                f"line {number} opens a quotation mark that takes in the next "
                f"{count(len(rows) - 1, 'row')}. Close or remove it."
            )
        try:
            list(self.dialect.split(lines, strict=True))
        except csv.Error as error:
            if len(lines) > 1 or "end of data" in str(error):
                raise InputError(
                    f"line {number} opens a quotation mark that is not closed. Close or remove it."
                ) from None
