"""How delimited text is encoded and what separates its cells."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from reporter.data.formats.layout import LEADING_ROWS, is_comment, is_value
from reporter.data.limits import MAX_BYTES
from reporter.errors import InputError
from reporter.wording import quote

SPACES = " "
# In order of preference, since a comma or a space is the likeliest to be part of a value.
DELIMITERS = {"\t": "tab", "|": "pipe", ";": "semicolon", ",": "comma", SPACES: "space"}
_BY_NAME = {name: mark for mark, name in DELIMITERS.items()} | {
    r"\t": "\t",
    "spaces": SPACES,
    "whitespace": SPACES,
}
# Each of these is preferred to Windows-1252 for a file whose only accent is the sign in °C.
_OVEREAGER = ["big5", "cp874", "tis-620"]
_UNSPLIT = re.compile(r"[\t|;,]|\d +-?\d")
_GAP = re.compile(r"[ \t]{2,}")
_MARGIN = re.compile(r"^ +|(?<! ) ++$", re.MULTILINE)
_JUDGED_CELLS = 2000


def to_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 with one kind of line end, and the name of the encoding it had."""
    import chardet

    if not encoding:
        encoding = chardet.detect(
            content,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            max_bytes=len(content) or 1,
            exclude_encodings=_OVEREAGER,
            compat_names=False,
        )["encoding"]
    if encoding is None:
        raise InputError("it is not text or a known kind of table. Save it as CSV.")
    try:
        text = content.decode(encoding).encode()
    except LookupError:
        raise InputError(
            f"--encoding {quote(encoding)} is not a text encoding. Try utf-8 or cp1252."
        ) from None
    except ValueError:
        raise InputError(
            f"it is not valid {encoding} text. Name its encoding with --encoding."
        ) from None
    if b"\r" in text:
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text.removeprefix(codecs.BOM_UTF8), "utf-8" if encoding == "ascii" else encoding


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    padded: bool = False  # spaces follow the delimiter, so a quote may open after them
    quote: str = '"'

    @property
    def description(self) -> str:
        return f"{DELIMITERS.get(self.delimiter) or quote(self.delimiter)}-separated text"

    def split(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        csv.field_size_limit(MAX_BYTES)
        if self.delimiter == SPACES:
            lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
        padded = self.padded or self.delimiter == SPACES
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            skipinitialspace=padded,
            strict=strict,
        )


def named_delimiter(given: str) -> str:
    delimiter = _BY_NAME.get(given.casefold(), given)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise InputError(
            f"--delimiter {quote(given)} cannot separate cells. Give one ASCII character, or one "
            f"of {', '.join(DELIMITERS.values())}."
        )
    return delimiter


def find_dialect(lines: list[str], delimiter: str | None) -> Dialect:
    if delimiter is not None:
        return _dialect(delimiter, lines)
    fits = {dialect: _fit(dialect, lines) for dialect in (_dialect(d, lines) for d in DELIMITERS)}
    best = max(fits, key=lambda d: fits[d] * (0.9 if d.delimiter == SPACES else 1))
    return best if fits[best] else Dialect(",")


def tabs_for_gaps(text: str) -> str:
    return _GAP.sub("\t", _MARGIN.sub("", text))


def is_aligned(lines: list[str]) -> bool:
    """Whether wider gaps separate the cells, and single spaces belong to names or values."""
    tabbed = [tabs_for_gaps(line) for line in lines[:LEADING_ROWS]]
    return _fit(Dialect("\t"), tabbed) > _fit(Dialect(SPACES), lines)


def _dialect(delimiter: str, lines: list[str]) -> Dialect:
    text = "".join(lines[:LEADING_ROWS])
    everywhere = text.count(delimiter + " ") > 0.9 * text.count(delimiter)
    edge = re.escape(delimiter)
    single = re.compile(rf"(?<![^{edge} ])'[^'\n]*'(?![^{edge}\n])")
    # Quotes around one column's labels are left as part of them.
    in_single = sum(len(single.findall(line)) > 1 for line in lines[:LEADING_ROWS])
    quote = "'" if in_single * 2 > len(lines[:LEADING_ROWS]) and text[:1] != '"' else '"'
    return Dialect(delimiter, everywhere or f"{delimiter} {quote}" in text, quote)


def _fit(dialect: Dialect, lines: list[str]) -> float:
    """High if rows have the same number of cells, and few cells need splitting further."""
    rows = [row for row in islice(dialect.split(lines), LEADING_ROWS) if any(map(str.strip, row))]
    rows = [row for row in rows if row[0] != "#" and not is_comment(row)] or rows
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if widths.total() <= len(rows) * (0.6 if dialect.delimiter == SPACES else 0.3):
        return 0
    width, agreeing = widths.most_common(1)[0]
    filled = (cell.strip() for row in rows if len(row) == width for cell in row)
    cells = list(islice(filter(None, filled), _JUDGED_CELLS))
    unsplit = sum(bool(_UNSPLIT.search(cell)) and not is_value(cell) for cell in cells)
    return agreeing / len(rows) * (2 - unsplit / len(cells))
