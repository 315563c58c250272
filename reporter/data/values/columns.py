"""Every column gets its kind and values: first on its own evidence, then in the light of all."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from reporter.config.settings import DataSettings
from reporter.data.cells import Cells, Grid, Texts, as_texts, trim
from reporter.data.names import like_date
from reporter.data.schema import ColumnSchema, Conventions, Schema
from reporter.data.table import find_columns
from reporter.data.values.blanks import BLANK_AMONG_NUMBERS, stray_allowance, unexplained
from reporter.data.values.context import Column, Context
from reporter.data.values.date_columns import date_column
from reporter.data.values.infer_kinds import Inferred, as_day_numbers, infer_as, infer_kind
from reporter.data.values.label_columns import is_spoiled, label_column
from reporter.data.values.number_columns import number_column, without_sentinels
from reporter.errors import InputError
from reporter.wording import quote, quote_all

Finding = TypeVar("Finding")
_FINISH = {"number": number_column, "date": date_column, "label": label_column}


def read_columns(
    grid: Grid, names: list[str], options: DataSettings, schema: Schema | None
) -> dict[str, Column]:
    declared = frozenset(map(trim, options.missing))
    before = {name: each.conventions for name, each in schema.columns.items()} if schema else {}
    missing = {name: declared | before.get(name, Conventions()).missing for name in names}
    earlier = _earlier_columns(schema) if schema else {}
    vouched = find_columns(options.keep, names) | {n for n in before if before[n].vouched}
    clock = find_columns([options.time or ""], names)
    labelled = find_columns(options.labels, names) - clock - earlier.keys()
    labelled |= schema.unused if schema else frozenset()
    inferences = {}
    for name, cells in zip(names, grid.columns, strict=True):
        year_first = _year_first(options, earlier.get(name))
        if name in labelled:
            inferences[name] = Inferred("label", cells)
        elif name in earlier:
            inferences[name] = _infer_again(
                name, cells, missing[name], earlier[name], grid, year_first
            )
        else:
            inferred = infer_kind(cells, missing[name], year_first)
            if like_date(name) and name not in vouched:
                inferred = as_day_numbers(inferred)
            inferences[name] = _overruled(inferred, name in vouched, options)
    context = Context(
        grid,
        options,
        declared,
        labelled,
        find_columns(options.text, names),
        vouched,
        decimal=_agreed([*grid.decimal_marks, *(each.decimal for each in inferences.values())]),
        dayfirst=_agreed(inferred.dayfirst for inferred in inferences.values()),
        number_blanks=grid.number_blanks.union(*map(_number_blanks, inferences.values())),
    )
    columns = {}
    for position, (name, inferred) in enumerate(inferences.items()):
        own = replace(context, missing=missing[name])
        column = _FINISH[inferred.kind](name, inferred, own, earlier.get(name))
        column = column.following(missing=missing[name], vouched=name in vouched)
        columns[name] = replace(column, notes=grid.column_notes.get(position, []) + column.notes)
    return without_sentinels(columns, earlier, context)


def _earlier_columns(schema: Schema) -> dict[str, ColumnSchema]:
    return {
        name: column
        for name, column in schema.columns.items()
        if not (name in schema.unused or column.empty or column.ambiguous)
    }


def _year_first(options: DataSettings, earlier: ColumnSchema | None) -> bool | None:
    before = earlier.conventions if earlier else Conventions()
    unsettled = options.dayfirst is None and before.dayfirst is None
    return before.year_first or (None if unsettled else False)


def _overruled(inferred: Inferred, vouched: bool, options: DataSettings) -> Inferred:
    """The remedies that `label_column` offers for labels that look like numbers or dates."""
    overruled = options.decimal if inferred.coded_as else vouched and is_spoiled(inferred)
    return inferred.runner_up if overruled and inferred.runner_up else inferred


def _infer_again(
    name: str,
    cells: Cells,
    missing: frozenset[str],
    earlier: ColumnSchema,
    grid: Grid,
    year_first: bool | None,
) -> Inferred:
    inferred = infer_as(earlier, cells, missing | earlier.conventions.blanks, year_first)
    strays = unexplained(inferred.strays)
    if sum(strays.values()) > stray_allowance(len(cells)):
        texts = as_texts(cells)
        first = grid.locate(int(texts.among(strays)[texts.codes].argmax()))
        raise InputError(
            f"column {quote(name)} should hold {earlier.kind}s, as in the first table, but has "
            f"text, first in {first}. Correct it, or declare a blank with --missing.",
            f"It has {quote_all(list(strays), 3)}.",
        )
    return inferred


def _agreed(findings: Iterable[Finding | None]) -> Finding | None:
    found = {finding for finding in findings if finding is not None}
    return found.pop() if len(found) == 1 else None


def _number_blanks(inferred: Inferred) -> frozenset[str]:
    if inferred.kind == "label" or not isinstance(inferred.cells, Texts):
        return frozenset()
    return BLANK_AMONG_NUMBERS.intersection(inferred.cells.trimmed)
