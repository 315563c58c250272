"""What calamine does not tell of an .xlsx sheet: its spread, and formulas without a value."""

import io
import posixpath
import re
import zipfile
from xml.etree import ElementTree

from reporter.errors import InputError
from reporter.wording import quote

# calamine holds the whole rectangle around a sheet's cells, at 32 bytes for each.
_MOST_EMPTY_CELLS = 4_000_000
_EMPTIEST = 0.98
_CELL = rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*+(?<!/)>'
_FILLED = re.compile(_CELL + rb"(?!</)")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_UNCOMPUTED = re.compile(
    rb'(?![^>]*t="str")' + _CELL + rb"<(?:\w+:)?f\b[^>]*+>(?:[^<]*+</(?:\w+:)?f>)?"
    rb"(?:<(?:\w+:)?v ?/>|<v></v>)?</(?:\w+:)?c>"
)


def sheet_xml(content: bytes, name: str) -> bytes:
    """Nothing for a workbook of another format."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return b""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {posixpath.basename(part): part for part in archive.namelist()}
        if not {"workbook.xml", "workbook.xml.rels"} <= parts.keys():
            return b""
        book, links = (
            ElementTree.fromstring(archive.read(parts[part]))
            for part in ("workbook.xml", "workbook.xml.rels")
        )
        sheets = (sheet for sheet in book.findall(".//{*}sheet") if sheet.get("name") == name)
        ids = [value for sheet in sheets for key, value in sheet.items() if key.endswith("}id")]
        # By the whole path, since worksheets and chart sheets each have a sheet1.xml.
        folder = posixpath.dirname(f"/{parts['workbook.xml']}")
        targets = {
            posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).casefold()
            for link in links
            if link.get("Id") in ids
        }
        return b"".join(
            archive.read(part) for part in archive.namelist() if f"/{part}".casefold() in targets
        )


def refuse_stray_cells(xml: bytes, name: str) -> None:
    cells, lowest, widest = 0, (b"0", b""), (0, b"", b"")
    for cell in _FILLED.finditer(xml):
        letters, row = cell.groups()
        cells, lowest = cells + 1, (row, letters)
        if (len(letters), letters) > widest[:2]:
            widest = (len(letters), letters, row)
    area = int(lowest[0]) * (_column(widest[1]) + 1)
    if area - cells > max(_MOST_EMPTY_CELLS, _EMPTIEST * area):
        ends = dict.fromkeys(
            [f"{lowest[1].decode()}{int(lowest[0])}", b"".join(widest[1:]).decode()]
        )
        raise InputError(
            f"the sheet {quote(name)} is nearly empty, but reaches to {' and '.join(ends)}. Delete "
            "any stray cells far from the table, or save it as CSV."
        )


def uncomputed_formulas(xml: bytes) -> list[tuple[int, int]]:
    """Rows and columns, from 0. Programs that write workbooks often store no result."""
    found = _UNCOMPUTED.findall(xml) if _FORMULA.search(xml) else []
    return [(int(row) - 1, _column(letters)) for letters, row in found]


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1
