"""Dates as people write them. Each is respelled as ISO 8601, which pandas then parses."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Moments

_MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari jänner",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mars marzo março maart mrz mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: number
    for number, spellings in enumerate(_MONTH_NAMES, 1)
    for name in spellings.split()
    for length in (3, 4, 5, None)
}
# Hours from UTC. A time in any other named zone is taken as written.
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_NAME = r"(?P<month>[^\W\d_]{3,10})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_RECENT = r"(?P<year>(?:18|19|20)\d\d)"
_GAP = r"(?: de | of |,?[-/ ]?)"
# Where the groups are `first` and `second`, either may be the day.
_SPELLINGS = [
    re.compile(_WEEKDAY + pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})([-/.] ?| )(?P<month>\d\d?|[a-z]{3})\2(?P<day>\d\d?)\.?",
        rf"(?P<first>\d\d?)([-/])(?P<second>\d\d?)\2{_YEAR}",
        r"(?P<first>\d\d?)\. ?(?P<second>\d\d?)\. ?(?P<year>\d{4})\.?",
        r"(?P<first>\d\d)\.(?P<second>\d\d)\.(?P<year>\d\d)",
        rf"{_DAY}{_GAP}{_NAME}{_GAP}{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
        rf"{_NAME},?[-/ ](?P<year>\d{{4}})",
        rf"{_NAME}(?:-| ?')(?P<year>\d\d)",
        rf"{_RECENT}[-/ ]{_NAME}",
        rf"{_RECENT}(?:[-/]|-? ?M)(?P<month>\d\d)",
        rf"(?P<month>\d\d)/{_RECENT}",
        rf"{_RECENT}[-/ ]?Q(?P<quarter>[1-4])",
        rf"Q(?P<quarter>[1-4])[-/ ]?{_RECENT}",
        rf"{_RECENT}[- ]?W(?P<week>[0-4]\d|5[0-3])",
        r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월](?: ?(?P<day>\d\d?)[日일])?",
    )
]
_TIME = re.compile(
    r"(?:,? (?:at |- )?|[T:_])(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)?(?i: ?([AP])\.?M\.?)?"
    r"(?: ?(Z|Uhr|[A-Z]{2,4}))?(?: ?([-+]\d\d?)(?::?(\d\d))?)?(?: \(.*\))?"
)
_ISO = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[-+]\d\d:\d\d)?)?|\d{8}T\d{6}Z?"
)
_ENDS_IN_TWO_DIGITS = re.compile(r"(?:(\d\d)[-/.]\d\d[-/.]|[A-Za-z]{3}-)(\d\d)(?: .*)?")
_SERIAL = re.compile(r"[1-7]\d{4}(?:\.\d+)?")
_SERIAL_ZERO = np.datetime64("1899-12-30", "us")
_LONGEST = 80
_FEWEST_STEPS = 3
_QUARTER = 92
_LEEWAY = 0.1  # months and years differ a little in length
_FIRST_YEAR_OF_LAST_CENTURY = 69  # as in POSIX strptime


@lru_cache(maxsize=2**16)
def _iso_day(text: str, dayfirst: bool) -> str | None:
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if match is None:
        return None
    parts = match.groupdict()
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= _FIRST_YEAR_OF_LAST_CENTURY else 2000
    if "week" in parts:
        return str(date.fromisocalendar(year, 1, 1) + timedelta(weeks=int(parts["week"]) - 1))
    if "quarter" in parts:
        return f"{year}-{int(parts['quarter']) * 3 - 2:02}-01"
    if "first" in parts:
        day, month = match.group("first", "second")[:: 1 if dayfirst else -1]
    else:
        day, month = parts.get("day") or "1", parts["month"]
    month_number = int(month) if month.isdecimal() else _MONTHS.get(month.lower())
    return f"{year:04}-{month_number:02}-{int(day):02}" if month_number and year else None


def _iso(text: str, dayfirst: bool) -> str | None:
    if _ISO.fullmatch(text):
        return text
    if len(text) > _LONGEST:
        return None
    text = " ".join(text.split())
    if not (time := _TIME.search(text)):
        return _iso_day(text, dayfirst)
    day = _iso_day(text[: time.start()] + text[time.end() :], dayfirst)
    hour, minute, seconds, half, zone, ahead, minutes_ahead = time.groups("")
    hours = int(hour) % 12 + 12 * (half.upper() == "P") if half else int(hour)
    offset = f"{int(ahead or _ZONES.get(zone, 0)):+03}:{minutes_ahead or '00'}"
    # Digits past microseconds would make pandas narrow the range of years.
    return day and f"{day}T{hours:02}:{minute}{seconds[:10].replace(',', '.')}{offset}"


def with_plain_years(texts: list[str], year_first: bool | None) -> tuple[list[str], bool]:
    """The dates with any leading year in full, and whether they have one.

    Where what looks like a two-digit year runs from 1 to 31, it is the day. Unless `year_first`
    is known, even steps show it too.
    """
    ends = [end for text in texts[:2000] if (end := _ENDS_IN_TWO_DIGITS.fullmatch(text))]
    if len(ends) * 2 <= len(texts[:2000]):
        return texts, False
    first, last = {end[1] for end in ends}, {int(end[2]) for end in ends}
    ends_in_days = len(last) >= 20 and 28 <= max(last) <= 31
    if None in first:  # Jan-31 has no year
        return [""] * len(texts) if ends_in_days else texts, False
    # Monthly figures are dated the 1st, the 15th or the month's end.
    if ends_in_days and len(first) <= 10 and first - {"01", "15", "28", "29", "30", "31"}:
        year_first = True
    elif year_first is None:
        year_first = _steps_evenly_by_year_first(list({end[0][:8] for end in ends}))
    return list(map(_with_century, texts)) if year_first else texts, year_first


def _with_century(text: str) -> str:
    if not ((end := _ENDS_IN_TWO_DIGITS.fullmatch(text)) and end[1]):
        return text
    return f"{19 if int(end[1]) >= _FIRST_YEAR_OF_LAST_CENTURY else 20}{text}"


def _steps_evenly_by_year_first(days: list[str]) -> bool:
    def steps(texts: list[str], dayfirst: bool) -> Floats:
        return np.diff(np.unique(parse_dates(texts, dayfirst))) / np.timedelta64(1, "D")

    def unevenness(gaps: Floats) -> float:
        return float(gaps.std() / gaps.mean()) if len(gaps) and gaps.sum() > 0 else np.inf

    own = steps(list(map(_with_century, days)), dayfirst=True)
    # Days taken for years would step evenly too, but a year at a time.
    if len(own) < _FEWEST_STEPS or not np.median(own) <= _QUARTER:
        return False
    rival = min((steps(days, dayfirst) for dayfirst in (True, False)), key=unevenness)
    # Working days are not very even, but read the wrong way they spread over decades.
    clearly = 1 if rival.sum() > 10 * own.sum() else 2
    return unevenness(own) < 1 and clearly * unevenness(own) + _LEEWAY < unevenness(rival)


def is_serial(text: str) -> bool:
    """Whether it could be a date that a spreadsheet shows as its count of days."""
    return _SERIAL.fullmatch(text) is not None


def serial_dates(texts: Sequence[str]) -> Moments:
    return from_day_numbers(np.array([float(t) if is_serial(t) else np.nan for t in texts]))


def are_day_numbers(values: Floats) -> bool:
    """Mostly from 1982 to 2050. SAS, Stata and R count from later days, so theirs are lower."""
    known = values[~np.isnan(values)]
    within = len(known) and known.min() >= 10_000 and known.max() < 80_000
    return bool(within and 30_000 <= np.median(known) <= 55_000)


def from_day_numbers(days: Floats) -> Moments:
    return np.asarray(_SERIAL_ZERO + np.rint(days * 86_400).astype("timedelta64[s]"))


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
    if not 1900_01_01 <= np.fmax.reduce(values) <= 9999_99_99:
        return None
    values = np.where(np.isin(values, (0, 9999_99_99)), np.nan, values)
    real = values[values != 9999_12_31]
    if not (len(real) and 1900_01_01 <= np.fmin.reduce(real) <= np.fmax.reduce(real) <= 2099_12_31):
        return None
    distinct, codes = np.unique(values, return_inverse=True)
    spelled = [f"{value:.10g}" for value in distinct]
    moments = parse_dates([f"{text[:4]}-{text[4:6]}-{text[6:]}" for text in spelled], True)
    return moments[codes] if (np.isnat(moments) == np.isnan(distinct)).all() else None
