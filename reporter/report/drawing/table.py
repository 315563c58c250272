"""What a table is made of."""

from dataclasses import dataclass, field

from reporter import wording
from reporter.records import Estimate

_NOT_GIVEN = " A dash marks a figure that is undefined or rests on too few rows."


@dataclass(frozen=True)
class Column:
    title: str
    width: float | None = None  # percent; columns without one share what is left
    numeric: bool = True


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""  # in small type underneath
    shade: str = ""


@dataclass(frozen=True)
class Table:
    heading: str
    caption: str
    columns: list[Column]
    rows: list[list[Cell]]  # the first cell names the row
    strong_row: int | None = None
    name: str = field(default="", kw_only=True)
    kind: str = field(default="table", init=False)


def words(title: str, width: float | None = None) -> Column:
    return Column(title, width, numeric=False)


def cells(*texts: str) -> list[Cell]:
    return [Cell(text) for text in texts]


def score_cell(estimate: Estimate, places: int | None = None) -> Cell:
    """The score over its interval, to `places` or to as many as the interval supports."""
    if estimate.value is None:
        return Cell(wording.UNDEFINED)
    places = wording.places_for(estimate) if places is None else places
    limits = wording.interval(estimate, places) if estimate.low != estimate.high else ""
    return Cell(wording.number(estimate.value, places), limits)


def dash_note(rows: list[list[Cell]]) -> str:
    dashed = any(cell.text == wording.UNDEFINED for row in rows for cell in row)
    return _NOT_GIVEN if dashed else ""
