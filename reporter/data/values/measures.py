"""Numbers with a unit, durations, and readings beyond an instrument's limit: 80 kg, 0:35:00, <5."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from reporter.data.values.numbers import is_number

_DAY, _YEAR = 1440, 525_960
# Each family's units, by their size. A spelling that two share is settled by its neighbours.
_SIZES: tuple[dict[str, float], ...] = (
    {"ms": 1 / 60_000, "s sec second": 1 / 60, "min minute m": 1, "h hr hour": 60, "d day": _DAY}
    | {"w wk week": 7 * _DAY, "mo month": _YEAR / 12, "y yr year": _YEAR},
    {"mg": 1e-3, "g gram": 1, "kg": 1e3, "t": 1e6, "oz": 28.349523125, "lb": 453.59237},
    {"mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi mile": 1609.344},
    {"ml": 1e-3, "cl": 1e-2, "l": 1},
    {"b byte": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
    {"k": 1e3, "m mn million": 1e6, "b bn billion": 1e9},
)
_FAMILIES = [{u: size for units, size in f.items() for u in units.split()} for f in _SIZES]
_MINUTES, _MULTIPLES = _FAMILIES[0], _FAMILIES[-1]
_ORDINALS = ("st", "nd", "rd", "th")
_LIMIT = re.compile(r"^[<>≤≥]=? ?|(?<=\d)\+(?= |$)")
_WITH_UNIT = re.compile(r"(.*?\d) ?((?:°|[^\W\d])[^\d\s]{0,11}[23]?)")
_CLOCK = re.compile(r"(?:(\d+)(?: days?,? |\.))?(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_TIME_PART = re.compile(r"(\d+(?:\.\d+)?) ?([a-z]+),? ?")
_ISO_DURATION = re.compile(r"^p(?:t|(?=\d+d))|(?<=d)t(?=\d)")
# Eurostat's marks on a figure: "e" for estimated, "bp" for a break and provisional.
_FLAGGED = re.compile(r".*\d (?=[a-z])b?c?d?e?f?i?n?p?r?s?u?z?")
_LONGEST = 40


class Measure(NamedTuple):
    figure: str  # a number, whose decimal mark is still open
    unit: str = ""
    factor: float = 1
    at_limit: bool = False


def split_measure(text: str, *, short_clock_has_hours: bool = True) -> Measure | None:
    if len(text) > _LONGEST:
        return None
    bare = _LIMIT.sub("", text)
    if is_number(bare):
        return Measure(bare, at_limit=bare != text)
    if (parts := _WITH_UNIT.fullmatch(bare)) and is_number(parts[1]):
        unit = _unit(parts[2])
        return None if unit in _ORDINALS else Measure(parts[1], unit, at_limit=bare != text)
    minutes = _minutes(bare.lower(), short_clock_has_hours)
    return None if minutes is None else Measure("1", "min", minutes, bare != text)


def _unit(text: str) -> str:
    unit = text.casefold().removesuffix(".")
    return unit.removesuffix("s") if len(unit) > 2 else unit


def _minutes(text: str, short_clock_has_hours: bool) -> float | None:
    if clock := _CLOCK.fullmatch(text):
        days, hours, minutes, seconds = (float(part or 0) for part in clock.groups())
        total = days * _DAY + hours * 60 + minutes + seconds / 60
        return total if clock[4] or short_clock_has_hours else total / 60
    text = _ISO_DURATION.sub("", text)
    parts = [(float(figure), _unit(unit)) for figure, unit in _TIME_PART.findall(text)]
    if not parts or _TIME_PART.sub("", text) or any(unit not in _MINUTES for _, unit in parts):
        return None
    return sum(figure * _MINUTES[unit] for figure, unit in parts)


@dataclass(frozen=True)
class Measures:
    each: list[Measure | None]  # with the factor that brings it to `unit`; None where none does
    unit: str
    flagged: int = 0  # rows whose figure has a flag after it


def read_measures(
    texts: Sequence[str], rows: Sequence[int], unit: str | None, typical: float
) -> Measures:
    """In an earlier table's unit, near its typical size, or else in the commonest unit."""
    has_seconds = any(text.count(":") == 2 for text in texts)
    if unit in _MINUTES and typical and not has_seconds:
        clocks = [minutes for text in texts[:200] if (minutes := _minutes(text, True))]
        has_seconds = bool(clocks) and median(clocks) > 8 * typical * _MINUTES[unit]
    found = [split_measure(text, short_clock_has_hours=not has_seconds) for text in texts]
    units = Counter[str]()
    for measure, times in zip(found, rows, strict=True):
        if measure:
            units[measure.unit] += times
    if flagged := _flagged_rows(texts, found, units, unit, typical):
        return Measures([m and m._replace(unit=unit or "") for m in found], unit or "", flagged)
    unit = _commonest(units) if unit is None else unit
    families = [family for family in _FAMILIES if unit in family]
    family = max(families, key=lambda family: sum(units[u] for u in family), default={unit: 1})
    sizes = {u: size / family[unit] for u, size in family.items()} if unit else _MULTIPLES
    sizes = sizes | {"": 1}
    return Measures(
        [
            m._replace(factor=m.factor * sizes[m.unit]) if m and m.unit in sizes else None
            for m in found
        ],
        unit,
    )


def _flagged_rows(
    texts: Sequence[str],
    found: list[Measure | None],
    units: Counter[str],
    unit: str | None,
    typical: float,
) -> int:
    """Zero where the letters are units. "d" and "s" are flags only among bare numbers."""
    lettered = (
        text for text, measure in zip(texts, found, strict=True) if measure and measure.unit
    )
    if not all(map(_FLAGGED.fullmatch, lettered)):
        return 0
    letters, rows = units.keys() - {""}, units.total() - units[""]
    if unit is None:
        are_flags = rows <= units[""] or (len(letters) > 1 and not letters <= _MINUTES.keys())
    elif unit:
        are_flags = letters != {unit} and not any(unit in family for family in _FAMILIES)
    else:
        are_flags = not letters <= _MULTIPLES.keys() or typical < _MULTIPLES["million"]
    return rows if are_flags else 0


def _commonest(units: Counter[str]) -> str:
    """No unit where they are multiples, as in 1.2k, or where a few unknown words trail numbers."""
    named = [unit for unit, _ in units.most_common() if unit]
    if not named or (set(named) <= _MULTIPLES.keys() and (named[1:] or named == ["k"])):
        return ""
    known = any(named[0] in family for family in _FAMILIES)
    return named[0] if known or units[named[0]] * 2 > units.total() else ""
