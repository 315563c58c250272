"""Tables for people and programs: CSV, and the list as a workbook."""

import csv
import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd

from reporter.data.arrays import Ints, Numbers
from reporter.decision.policy import Marks
from reporter.decision.status import of_rows
from reporter.errors import InputError
from reporter.evaluation.predictions import Predictions
from reporter.files import replacing
from reporter.history.store import is_in_a_run
from reporter.modeling.early_cases import EarlyCases
from reporter.records import Drift, Finding, Payoff, Scoring, StatusReason
from reporter.wording import quote_all

MOST_SHEET_ROWS = 100_000  # or all that are to be acted on
CELLS_PER_CHUNK = 1_000_000
EXCEL_ROWS = 1_048_575
NARROWEST, WIDEST = 9, 48
_NEEDS_QUOTES = re.compile('[",\r\n]')
_IN_DOUBT = "In doubt - read the report"
_MARK = "reporter list"
_TIMES = re.compile(rb"<dcterms:(?:created|modified)[^>]*>([^<]+)")  # saving again parts them


@dataclass(frozen=True)
class ScoredList:
    table: pd.DataFrame  # in the order of the new rows
    predictions: Predictions
    marks: Marks
    payoff: Payoff | None  # where rows are marked to act on
    scoring: Scoring
    findings: list[Finding]
    drift: list[Drift]  # from the rows that the model learned from
    inherited: list[StatusReason]  # the doubts that its model came with
    early: EarlyCases | None

    @property
    def doubts(self) -> list[StatusReason]:
        return [*self.inherited, *of_rows(self.scoring)]


def labels(codes: Ints, classes: Sequence[str]) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(codes, pd.Index(classes, dtype=str))


def class_columns(
    prefix: str, predictions: Predictions, classes: Sequence[str]
) -> dict[str, Numbers]:
    if predictions.task != "multiclass" or predictions.scores is None:
        return {}
    return {f"{prefix}:{label}": predictions.scores[:, n] for n, label in enumerate(classes)}


