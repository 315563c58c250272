"""Every column gets its kind and values: first on its own evidence, then in the light of all."""

from collections.abc import Iterable
from typing import TypeVar

from reporter.config.settings import DataSettings
from reporter.data.cells import Cells, Grid, Texts, as_texts, trim
from reporter.data.schema import ColumnSchema, Conventions, Schema
from reporter.data.table import name_key
from reporter.data.values import labels
from reporter.data.values.blanks import ALWAYS_BLANK, BLANK_AMONG_NUMBERS, stray_allowance
from reporter.data.values.context import Column, Context, blank_note
from reporter.data.values.date_columns import date_column
from reporter.data.values.infer_kinds import Inferred, infer_as, infer_kind
from reporter.data.values.number_columns import number_column, without_sentinels
from reporter.errors import InputError
from reporter.wording import quote, quote_all

Finding = TypeVar("Finding")


def read_columns(
    grid: Grid, names: list[str], options: DataSettings, schema: Schema | None
) -> dict[str, Column]:
    missing = frozenset(map(trim, options.missing))
    earlier = _earlier_columns(schema, options) if schema else {}
    inferences = {
        name: _infer(name, cells, missing, earlier.get(name), grid)
        for name, cells in zip(names, grid.columns, strict=True)
    }
    context = Context(
        grid,
        options,
        missing,
        decimal=_agreed(
            [*grid.decimal_marks, *(inferred.decimal for inferred in inferences.values())]
        ),
        dayfirst=_agreed(inferred.dayfirst for inferred in inferences.values()),
        number_blanks=grid.number_blanks.union(*map(_number_blanks, inferences.values())),
    )
    finish = {"number": number_column, "date": date_column, "label": _label_column}
    columns = {
        name: finish[inferred.kind](name, inferred, context, earlier.get(name))
        for name, inferred in inferences.items()
    }
    vouched = set(map(name_key, options.keep))
    doubtable = {name: column for name, column in columns.items() if name_key(name) not in vouched}
    return columns | without_sentinels(doubtable, earlier)


def _earlier_columns(schema: Schema, options: DataSettings) -> dict[str, ColumnSchema]:
    """Leaves out those that no model sees, which may hold anything in a table of new rows."""
    unused = set(map(name_key, [options.target or "", *options.ignore]))
    return {
        name: column
        for name, column in schema.columns.items()
        if name_key(name) not in unused and not (column.empty or column.ambiguous)
    }


def _infer(
    name: str, cells: Cells, missing: frozenset[str], earlier: ColumnSchema | None, grid: Grid
) -> Inferred:
    if earlier is None:
        return infer_kind(cells, missing)
    inferred = infer_as(earlier.kind, cells, missing | earlier.conventions.blanks)
    if sum(inferred.strays.values()) > stray_allowance(len(cells)):
        texts = as_texts(cells)
        first = grid.locate(int(texts.among(inferred.strays)[texts.codes].argmax()))
        raise InputError(
            f"column {quote(name)} should hold {earlier.kind}s, as in the first table, but has "
            f"text, first in {first}. Correct it, or declare a blank with --missing.",
            f"It has {quote_all(list(inferred.strays), 3)}.",
        )
    return inferred


def _agreed(findings: Iterable[Finding | None]) -> Finding | None:
    found = {finding for finding in findings if finding is not None}
    return found.pop() if len(found) == 1 else None


def _number_blanks(inferred: Inferred) -> frozenset[str]:
    if inferred.kind == "label" or not isinstance(inferred.cells, Texts):
        return frozenset()
    return BLANK_AMONG_NUMBERS.intersection(inferred.cells.trimmed)


def _label_column(
    name: str, inferred: Inferred, context: Context, earlier: ColumnSchema | None
) -> Column:
    texts = as_texts(inferred.cells)
    blanks = _label_blanks(texts, context, earlier)
    blank = texts.among(blanks)
    spelled = blank & ~texts.among([""]) if blank.any() else blank
    notes = blank_note(quote_all(sorted(set(texts.pick(spelled)))), texts.counts[spelled].sum())
    conventions = Conventions(blanks=blanks - ALWAYS_BLANK)
    if earlier:
        is_text = earlier.kind == "text"
    else:
        is_text = labels.is_free_text(texts.pick(~blank), texts.counts[~blank].sum())
    if is_text:
        return Column("text", labels.free_text(texts, blank), notes, conventions)
    values, merges = labels.merge_labels(texts, blank, earlier.levels if earlier else ())
    return Column("category", values, notes + merges, conventions)


def _label_blanks(texts: Texts, context: Context, earlier: ColumnSchema | None) -> frozenset[str]:
    blanks = ALWAYS_BLANK | context.missing
    if earlier:
        return blanks | earlier.conventions.blanks
    if labels.are_answers(texts.pick(~texts.among(blanks | {"NA"}))):
        blanks |= {"NA"}
    return blanks | context.number_blanks
