"""Excel and OpenDocument workbooks."""

import io
from itertools import zip_longest
from typing import TYPE_CHECKING

from reporter.config.settings import DataSettings
from reporter.data.cells import Grid
from reporter.data.formats.frames import cell_text, cells_of
from reporter.data.formats.layout import LEADING_ROWS, find_layout
from reporter.data.formats.unpacking import ZIP
from reporter.data.limits import check_shape
from reporter.data.schema import Schema
from reporter.data.table import name_key
from reporter.errors import InputError, suggestion
from reporter.wording import quote, quote_all

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")


def read_workbook(content: bytes, options: DataSettings, schema: Schema | None) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheet, notes = _choose_sheet(book, options.sheet)
            check_shape(sheet.height, sheet.width)
            rows = sheet.to_python(empty_as_none=True)
    except PasswordError:
        raise InputError("the workbook needs a password. Save a copy without one.") from None
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise InputError(
                "its sheet spans more than the limit of 100,000,000 cells. Delete any stray cells "
                "far from the table, or save it as CSV."
            ) from None
        raise InputError("it is damaged, or not a workbook. Save it again, or as CSV.") from None
    leading = [list(map(cell_text, row)) for row in rows[:LEADING_ROWS]]
    layout = find_layout(leading, options.header, schema)
    first_row = (sheet.start or (0, 0))[0] + layout.start + 1
    return Grid(
        names=None if layout.header is None else leading[layout.header],
        columns=[cells_of(values) for values in zip_longest(*rows[layout.start :])],
        format="OpenDocument workbook" if b"opendocument" in content[:100] else "Excel workbook",
        notes=notes + layout.notes,
        locate=lambda row: f"row {first_row + row}",
    )


def _choose_sheet(
    book: "CalamineWorkbook", wanted: str | None
) -> tuple["CalamineSheet", list[str]]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is not None:
        chosen = book.get_sheet_by_name(_sheet_named(wanted, names), load_merged_cells=False)
        return chosen, [f"Read the sheet {quote(chosen.name)}."]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    first = None
    for name in visible or names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if first is None or _is_tabular(sheet) or not first.height:
            first = sheet
        if _is_tabular(sheet):
            break
    if first is None:
        raise InputError("the workbook has no sheet of cells. Export the data as CSV.")
    others = [name for name in visible if name != first.name]
    note = f"Read the sheet {quote(first.name)}; --sheet picks another ({quote_all(others)})."
    return first, [note] if others else []


def _is_tabular(sheet: "CalamineSheet") -> bool:
    """False for an empty sheet, or a cover with a few lines of text."""
    return sheet.width > 1 and sheet.height > 5


def _sheet_named(wanted: str, names: list[str]) -> str:
    references = {str(position): name for position, name in enumerate(names, 1)}
    references |= {name_key(name): name for name in names}
    if name_key(wanted) not in references:
        raise InputError(f"--sheet {quote(wanted)} is not in it. {suggestion(wanted, names)}")
    return references[name_key(wanted)]
