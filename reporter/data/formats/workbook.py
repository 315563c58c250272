"""Excel and OpenDocument workbooks."""

import io
import zlib
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from reporter.config.settings import DataSettings
from reporter.data.cells import Grid
from reporter.data.formats.frames import cell_text, cells_of
from reporter.data.formats.layout import LEADING_ROWS, find_layout
from reporter.data.formats.sheet_xml import refuse_stray_cells, sheet_xml, uncomputed_formulas
from reporter.data.formats.unpacking import ZIP
from reporter.data.limits import check_shape
from reporter.data.privacy import Note
from reporter.data.schema import Schema
from reporter.data.table import name_key
from reporter.data.values.context import counted_as_blank
from reporter.errors import InputError, suggestion
from reporter.wording import quote, quote_all

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")


@dataclass(frozen=True)
class _Sheet:
    cells: "CalamineSheet"
    merged: list[tuple[tuple[int, int], tuple[int, int]]]  # first and last cells, from 0
    uncomputed: list[tuple[int, int]]

    @property
    def is_tabular(self) -> bool:
        """False for an empty sheet, or a cover with a few lines of text."""
        return self.cells.width > 1 and self.cells.height > 5


def read_workbook(content: bytes, options: DataSettings, schema: Schema | None) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheet, notes = _choose_sheet(book, content, options.sheet)
            check_shape(sheet.cells.height, sheet.cells.width)
            rows = sheet.cells.to_python(preserve_errors=True, empty_as_none=True)
    except PasswordError:
        raise InputError("the workbook needs a password. Save a copy without one.") from None
    except (CalamineError, BadZipFile, ParseError, zlib.error) as error:
        if "limit exceeded" in str(error):
            raise InputError(
                "its sheet spans more than the limit of 100,000,000 cells. Delete any stray cells "
                "far from the table, or save it as CSV."
            ) from None
        raise InputError("it is damaged, or not a workbook. Save it again, or as CSV.") from None
    leading = [list(map(_text, row)) for row in rows[:LEADING_ROWS]]
    layout = find_layout(leading, options.header, schema)
    top, left = sheet.cells.start or (0, 0)
    top += layout.start
    columns = [list(values) for values in zip_longest(*rows[layout.start :])]
    for (first, column), (last, _) in sheet.merged:
        if first >= top and 0 <= column - left < len(columns):
            values = columns[column - left]
            for row in range(first + 1 - top, min(last + 1 - top, len(values))):
                values[row] = values[first - top]
    uncomputed = Counter(column - left for row, column in sheet.uncomputed if row >= top)
    column_notes = {p: _blank_faults(values, uncomputed[p]) for p, values in enumerate(columns)}
    return Grid(
        names=layout.names,
        columns=list(map(cells_of, columns)),
        format="OpenDocument workbook" if b"opendocument" in content[:100] else "Excel workbook",
        notes=notes + layout.notes,
        column_notes=column_notes,
        locate=lambda row: f"row {top + 1 + row}",
    )


def _text(value: object) -> str:
    return cell_text(getattr(value, "value", value))  # an error cell as it is shown


def _blank_faults(values: list[Any], uncomputed: int) -> list[Note]:
    """Blanks the error cells, in place."""
    from python_calamine import CellError

    notes = []
    if CellError in set(map(type, values)):
        errors = [row for row, value in enumerate(values) if isinstance(value, CellError)]
        note = Note(counted_as_blank(f"Errors such as {values[errors[0]].value}", len(errors)))
        notes.append(note.choice(len(errors), "If they should have values, mend their formulas."))
        for row in errors:
            values[row] = None
    if uncomputed:
        note = Note(counted_as_blank("Formulas with no stored value", uncomputed))
        notes.append(note.choice(uncomputed, "Open the workbook in a spreadsheet and save it."))
    return notes


def _load(book: "CalamineWorkbook", content: bytes, name: str) -> _Sheet:
    from python_calamine import MergedCellsNotSupported

    xml = sheet_xml(content, name)
    refuse_stray_cells(xml, name)
    try:
        cells = book.get_sheet_by_name(name, load_merged_cells=True)
        return _Sheet(cells, cells.merged_cell_ranges, uncomputed_formulas(xml))
    except MergedCellsNotSupported:  # OpenDocument
        return _Sheet(book.get_sheet_by_name(name, load_merged_cells=False), [], [])


def _choose_sheet(
    book: "CalamineWorkbook", content: bytes, wanted: str | None
) -> tuple[_Sheet, list[str]]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is not None:
        name = _sheet_named(wanted, names)
        return _load(book, content, name), [f"Read the sheet {quote(name)}."]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    first = None
    for name in visible or names:
        sheet = _load(book, content, name)
        if first is None or sheet.is_tabular or not first.cells.height:
            first = sheet
        if sheet.is_tabular:
            break
    if first is None:
        raise InputError("the workbook has no sheet of cells. Export the data as CSV.")
    others = [name for name in visible if name != first.cells.name]
    note = f"Read the sheet {quote(first.cells.name)}; --sheet picks another ({quote_all(others)})."
    return first, [note] if others else []


def _sheet_named(wanted: str, names: list[str]) -> str:
    references = {str(position): name for position, name in enumerate(names, 1)}
    references |= {name_key(name): name for name in names}
    if name_key(wanted) not in references:
        raise InputError(f"--sheet {quote(wanted)} is not in it. {suggestion(wanted, names)}")
    return references[name_key(wanted)]
