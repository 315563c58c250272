"""Dates as people write them. Each is respelled as ISO 8601, which pandas then parses."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Moments

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_NAME = r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
# Where the groups are `first` and `second`, either may be the day.
_SPELLINGS = [
    re.compile(_WEEKDAY + pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?|[a-z]{3})\2(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)([-/])(?P<second>\d\d?)\2{_YEAR}",
        r"(?P<first>\d\d?)\. ?(?P<second>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<first>\d\d)\.(?P<second>\d\d)\.(?P<year>\d\d)",
        rf"{_DAY}[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
        rf"{_NAME}[-/ ](?P<year>\d{{4}})",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
        r"(?P<month>\d\d)/(?P<year>(?:19|20)\d\d)",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月(?P<day>\d\d?)日",
    )
]
_TIME = re.compile(
    r"(?:,? +|[T:])(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)?\s?([AP]M)?"
    r" ?(?:Z|UTC|GMT)?([-+]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[-+]\d\d:\d\d)?)?")
_LONGEST = 60
_FIRST_YEAR_OF_LAST_CENTURY = 69  # as in POSIX strptime


@lru_cache(maxsize=2**16)
def _iso_day(text: str, dayfirst: bool) -> str | None:
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if match is None:
        return None
    parts = match.groupdict()
    if "first" in parts:
        day, month = match.group("first", "second")[:: 1 if dayfirst else -1]
    else:
        day, month = parts.get("day", "1"), parts["month"]
    month_number = int(month) if month.isdecimal() else _MONTHS.get(month.lower())
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= _FIRST_YEAR_OF_LAST_CENTURY else 2000
    return f"{year:04}-{month_number:02}-{int(day):02}" if month_number and year else None


def _iso(text: str, dayfirst: bool) -> str | None:
    if _ISO.fullmatch(text):
        return text
    if len(text) > _LONGEST:
        return None
    if not (time := _TIME.search(text)):
        return _iso_day(text, dayfirst)
    day = _iso_day(text[: time.start()], dayfirst)
    hour, minute, seconds, half, offset = time.groups("")
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
    # Digits past microseconds would make pandas narrow the range of years.
    return day and f"{day}T{hours:02}:{minute}{seconds[:10].replace(',', '.')}{offset}"


def looks_like_date(text: str) -> bool:
    return _iso(text, dayfirst=True) is not None


def is_iso(text: str) -> bool:
    return _ISO.fullmatch(text) is not None


def parse_dates(texts: Sequence[str], dayfirst: bool) -> Moments:
    """NaT for what is no date. A time with an offset is moved to UTC."""
    respelled = np.array([_iso(text, dayfirst) for text in texts], dtype=object)
    parsed = pd.to_datetime(respelled, format="ISO8601", errors="coerce", utc=True, cache=False)
    return within_calendar(parsed.tz_localize(None).to_numpy("datetime64[us]"))


def within_calendar(moments: Moments) -> Moments:
    """Blanks what Python's own dates cannot hold."""
    inside = (moments >= np.datetime64("0001-01-01")) & (moments < np.datetime64("10000-01-01"))
    return np.where(inside, moments, np.datetime64("NaT", "us"))


def compact_dates(values: Floats) -> Moments | None:
    """Numbers such as 20250131 as dates, if every one of them is one."""
    if not 1900_01_01 <= np.fmin.reduce(values) <= np.fmax.reduce(values) <= 2099_12_31:
        return None
    distinct, codes = np.unique(values, return_inverse=True)
    spelled = [f"{value:.10g}" for value in distinct]
    moments = parse_dates([f"{text[:4]}-{text[4:6]}-{text[6:]}" for text in spelled], True)
    return moments[codes] if (np.isnat(moments) == np.isnan(distinct)).all() else None
