"""Every column gets its kind and values: first on its own evidence, then in the light of all."""

from collections.abc import Iterable
from typing import TypeVar

from reporter.config.settings import DataSettings
from reporter.data.cells import Cells, Grid, Texts, as_texts, trim
from reporter.data.table import Conventions, Table, name_key
from reporter.data.values import labels
from reporter.data.values.blanks import ALWAYS_BLANK, BLANK_AMONG_NUMBERS, stray_allowance
from reporter.data.values.context import Column, Context, Earlier, blank_note
from reporter.data.values.date_columns import date_column
from reporter.data.values.drafts import Draft, draft_as, draft_column
from reporter.data.values.number_columns import number_column, without_sentinels
from reporter.errors import InputError
from reporter.wording import quote, quote_all

Finding = TypeVar("Finding")


def read_columns(
    grid: Grid, names: list[str], options: DataSettings, like: Table | None
) -> dict[str, Column]:
    missing = frozenset(map(trim, options.missing))
    earlier = _earlier_columns(like, options) if like else {}
    drafts = {
        name: _draft(name, cells, missing, earlier.get(name), grid)
        for name, cells in zip(names, grid.columns, strict=True)
    }
    context = Context(
        grid,
        options,
        missing,
        decimal=_agreed([*grid.decimal_marks, *(draft.decimal for draft in drafts.values())]),
        dayfirst=_agreed(draft.dayfirst for draft in drafts.values()),
        number_blanks=grid.number_blanks.union(*map(_number_blanks, drafts.values())),
    )
    finish = {"number": number_column, "date": date_column, "label": _label_column}
    columns = {
        name: finish[draft.kind](name, draft, context, earlier.get(name))
        for name, draft in drafts.items()
    }
    vouched = set(map(name_key, options.keep))
    doubtable = {name: column for name, column in columns.items() if name_key(name) not in vouched}
    return columns | without_sentinels(doubtable, earlier)


def _earlier_columns(like: Table, options: DataSettings) -> dict[str, Earlier]:
    """Leaves out those that no model sees, which may hold anything in a table of new rows."""
    unused = set(map(name_key, [options.target or "", *options.ignore, *like.ambiguous_dates]))
    return {
        name: Earlier(
            kind,
            like.conventions[name],
            like.frame[name].cat.categories.tolist() if kind == "category" else [],
        )
        for name, kind in like.kinds.items()
        if name_key(name) not in unused and like.frame[name].count()
    }


def _draft(
    name: str, cells: Cells, missing: frozenset[str], earlier: Earlier | None, grid: Grid
) -> Draft:
    if earlier is None:
        return draft_column(cells, missing)
    draft = draft_as(earlier.kind, cells, missing | earlier.conventions.blanks)
    if sum(draft.strays.values()) > stray_allowance(len(cells)):
        texts = as_texts(cells)
        first = grid.locate(int(texts.among(draft.strays)[texts.codes].argmax()))
        raise InputError(
            f"column {quote(name)} should hold {earlier.kind}s, as in the first table, but has "
            f"text, first in {first}. Correct it, or declare a blank with --missing.",
            f"It has {quote_all(list(draft.strays), 3)}.",
        )
    return draft


def _agreed(findings: Iterable[Finding | None]) -> Finding | None:
    found = {finding for finding in findings if finding is not None}
    return found.pop() if len(found) == 1 else None


def _number_blanks(draft: Draft) -> frozenset[str]:
    if draft.kind == "label" or not isinstance(draft.cells, Texts):
        return frozenset()
    return BLANK_AMONG_NUMBERS.intersection(draft.cells.trimmed)


def _label_column(name: str, draft: Draft, context: Context, earlier: Earlier | None) -> Column:
    texts = as_texts(draft.cells)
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
    values, merges = labels.merge_labels(texts, blank, earlier.labels if earlier else ())
    return Column("category", values, notes + merges, conventions)


def _label_blanks(texts: Texts, context: Context, earlier: Earlier | None) -> frozenset[str]:
    blanks = ALWAYS_BLANK | context.missing
    if earlier:
        return blanks | earlier.conventions.blanks
    if labels.are_answers(texts.pick(~texts.among(blanks | {"NA"}))):
        blanks |= {"NA"}
    return blanks | context.number_blanks
