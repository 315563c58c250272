"""A column of dates: the order of day and month, the century, and the days that stand for none."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from reporter.data import names
from reporter.data.arrays import Mask, Moments
from reporter.data.cells import Texts
from reporter.data.privacy import Note
from reporter.data.schema import ColumnSchema, Conventions
from reporter.data.values.blanks import stand_in_days
from reporter.data.values.context import AS_WRITTEN, Column, Context, stray_note
from reporter.data.values.dates import is_iso, is_serial
from reporter.data.values.infer_kinds import Inferred
from reporter.errors import InputError
from reporter.wording import count, listing, quote

_DOTTED = re.compile(r"\d\d?\. ?\d\d?\.")
_WHOLE_YEAR = re.compile(r"\d{4}")
_REMEDY = "Pass --dayfirst or --monthfirst."
_FEWEST_SWAPPED = 4
_DECADE = np.timedelta64(10 * 365, "D")


def date_column(
    name: str, inferred: Inferred, context: Context, earlier: ColumnSchema | None
) -> Column:
    vouched = name in context.vouched
    if isinstance(texts := inferred.cells, Texts):
        column, codes = _by_spelling(name, inferred, texts, context, earlier), texts.codes
        if not vouched:
            column = _in_its_century(name, _unswapped(column, inferred, texts), texts, earlier)
    else:
        codes, distinct = pd.factorize(texts, use_na_sentinel=False)
        column = Column("date", distinct)
    moments = np.asarray(column.values)
    column = replace(column, values=moments[codes])
    if inferred.day_numbers:
        note = Note("The numbers were read as a spreadsheet's dates, so 45292 is 2024-01-01.")
        column = replace(column, notes=[*column.notes, note.choice(len(codes), AS_WRITTEN)])
    if vouched:
        return column
    known = np.array(earlier.conventions.sentinels if earlier else (), dtype=np.int64)
    stand_ins = np.union1d(stand_in_days(moments), known.astype("datetime64[D]"))
    gone = np.isin(moments.astype("datetime64[D]"), stand_ins)[codes]
    what = f"{listing([str(day) for day in stand_ins], 3)}, a stand-in for no date,"
    sentinels = tuple(stand_ins.astype(np.int64).tolist())
    return column.blanking(gone, what, AS_WRITTEN).following(sentinels=sentinels)


def _by_spelling(
    name: str, inferred: Inferred, texts: Texts, context: Context, earlier: ColumnSchema | None
) -> Column:
    dayfirst = _dayfirst(inferred, texts, context, earlier)
    values, notes, ambiguous = inferred.values, stray_note(inferred), False
    if inferred.monthfirst_values is not None:
        ambiguous = dayfirst is None
        values = inferred.monthfirst_values if dayfirst is False else values
        notes.append(Note(_order_note(dayfirst, inferred.mixes_orders)))
    if inferred.year_first:
        notes.append(Note("Dates are read with the year first."))
    if ambiguous and earlier:
        raise InputError(f"column {quote(name)} could have the day or the month first. {_REMEDY}")
    conventions = Conventions(
        dayfirst=dayfirst, blanks=frozenset(inferred.strays), year_first=inferred.year_first
    )
    return Column("date", values, notes, conventions, ambiguous)


def _unswapped(column: Column, inferred: Inferred, texts: Texts) -> Column:
    """A spreadsheet set to the other order converts the dates that it can, and leaves the rest."""
    if inferred.dayfirst is None:
        return column
    moments = pd.DatetimeIndex(column.values)
    converted = np.array([is_iso(text) or is_serial(text) for text in texts.trimmed], dtype=bool)
    either_way, known = np.asarray(moments.day <= 12), np.asarray(moments.notna())
    if converted.sum() < _FEWEST_SWAPPED or (converted != either_way)[known].any():
        return column
    values = np.array(column.values)
    for place in np.flatnonzero(converted & known).tolist():
        values[place] = moments[place].replace(month=moments[place].day, day=moments[place].month)
    rows = int(texts.counts[known & (values != np.asarray(column.values))].sum())
    note = Note(
        f"A spreadsheet seems to have swapped the day and the month in {count(rows, 'row')}, so "
        "they were swapped back."
    )
    return replace(column, values=values, notes=[*column.notes, note.choice(rows, AS_WRITTEN)])


def _in_its_century(
    name: str, column: Column, texts: Texts, earlier: ColumnSchema | None
) -> Column:
    """A two-digit year is in the past if it is a birth's, or would lie decades ahead on its own."""
    values, today = np.array(column.values), np.datetime64("today", "us")
    if not (ahead := _two_digit_years(texts, values > today)).any():
        return column.following(past_years=names.like_birth(name))
    joins_1969 = (
        values[ahead].max() > np.datetime64("2059") and (values < np.datetime64("1980")).any()
    )
    past = names.like_birth(name) or joins_1969 or values[ahead].min() > today + _DECADE
    if not (earlier.conventions.past_years if earlier else past):
        return column
    values[ahead] = _century_earlier(values[ahead])
    rows = int(texts.counts[ahead].sum())
    note = Note(f"Two-digit years that would lie ahead were read as 19xx ({count(rows, 'row')}).")
    note = note if names.like_birth(name) else note.choice(rows, AS_WRITTEN)
    return replace(column, values=values, notes=[*column.notes, note]).following(past_years=True)


def _two_digit_years(texts: Texts, among: Mask) -> Mask:
    found = among.copy()
    found[among] = [not _WHOLE_YEAR.search(text) for text in texts.pick(among)]
    return found


def _century_earlier(moments: Moments) -> Moments:
    return (pd.DatetimeIndex(moments) - pd.DateOffset(years=100)).to_numpy()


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
