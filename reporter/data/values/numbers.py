"""Numbers as people write them: 1,234.5, 1.234,5, $12, (3.50), 45%."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal

import numpy as np

from reporter.data.arrays import Floats

MARKS = (".", ",")
OTHER_MARK = {".": ",", ",": "."}

_SIGNS = "$¢£¤¥֏؋৳฿\u20a0-\u20c0"
_CURRENCY = (
    rf"(?:(?:US|AU|CA|NZ|HK|MX|[ACRS])?[{_SIGNS}]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK"
    r"|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|RUB|kr\.?|zł|Kč|Ft|Rs\.?|руб\.?|元|円)"
)
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?:{_CURRENCY} ?)?(?P<inner>[-+(])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?(?:[eE][-+]?[0-9]+)?)"
    rf"(?P<minus>-)? ?(?:{_CURRENCY}|(?P<percent>%))?(?P<close>\))?"
)
_ACCOUNTING_ZERO = re.compile(rf"{_CURRENCY} *-|- *{_CURRENCY}")
_TYPOGRAPHY = str.maketrans("−–’", "--'")
# What €, £ and ¥ become when a file's code page is mistaken for another.
_MISREAD_SIGNS = str.maketrans(dict.fromkeys("\x80ЂˆÛŰЫΫ─ŁЈё｣œśњĄҐ╔･", "¤"))
_INFINITY = re.compile(r"[-+]?(?:inf|infinity|∞)", re.IGNORECASE)
_EITHER_WAY = re.compile(r"[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,]*")
_ANY_CURRENCY = re.compile(_CURRENCY)
_SAME_CURRENCY = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥"}
_SLIP = 20
_LONGEST = 400


def named_mark(name: str | None) -> str | None:
    return name and {"point": ".", "comma": ","}.get(name, name)


def plain_pattern(mark: str) -> str:
    """A number with nothing but a sign, a decimal mark and an exponent."""
    return rf"[-+]?(?:[0-9]++(?:[{mark}][0-9]*+)?|[{mark}][0-9]++)(?:[eE][-+]?[0-9]++)?"


def _grouped_pattern(mark: str) -> str:
    other = OTHER_MARK[mark]
    threes = rf"[1-9][0-9]{{0,2}}([{other}' ])[0-9]{{3}}(?:\1[0-9]{{3}})*"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    return rf"(?:{threes}{lakhs})(?:[{mark}][0-9]*)?"


_PLAIN = {mark: re.compile(plain_pattern(mark)) for mark in MARKS}
_GROUPED = {mark: re.compile(_grouped_pattern(mark)) for mark in MARKS}
_UNDRESS = {mark: str.maketrans(mark, ".", OTHER_MARK[mark] + "' ") for mark in MARKS}


def parse_number(text: str, mark: str) -> float:
    """The value under one decimal mark, or NaN if the text is no number that way."""
    if _PLAIN[mark].fullmatch(text):
        return float(text.replace(",", "."))
    if len(text) > _LONGEST:
        return math.nan
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_MISREAD_SIGNS)).translate(_TYPOGRAPHY)
    if not (parts := _DRESSED.fullmatch(text)):
        if _ACCOUNTING_ZERO.fullmatch(text):
            return 0.0
        return math.inf if _INFINITY.fullmatch(text) else math.nan
    opening, sign, inner, digits, minus, percent, closing = parts.groups()
    if bool(opening or inner == "(") != bool(closing):
        return math.nan
    if not (_GROUPED[mark].fullmatch(digits) or _PLAIN[mark].fullmatch(digits)):
        return math.nan
    value = float(digits.translate(_UNDRESS[mark]))
    if percent:  # by its digits, since 7.1 / 100 is not 0.071
        value = float(Decimal(repr(value)).scaleb(-2))
    return -value if closing or "-" in (sign, inner, minus) else value


def parse_numbers(texts: Sequence[str], mark: str) -> Floats:
    """Values under `mark`. One that only the other mark can spell is read that way."""
    values = np.fromiter((parse_number(text, mark) for text in texts), float, len(texts))
    for position in np.flatnonzero(np.isnan(values)).tolist():
        values[position] = parse_number(texts[position], OTHER_MARK[mark])
    return values


def is_number(text: str) -> bool:
    return any(not math.isnan(parse_number(text, mark)) for mark in MARKS)


def reads_either_way(text: str) -> bool:
    """Whether the mark could be a decimal one or separate thousands, as in 1.234."""
    return _EITHER_WAY.fullmatch(text) is not None and is_number(text)


def shown_mark(texts: Iterable[str], enough: int = 20) -> str | None:
    """The decimal mark of most of the first values that can be read only one way."""
    votes, either_way = list[str](), 0
    for text in texts:
        if "." not in text and "," not in text:
            continue
        if _EITHER_WAY.fullmatch(text):
            either_way += 1
            continue
        fitting = [mark for mark in MARKS if not math.isnan(parse_number(text, mark))]
        votes += fitting if len(fitting) == 1 else []
        if len(votes) == enough:
            return max(MARKS, key=votes.count)
    # One slip of the hand must not divide a whole column by a thousand.
    return max(MARKS, key=votes.count) if len(votes) * _SLIP > either_way else None


def currency(text: str) -> str | None:
    found = _ANY_CURRENCY.search(text)
    return _SAME_CURRENCY.get(found[0], found[0]) if found else None
