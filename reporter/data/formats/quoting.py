"""What quotation marks say beyond where a cell ends. Each habit is rewritten as plain CSV."""

import csv
import io
import re
from itertools import islice

from reporter.data.formats.dialect import Dialect
from reporter.data.formats.layout import LEADING_ROWS, is_value

_BARE_WORDS = {"", "NA", "NaN", "TRUE", "FALSE", "Inf", "-Inf"}


def without_backslashes(text: bytes, offset: int, lines: list[str], dialect: Dialect) -> bytes:
    """MySQL and Spark write a quotation mark inside a cell as \\", where CSV doubles it."""
    mark = dialect.quote
    if not any(f"\\{mark}" in line for line in lines) or _splits(lines, dialect):
        return text
    escaped = re.compile(rb"\\([\\%b])" % mark.encode())
    plain = escaped.sub(lambda match: match[1] * (1 if match[1] == b"\\" else 2), text[offset:])
    sample = [line.decode() for line in islice(io.BytesIO(plain), len(lines))]
    return text[:offset] + plain if _splits(sample, dialect) else text


def _splits(lines: list[str], dialect: Dialect) -> bool:
    try:
        return bool(list(dialect.split(lines, strict=True)))
    except csv.Error as error:
        return "end of data" in str(error) and len(lines) > LEADING_ROWS  # the sample ends there


def without_bare_na(text: bytes, offset: int, lines: list[str], dialect: Dialect) -> bytes:
    """Where every label is quoted, as R does it, a bare NA is a blank and a quoted one a label."""
    sample = "".join(lines[:LEADING_ROWS][min(len(lines), LEADING_ROWS) // 4 :])  # below any title
    quoted = re.findall(r'"[^"]*"', sample)
    if all(dialect.delimiter in cell or "\n" in cell for cell in quoted):
        return text
    bare = re.split(f"[\n{re.escape(dialect.delimiter)}]", re.sub(r'"[^"]*"', "", sample))
    if not all(cell in _BARE_WORDS or is_value(cell) for cell in {*bare[:5000]}):
        return text
    edge = re.escape(dialect.delimiter.encode()) + b"\n"
    blank = rb"(?<![^%b])NA(?![^%b])" % (edge, edge)
    if not re.search(rb"NA(?![^%b])" % edge, text):
        return text
    up_to_blank = re.compile(rb'((?:[^"N]++|"[^"]*+"?|(?!%b)N)*+)(NA)?' % blank)
    return text[:offset] + up_to_blank.sub(lambda m: m[1] + b'""' * bool(m[2]), text[offset:])
