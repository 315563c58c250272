"""A column of dates, and whether its days or its months come first."""

import re

from reporter.data.cells import Texts
from reporter.data.privacy import Note
from reporter.data.schema import ColumnSchema, Conventions
from reporter.data.values.context import Column, Context, stray_note
from reporter.data.values.infer_kinds import Inferred
from reporter.errors import InputError
from reporter.wording import quote

_DOTTED = re.compile(r"\d\d?\. ?\d\d?\.")
_REMEDY = "Pass --dayfirst or --monthfirst."


def date_column(
    name: str, inferred: Inferred, context: Context, earlier: ColumnSchema | None
) -> Column:
    if not isinstance(texts := inferred.cells, Texts):
        return Column("date", texts)
    dayfirst = _dayfirst(inferred, texts, context, earlier)
    values, notes, ambiguous = inferred.values, stray_note(inferred), False
    if inferred.monthfirst_values is not None:
        ambiguous = dayfirst is None
        values = inferred.monthfirst_values if dayfirst is False else values
        notes.append(Note(_order_note(dayfirst, inferred.mixes_orders)))
    if ambiguous and earlier:
        raise InputError(f"column {quote(name)} could have the day or the month first. {_REMEDY}")
    conventions = Conventions(dayfirst=dayfirst, blanks=frozenset(inferred.strays))
    return Column("date", values[texts.codes], notes, conventions, ambiguous)


def _dayfirst(
    inferred: Inferred, texts: Texts, context: Context, earlier: ColumnSchema | None
) -> bool | None:
    evidence = [inferred.dayfirst, context.options.dayfirst]
    if not inferred.mixes_orders:
        evidence += [earlier.conventions.dayfirst if earlier else None, context.dayfirst]
        if inferred.monthfirst_values is not None and any(map(_DOTTED.match, texts.trimmed)):
            evidence.append(True)  # By custom, dates written with dots have the day first.
    return next((order for order in evidence if order is not None), None)


def _order_note(dayfirst: bool | None, mixed: bool) -> str:
    if dayfirst is not None:
        exception = ", except where that is impossible" if mixed else ""
        return f"Dates are read with the {'day' if dayfirst else 'month'} first{exception}."
    if mixed:
        return f"Some dates have the day first and some the month. {_REMEDY}"
    return f"The dates could have the day or the month first. {_REMEDY}"
