"""Failures that reach the user as one message: the problem first, then the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches

STRICT_FAILURE = 3  # the exit status
OUT_OF_MEMORY = "The run ran out of memory. Lower --jobs, or use a sample of the rows."


class ReporterError(Exception):
    """A failure that is not the input's fault, such as mail that was not delivered.

    `detail` is whatever may quote the table: a cell, a header or another program's error. It goes
    to the terminal and the log, and only `message` is ever mailed.
    """

    exit_status = 1

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message, detail)
        self.message, self.detail = message, detail

    def __str__(self) -> str:
        return f"{self.message} {self.detail}" if self.detail else self.message


class InputError(ReporterError, ValueError):
    """Bad input or usage."""

    exit_status = 2


def install(extra: str, libraries: str) -> str:
    """A sentence on how to get one of the extras, with or without a clone."""
    return f'In a clone, run pip install ".[{extra}]"; elsewhere, pip install {libraries}'


def suggestion(given: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest known name, or listing the first few."""
    names = list(known)
    by_folded = {name.casefold(): name for name in names}
    if nearest := get_close_matches(given.casefold(), by_folded, n=1):
        return f"Did you mean “{by_folded[nearest[0]]}”?"
    more = f" and {len(names) - 15:,} more" if len(names) > 15 else ""
    return f"Choose from: {', '.join(names[:15])}{more}."
