"""A column of numbers: its decimal mark, and the values that stand for blanks."""

from dataclasses import replace

import numpy as np

from reporter.data.cells import Grid, Texts, number_text
from reporter.data.privacy import Note, is_nobodys
from reporter.data.schema import ColumnSchema, Conventions
from reporter.data.values.blanks import find_sentinels
from reporter.data.values.context import Column, Context, blank_note, stray_note
from reporter.data.values.infer_kinds import Inferred
from reporter.data.values.numbers import named_mark, parse_number, parse_numbers, reads_either_way
from reporter.errors import InputError
from reporter.wording import quote


def number_column(
    name: str, inferred: Inferred, context: Context, earlier: ColumnSchema | None
) -> Column:
    usual = earlier.conventions.decimal if earlier else None
    mark = inferred.decimal or named_mark(context.options.decimal) or context.decimal or usual
    notes = stray_note(inferred)
    if isinstance(texts := inferred.cells, Texts):
        values, read = inferred.values.copy(), ~np.isnan(inferred.values)
        written = texts.pick(read)
        mark = mark or _customary_mark(name, texts, written, context.grid)
        if mark == "," and inferred.decimal is None:
            values[read] = parse_numbers(written, mark)
        if any(text.endswith("%") for text in written):
            notes.append(Note("Percentages are read as written, so 45% is 45."))
        values = values[texts.codes]
    else:
        values = texts
    column = Column("number", values, notes, Conventions(mark, blanks=frozenset(inferred.strays)))
    declared = parse_numbers(list(context.missing), mark or ".").tolist()
    column = _without(column, (np.inf, -np.inf), "Infinities")
    return _without(column, tuple(declared), "Values given to --missing")


def without_sentinels(
    columns: dict[str, Column], earlier: dict[str, ColumnSchema]
) -> dict[str, Column]:
    """A sentinel that is plain in one column needs less evidence in the others."""
    numbers = {name: column for name, column in columns.items() if column.kind == "number"}
    fresh = {name: np.asarray(numbers[name].values) for name in numbers.keys() - earlier.keys()}
    in_use = {code for values in fresh.values() for code in find_sentinels(values)}
    for name, column in numbers.items():
        if name in earlier:
            codes = earlier[name].conventions.sentinels
        else:
            codes = find_sentinels(fresh[name], in_use) if in_use else ()
        what = f"{name_sentinels(codes)}, far below all other values,"
        conventions = replace(column.conventions, sentinels=codes)
        numbers[name] = replace(_without(column, codes, what), conventions=conventions)
    return columns | numbers


def name_sentinels(codes: tuple[float, ...]) -> str:
    named = all(map(is_nobodys, codes))
    return " and ".join(map(number_text, codes)) if named else "A negative number"


def _without(column: Column, unwanted: tuple[float, ...], what: str) -> Column:
    values = np.asarray(column.values)
    if not unwanted or not (gone := np.isin(values, unwanted)).any():
        return column
    notes = column.notes + blank_note(what, int(gone.sum()))
    return replace(column, values=np.where(gone, np.nan, values), notes=notes)


def _customary_mark(name: str, texts: Texts, written: list[str], grid: Grid) -> str | None:
    """The decimal mark that goes with the delimiter, for values like 1.234 and nothing else."""
    example = next(filter(reads_either_way, written), None)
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
        f"--decimal {word} to read it as {number_text(parse_number(example, mark))}"
        for word, mark in (("point", "."), ("comma", ","))
    )
    raise InputError(
        f"the number in column {quote(name)}, {grid.locate(row)}, is ambiguous: its mark may "
        "separate decimals or thousands. Say which with --decimal.",
        f"It is {quote(example)}: pass {readings}.",
    )
