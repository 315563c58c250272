"""Final kinds and values. What a column leaves open, the options or the other columns settle."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reporter.config.settings import DataSettings
from reporter.data.cells import Cells, Floats, Grid, Mask, Texts, as_texts, number_text, trim
from reporter.data.table import Conventions, Table
from reporter.data.values import labels, numbers
from reporter.data.values.blanks import (
    ALWAYS_BLANK,
    BLANK_AMONG_NUMBERS,
    find_sentinels,
    stray_allowance,
)
from reporter.data.values.drafts import Draft, draft_as, draft_column
from reporter.errors import InputError
from reporter.records import ColumnKind
from reporter.wording import count, quote, quote_all

T = TypeVar("T")

_DOTTED_DATE = re.compile(r"\d\d?\. ?\d\d?\.")


@dataclass(frozen=True)
class Column:
    kind: ColumnKind
    values: NDArray[Any] | pd.Categorical
    notes: list[str] = field(default_factory=list)
    conventions: Conventions = field(default_factory=Conventions)
    ambiguous: bool = False


@dataclass(frozen=True)
class _Earlier:
    """The column of the same name in the table that this one must be read like."""

    kind: ColumnKind
    conventions: Conventions
    labels: Sequence[str]


@dataclass(frozen=True)
class _Context:
    grid: Grid
    options: DataSettings
    missing: frozenset[str]
    decimal: str | None  # where the columns that show one agree
    dayfirst: bool | None
    number_blanks: frozenset[str]


def read_columns(
    grid: Grid, names: list[str], options: DataSettings, like: Table | None
) -> dict[str, Column]:
    missing = frozenset(map(trim, options.missing))
    earlier = _earlier_columns(like, names)
    drafts = {
        name: _draft(name, cells, missing, earlier.get(name))
        for name, cells in zip(names, grid.columns, strict=True)
    }
    context = _Context(
        grid,
        options,
        missing,
        decimal=_agreed([*grid.decimal_marks, *(draft.decimal for draft in drafts.values())]),
        dayfirst=_agreed(draft.dayfirst for draft in drafts.values()),
        number_blanks=grid.number_blanks.union(*map(_number_blanks, drafts.values())),
    )
    finish = {"number": _numbers, "date": _dates, "label": _labels}
    columns = {
        name: finish[draft.kind](name, draft, context, earlier.get(name))
        for name, draft in drafts.items()
    }
    return _without_sentinels(columns, earlier)


def _earlier_columns(like: Table | None, names: list[str]) -> dict[str, _Earlier]:
    if like is None:
        return {}
    return {
        name: _Earlier(
            kind,
            like.conventions[name],
            like.frame[name].cat.categories.tolist() if kind == "category" else [],
        )
        for name in names
        if (kind := like.kinds.get(name)) and like.frame[name].count()
    }


def _draft(name: str, cells: Cells, missing: frozenset[str], earlier: _Earlier | None) -> Draft:
    if earlier is None:
        return draft_column(cells, missing)
    draft = draft_as(earlier.kind, cells, missing | earlier.conventions.blanks)
    if sum(draft.strays.values()) > stray_allowance(len(cells)):
        raise InputError(
            f"column {quote(name)} should hold {earlier.kind}s, as in the first table, but has "
            f"{quote_all(list(draft.strays), 3)}. Correct it, or declare a blank with --missing."
        )
    return draft


def _agreed(findings: Iterable[T | None]) -> T | None:
    found = {finding for finding in findings if finding is not None}
    return found.pop() if len(found) == 1 else None


def _first_given(*choices: T | None) -> T | None:
    return next((choice for choice in choices if choice is not None), None)


def _number_blanks(draft: Draft) -> frozenset[str]:
    if draft.kind == "label" or not isinstance(draft.cells, Texts):
        return frozenset()
    return BLANK_AMONG_NUMBERS.intersection(draft.cells.trimmed)


def _blank_note(what: str, rows: int) -> list[str]:
    return [f"{what} counted as blank ({count(rows, 'row')})."] if rows else []


def _stray_note(draft: Draft) -> list[str]:
    commonest = sorted(draft.strays, key=lambda word: (-draft.strays[word], word))
    what = f"Text that is no {draft.kind} ({quote_all(commonest, 3)})"
    return _blank_note(what, sum(draft.strays.values()))


def _numbers(name: str, draft: Draft, context: _Context, earlier: _Earlier | None) -> Column:
    usual = earlier.conventions.decimal if earlier else None
    mark = draft.decimal or numbers.named_mark(context.options.decimal) or usual or context.decimal
    notes = _stray_note(draft)
    if isinstance(texts := draft.cells, Texts):
        values, read = draft.values.copy(), ~np.isnan(draft.values)
        mark = mark or _customary_mark(name, texts, read, context.grid)
        if mark == "," and draft.decimal is None:
            values[read] = numbers.parse_numbers(texts.pick(read), mark)
        if any(text.endswith("%") for text in texts.pick(read)):
            notes.append("Percentages are read as written, so 45% is 45.")
        values = values[texts.codes]
    else:
        values = texts
    declared = numbers.parse_numbers(list(context.missing), mark or ".")
    for what, gone in (
        ("Infinities", np.isinf(values)),
        ("Values given to --missing", np.isin(values, declared) if len(declared) else False),
    ):
        if rows := int(np.count_nonzero(gone)):
            values = np.where(gone, np.nan, values)
            notes += _blank_note(what, rows)
    return Column("number", values, notes, Conventions(mark, blanks=frozenset(draft.strays)))


def _customary_mark(name: str, texts: Texts, read: Mask, grid: Grid) -> str | None:
    """The decimal mark that goes with the delimiter, for values like 1.234 and nothing else."""
    written = texts.pick(read)
    example = next(filter(numbers.reads_either_way, written), None)
    if example is None:
        return None
    beside_hundreds = any(len(text) == 3 and text.isdecimal() for text in written)
    if grid.delimiter == ",":
        return "."
    if "," in example and grid.delimiter == ";":
        return ","
    if "," in example and (beside_hundreds or grid.delimiter is None):
        return "."
    if "." in example and grid.delimiter != ";" and not beside_hundreds:
        return "."
    row = int(np.argmax(texts.codes == texts.trimmed.index(example)))
    readings = " or ".join(
        f"--decimal {word} to read it as {number_text(numbers.parse_number(example, mark))}"
        for word, mark in (("point", "."), ("comma", ","))
    )
    raise InputError(
        f"{quote(example)} in column {quote(name)}, {grid.locate(row)}, is ambiguous: its mark may "
        f"separate decimals or thousands. Pass {readings}."
    )


def _dates(name: str, draft: Draft, context: _Context, earlier: _Earlier | None) -> Column:
    usual = earlier.conventions.dayfirst if earlier else None
    dayfirst = _first_given(draft.dayfirst, context.options.dayfirst, usual)
    if dayfirst is None and not draft.mixes_orders:
        dayfirst = context.dayfirst
    if not isinstance(texts := draft.cells, Texts):
        return Column("date", texts, conventions=Conventions(dayfirst=dayfirst))
    values, notes, ambiguous = draft.values, _stray_note(draft), False
    if draft.monthfirst_values is not None:
        if (
            dayfirst is None
            and not draft.mixes_orders
            and any(map(_DOTTED_DATE.match, texts.trimmed))
        ):
            dayfirst = True  # Wherever dates are written with dots, the day comes first.
        ambiguous = dayfirst is None
        values = draft.monthfirst_values if dayfirst is False else values
        notes.append(_order_note(dayfirst, draft.mixes_orders))
    conventions = Conventions(dayfirst=dayfirst, blanks=frozenset(draft.strays))
    return Column("date", values[texts.codes], notes, conventions, ambiguous)


def _order_note(dayfirst: bool | None, mixed: bool) -> str:
    if dayfirst is not None:
        exception = ", except where that is impossible" if mixed else ""
        return f"Dates are read with the {'day' if dayfirst else 'month'} first{exception}."
    problem = (
        "Some dates put the day first and some the month"
        if mixed
        else ("The dates could have the day or the month first")
    )
    return f"{problem}. Pass --dayfirst or --monthfirst."


def _labels(name: str, draft: Draft, context: _Context, earlier: _Earlier | None) -> Column:
    texts = as_texts(draft.cells)
    blanks = ALWAYS_BLANK | context.missing
    if earlier:
        blanks |= earlier.conventions.blanks
    elif labels.are_answers(texts.pick(~texts.among(blanks | {"NA"}))):
        blanks |= context.number_blanks | {"NA"}
    else:
        blanks |= context.number_blanks
    blank = texts.among(blanks)
    spelled = blank & ~texts.among([""]) if blank.any() else blank
    notes = _blank_note(quote_all(sorted(set(texts.pick(spelled)))), texts.counts[spelled].sum())
    conventions = Conventions(blanks=blanks - ALWAYS_BLANK)
    if (
        earlier.kind == "text"
        if earlier
        else labels.is_free_text(texts.pick(~blank), texts.counts[~blank].sum())
    ):
        return Column("text", labels.free_text(texts, blank), notes, conventions)
    values, merges = labels.merge_labels(texts, blank, earlier.labels if earlier else ())
    return Column("category", values, notes + merges, conventions)


def _without_sentinels(
    columns: dict[str, Column], earlier: dict[str, _Earlier]
) -> dict[str, Column]:
    values: dict[str, Floats] = {
        name: np.asarray(column.values)
        for name, column in columns.items()
        if column.kind == "number"
    }
    in_use = {
        code for name in values.keys() - earlier.keys() for code in find_sentinels(values[name])
    }
    for name, column_values in values.items():
        if name in earlier:
            codes = earlier[name].conventions.sentinels
        else:
            codes = find_sentinels(column_values, in_use) if in_use else ()
        if codes:
            column, gone = columns[name], np.isin(column_values, codes)
            what = f"{' and '.join(map(number_text, codes))}, far below all other values,"
            columns[name] = replace(
                column,
                values=np.where(gone, np.nan, column_values),
                notes=column.notes + _blank_note(what, int(gone.sum())),
                conventions=replace(column.conventions, sentinels=codes),
            )
    return columns
