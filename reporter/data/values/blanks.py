"""What stands for "no value": the usual spellings, stray words and sentinel numbers."""

import re
from collections.abc import Collection

import numpy as np

from reporter.data.arrays import Floats, Moments
from reporter.data.limits import MAX_CLASSES

_SPREADSHEET_ERRORS = "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #NV #WERT!"
_SPELLINGS = r"? N/A n/a N/a n.a. N.A. NaN nan NAN -nan NaT NULL null (null) <NA> \N (blank)"
ALWAYS_BLANK = frozenset(["", *_SPELLINGS.split(), *_SPREADSHEET_ERRORS.split()])
# Among labels these may be a region or a sign, unless the file's numbers use them as well.
BLANK_AMONG_NUMBERS = frozenset(
    ["NA", "na", "-", "--", "---", "–", "—", ".", "..", ":"]
    + [f": {flag}" for flag in (*"bcdemnuz", "bc", "bu", "cd", "du", "@C", "@N")]  # Eurostat's
)
# These are real labels beside 1, 2 and 3, but not beside measurements.
_BLANK_AMONG_MEASUREMENTS = frozenset(
    ["none", "null", "nil", "missing", "unknown", "undefined", "not available", "not applicable"]
)

FEW_VALUES = 10
_STRAY_SHARE = 0.05
_RARE_SHARE = 0.025
_FREQUENT_WORDS = 5
_SMALLEST_GAP = 9
_NINES = re.compile(r"-?9+(?:\.9+)?")
# What databases and spreadsheets write for "no date" or "never".
_STAND_INS = (
    "1753-01-01 1800-01-01 1899-12-30 1899-12-31 1900-01-01 1901-01-01 1904-01-01 1969-12-31 "
    "1970-01-01 2099-01-01 2099-12-31 2100-01-01"
)
_STAND_IN_DAYS = np.array(_STAND_INS.split(), "datetime64[D]")
_REAL_DAYS = np.array(["1000-01-02", "2199-01-01"], "datetime64[D]")
_FAR = np.timedelta64(10 * 365, "D")
_LETTERED_CODE = re.compile(r"[A-Za-z]+-?[0-9]+|[0-9]+-?[A-Z]+")


def stray_allowance(rows: int) -> int:
    """How many of a column's cells may be of the wrong kind."""
    return max(int(rows * _STRAY_SHARE), min(rows // 10, 3))


def unexplained(words: dict[str, int]) -> dict[str, int]:
    """Without those that say that a value is not known."""
    return {w: n for w, n in words.items() if w.casefold() not in _BLANK_AMONG_MEASUREMENTS}


def are_stray(words: dict[str, int], distinct: Floats, number_rows: int) -> bool:
    """Whether words, with their rows, are noise among these numbers rather than labels."""
    rows = number_rows + sum(words.values())
    if len(distinct) <= FEW_VALUES:
        # The numbers may be classes, so a word that recurs or extends them ("3+") is one too.
        return sum(words.values()) <= rows * _RARE_SHARE and all(
            times <= max(2, rows // 1000) and not re.search(r"\d", word)
            for word, times in words.items()
        )
    words = unexplained(words)
    whole = bool((distinct == np.floor(distinct)).all())
    if whole and sum(map(bool, map(_LETTERED_CODE.fullmatch, words))) > 2:
        return False
    if sum(words.values()) <= stray_allowance(rows):
        return True
    measurements = len(distinct) > (MAX_CLASSES if whole else 2 * FEW_VALUES)
    return measurements and len(words) <= _FREQUENT_WORDS and sum(words.values()) < number_rows


def are_placeholders(words: dict[str, int], distinct: int, date_rows: int) -> bool:
    """Whether words, such as "Pending", stand where a date is not known."""
    rows = sum(words.values())
    few_words = distinct > FEW_VALUES and len(words) <= _FREQUENT_WORDS
    return few_words or rows <= stray_allowance(rows + date_rows)


def stand_in_days(moments: Moments) -> Moments:
    """Days such as 9999-12-31, and 1900-01-01 where it lies far from the rest."""
    days = np.unique(moments[~np.isnat(moments)].astype("datetime64[D]"))
    unreal = (days < _REAL_DAYS[0]) | (days >= _REAL_DAYS[1])
    usual = np.isin(days, _STAND_IN_DAYS)
    if len(rest := days[~unreal & ~usual]):
        unreal |= usual & ((days < rest[0] - _FAR) | (days > rest[-1] + _FAR))
    return np.asarray(days[unreal])


def is_run_of_nines(value: float) -> bool:
    return _NINES.fullmatch(f"{value:.15g}") is not None


def find_ceiling_code(values: Floats) -> tuple[float, ...]:
    """9999 far above the rest. In most rows, it is a state of its own rather than a blank."""
    highest = float(np.fmax.reduce(values))
    if not (highest >= 999 and is_run_of_nines(highest)):
        return ()
    rest = values[values < highest]
    repeats = 2 <= np.count_nonzero(values == highest) < len(rest)
    return (highest,) if repeats and highest > 5 * np.abs(rest).max() and np.ptp(rest) else ()


def find_outcasts(values: Floats, used_elsewhere: Collection[float] = ()) -> tuple[float, ...]:
    """Negative numbers, such as -999, that repeat far below the rest of a column."""
    lowest = float(np.fmin.reduce(values))
    if not (lowest < 0 and (lowest.is_integer() or is_run_of_nines(lowest))):
        return ()
    known, rows = lowest in used_elsewhere, np.count_nonzero(values == lowest)
    if (rows < 2 and not known) or np.count_nonzero(values < lowest + _SMALLEST_GAP) > rows:
        return ()
    if not len(rest := values[values > lowest]):
        return ()
    higher = find_outcasts(rest, used_elsewhere) if rest.min() > lowest / 5 else ()
    rest = rest[~np.isin(rest, higher)]
    customary = known or (is_run_of_nines(lowest) and lowest <= -99)
    return (lowest, *higher) if _is_far_below(lowest, rest, customary) else ()


def _is_far_below(value: float, rest: Floats, customary: bool) -> bool:
    floor, lower_quartile, median, upper_quartile = np.quantile(
        rest, [0, 0.25, 0.5, 0.75], method="lower"
    ).tolist()
    gap, spread = floor - value, max(median - floor, upper_quartile - lower_quartile)
    if rest.max() == floor:
        return False
    if customary:
        return bool(floor >= 0 or gap > spread)
    distinct = np.unique(rest)
    # The second test spares a column that is mostly zero, and so has no spread between quartiles.
    return bool(len(distinct) >= 5 and gap > 2 * (spread or np.median(distinct) - floor))
