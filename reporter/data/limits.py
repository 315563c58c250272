"""The largest table that is read. docs/reading.md states the same figures."""

from reporter.errors import InputError

MAX_BYTES = 2**30
MAX_ROWS = 5_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 500_000_000
MAX_CLASSES = 100


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"it is over the limit of {MAX_BYTES / 2**30:g} GB unpacked. Use a sample of the rows."
        )


def check_shape(rows: int, columns: int) -> None:
    for size, limit, unit, remedy in (
        (columns, MAX_COLUMNS, "columns", "Keep only the columns that matter."),
        (rows, MAX_ROWS, "rows", "Use a sample of the rows."),
        (rows * columns, MAX_CELLS, "cells", "Use fewer rows or columns."),
    ):
        if size > limit:
            raise InputError(f"it is over the limit of {limit:,} {unit}. {remedy}")
