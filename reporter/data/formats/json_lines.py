"""JSON Lines, or one JSON array, of records."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

from reporter.data.cells import Grid
from reporter.data.formats.frames import cell_text, cells_of
from reporter.data.limits import check_shape
from reporter.errors import InputError

_REMARKS = (b"#", b"//", b"```")
_START = re.compile(rb'(?:\s*+(?:#|//|```).*+)*+\s*+(\[\s*+)?\{\s*+"(?:[^"\\\n]|\\.)*+"\s*+:')
_REMEDY = "Give one JSON object for each row, each on a line of its own."


def is_json(text: bytes) -> bool:
    return _START.match(text) is not None


def read_json(text: bytes, encoding: str) -> Grid:
    is_array = text[:1000].lstrip().startswith(b"[")
    if not is_array:
        check_shape(text.count(b"\n"), 1)
    columns: dict[str, list[Any]] = {}
    rows = 0
    try:
        for record in _parse(text, 1) if is_array else _lines(text):
            if not isinstance(record, dict):
                raise InputError(f"record {rows + 1:,} is not a JSON object. {_REMEDY}")
            for name, value in dict(_flatten(record)).items():
                values = columns.setdefault(name, [])
                if len(values) < rows:
                    check_shape(rows, len(columns))
                    values += [None] * (rows - len(values))
                values.append(value)
            rows += 1
    except RecursionError:
        raise InputError(f"its JSON is nested too deeply. {_REMEDY}") from None
    check_shape(rows, len(columns))
    cells = [cells_of(values + [None] * (rows - len(values))) for values in columns.values()]
    description = "JSON" if is_array else "JSON Lines"
    return Grid(list(map(cell_text, columns)), cells, description, encoding, typed=True)


def _lines(text: bytes) -> Iterator[Any]:
    for number, line in enumerate(io.BytesIO(text), 1):
        if line.strip() and not line.lstrip().startswith(_REMARKS):
            yield _parse(line.rstrip(), number)


def _parse(text: bytes, first_line: int) -> Any:
    try:
        return json.loads(text.decode())
    except ValueError as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise InputError(f"line {line} is not valid JSON. {_REMEDY}") from None


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