def check_destination(path: Path) -> None:
    """A list replaces nothing but a list that nobody has worked in."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"The list cannot be written as {path}. Name a .csv or .xlsx file.")
    if is_in_a_run(path):
        raise InputError(f"{path} is in the folder of a run, which never changes. Name another.")
    if not path.is_file() or not path.stat().st_size:
        return
    with suppress(OSError, KeyError, BadZipFile):
        if path.suffix.lower() == ".csv" and {"row", "prediction", "unusual"} <= set(_header(path)):
            return
        with ZipFile(path) as book:
            times = _TIMES.findall(book.read("docProps/core.xml"))
            if _MARK.encode() in book.read("docProps/custom.xml") and len(set(times)) == 1:
                return
    raise InputError(
        f"{path} exists and is not a list, or has been edited, so it is left alone. Name another "
        "file."
    )


def _header(path: Path) -> list[str]:
    with (
        suppress(OSError, csv.Error),
        path.open(encoding="utf-8", errors="replace", newline="") as file,
    ):
        return next(csv.reader(file), [])
    return []


def _refuse_to_lose_columns(path: Path, table: pd.DataFrame) -> None:
    if lost := Counter(_header(path)) - Counter(_inert(str(name)) for name in table.columns):
        raise InputError(
            f"{path} has columns that the new list lacks, so it is left alone. Name another file, "
            "or move that one away.",
            f"It would lose {quote_all(list(lost))}.",
        )


def write_list(listed: ScoredList, path: Path) -> None:
    """As CSV or a workbook, by its ending."""
    with replacing(path) as unfinished:
        if path.suffix.lower() == ".csv":
            write_csv(listed.table, unfinished)
            _refuse_to_lose_columns(path, listed.table)
        elif len(listed.marks.order) > EXCEL_ROWS:
            raise InputError(f"A sheet holds {EXCEL_ROWS:,} rows. Name a .csv file for more.")
        else:
            write_workbook(
                listed, len(listed.marks.order), unfinished, in_doubt=bool(listed.doubts)
            )


def write_csv(table: pd.DataFrame, path: Path | IO[bytes]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe.

    pandas takes five times as long, since it spells every cell anew.
    """
    spelled = {
        place: np.array([*map(_field, column.cat.categories), ""], dtype=object)
        for place, (_, column) in enumerate(table.items())
        if column.dtype == "category"
    }
    with ExitStack() as stack:
        file = stack.enter_context(path.open("wb")) if isinstance(path, Path) else path
        lines = [",".join(_field(str(name)) for name in table.columns)]
        step = max(CELLS_PER_CHUNK // table.shape[1], 1)
        for start in range(0, max(len(table), 1), step):
            cells = [
                spelled[place][column.cat.codes].tolist() if place in spelled else _cells(column)
                for place, (_, column) in enumerate(table.iloc[start : start + step].items())
            ]
            lines += map(",".join, zip(*cells, strict=True))
            file.write("\n".join([*lines, ""]).encode(errors="backslashreplace"))
            lines = []


def _field(text: str) -> str:
    text = _inert(text)
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def _cells(numbers: pd.Series) -> list[str]:
    """Each distinct number is spelled once, which takes most of the time."""
    codes, distinct = pd.factorize(numbers)
    spelled: list[str] = np.array([*map(str, distinct.tolist()), ""], dtype=object)[codes].tolist()
    return spelled


def _inert(text: str) -> str:
    if not text.lstrip().startswith(("=", "+", "-", "@")):
        return text
    try:
        return text if math.isfinite(float(text)) else f"'{text}"
    except ValueError:
        return f"'{text}"


def write_workbook(listed: ScoredList, rows: int, path: Path, *, in_doubt: bool) -> None:
    """The best rows first. Numbers keep their digits, and are shown rounded."""
    import xlsxwriter

    table = listed.table.take(listed.marks.order[: min(rows, EXCEL_ROWS)])
    try:
        # XlsxWriter keeps the rows in temporary files, and removes them only if all goes well.
        with TemporaryDirectory() as scratch:
            book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch})
            _fill(book, table, listed, in_doubt)
            book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # the OSError


def _fill(book: Any, table: pd.DataFrame, listed: ScoredList, in_doubt: bool) -> None:
    title, colour = (_IN_DOUBT, "#FDD9A0") if in_doubt else ("List", "#F1F3F5")
    sheet, writers = book.add_worksheet(title), []
    book.set_custom_property(_MARK, True)
    book.set_properties({"created": datetime.now(UTC) - timedelta(seconds=1)})  # before any edit
    heading = book.add_format({"bold": True, "bottom": 1, "bg_color": colour})
    for place, (name, column) in enumerate(table.items()):
        is_text = column.dtype == "category"
        probabilities = listed.predictions.kind == "probability" and name != "gain"
        pattern = "@" if is_text else _number_format(column, probabilities=probabilities)
        sizes = [len(cell) for cell in column.head(500).dropna()] if is_text else [len(pattern) + 3]
        width = min(max(NARROWEST, len(str(name)) + 4, *(size + 1 for size in sizes)), WIDEST)
        sheet.set_column(place, place, width, book.add_format({"num_format": pattern}))
        sheet.write_string(0, place, str(name), heading)
        writers.append(sheet.write_string if is_text else sheet.write_number)
    for row, cells in enumerate(table.itertuples(index=False, name=None), 1):
        for place, cell in enumerate(cells):
            if cell == cell:
                writers[place](row, place, cell)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), len(writers) - 1)


def _number_format(column: pd.Series, *, probabilities: bool) -> str:
    if column.dtype.kind == "i":
        return "0"
    size = column.abs().median()
    places = max(0, 2 - math.floor(math.log10(size))) if size > 0 else 2
    return "0.0%" if probabilities else f"#,##0{'.' * bool(places)}{'0' * min(places, 12)}"
