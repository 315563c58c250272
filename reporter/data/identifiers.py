"""Columns that name a row rather than describe it."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from reporter.data import names
from reporter.records import ColumnKind

# Accents, and the vowels of Indian scripts, are part of a word, though `\w` leaves them out.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, so a character counts as a word.
UNSPACED = r"\u0e01-\u0edf\u1000-\u109f\u1780-\u17d3\u3040-\u30ff\u3400-\u9fff"
_SPACED = rf"[^\W_{UNSPACED}]"
WORD = re.compile(rf"{_SPACED}++(?:[{_MARKS}\u200c\u200d]+{_SPACED}*)*+|[{UNSPACED}][{_MARKS}]*")
_UNMARKED = dict.fromkeys(map(ord, f"{_MARKS}\u200c\u200d"))
_STREET = re.compile(
    r"(?i)^(?=.*\d).*(?:\b(?:street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|court|ct|place|blvd"
    r"|boulevard|suite|apt|box|rue|via|calle)\b|stra(?:ß|ss)e\b|\b[A-Z]{2},? \d{5}\b)"
)
ROW_COUNTER = "a row counter"
FREE_TEXT = "names or codes"
LONG_NUMBER = "long numbers of one width"
MANY_VALUES = 20
FEWEST_ROWS = 15
NEARLY_ALL = 0.9
FEWEST_DIGITS = 8
ONE_WIDTH = 0.95
# From nine digits on, a tenth of the values may have lost a leading zero on the way.
PADDED_DIGITS, ONE_PADDED_WIDTH = 9, 0.8


def whole_numbers(values: "pd.Series[float]") -> bool:
    return values.dtype == float and not np.any(values.to_numpy() % 1 > 0)


def identifies(name: str, values: "pd.Series[float]", kind: ColumnKind) -> str | None:
    """What kind of identifier the column is, if it is one."""
    if kind == "text":
        return None if holds_words(name, values.cat.categories.tolist()) else FREE_TEXT
    if kind == "date" or (kind == "number" and not whole_numbers(values)):
        return None
    known = values.dropna()
    distinct = known.nunique()
    if distinct < max(NEARLY_ALL * len(known), min(FEWEST_ROWS, len(values))):
        return None
    if kind == "number":
        in_order = known.is_monotonic_increasing or known.is_monotonic_decreasing
        span = known.max() - known.min() + 1
        # A counter keeps its order when rows are removed, and has no gaps when they are shuffled.
        if span == distinct or (in_order and span <= 5 * distinct):
            return ROW_COUNTER
    if names.like_id(name) or (kind == "number" and names.like_contact(name) and known.min() > 1e5):
        return "an identifier"
    return LONG_NUMBER if kind == "number" and are_long_codes(name, known) else None


def are_long_codes(name: str, values: "pd.Series[float]") -> bool:
    """Telephone, card and parcel numbers have one width. Amounts spread over several."""
    known = values.dropna().to_numpy()
    if not len(known) or known.min() < 0 or known.max() < 10 ** (FEWEST_DIGITS - 1):
        return False
    if names.like_amount(name) or not whole_numbers(values) or np.mean(known % 1000 == 0) > 0.5:
        return False
    widths = np.bincount(np.log10(np.maximum(known, 1)).astype(int) + 1) / len(known)
    width = int(widths.argmax())
    padded = width >= PADDED_DIGITS and width == len(widths) - 1
    return width >= FEWEST_DIGITS and widths[width] >= (ONE_PADDED_WIDTH if padded else ONE_WIDTH)


def is_word(text: str) -> bool:
    """Letters alone, with their marks."""
    return text.isalpha() or text.translate(_UNMARKED).isalpha()


def holds_words(name: str, texts: Sequence[str]) -> bool:
    """Sentences and phrases, as opposed to names, addresses and codes."""
    sample = [text[:500] for text in texts[:: 1 + len(texts) // 200]]
    words = [WORD.findall(text) for text in sample]
    plain = [word for each in words for word in each if is_word(word)]
    length = len(plain) / max(len(sample), 1)
    if names.like_name(name) or length < 2.5 or len(plain) < 0.6 * sum(map(len, words)):
        return False
    if np.mean([" " not in text.strip() and text.isascii() for text in sample]) > 0.5:
        return False  # links, paths and email addresses
    if length < 12 and np.mean([bool(_STREET.search(text)) for text in sample]) > 0.5:
        return False
    # Names have capitals. Where case says nothing, only length can tell.
    capitals = np.mean([word.istitle() for word in plain])
    one_case = capitals == 0 and (all(map(str.isupper, plain)) or len(plain[0]) == 1)
    unremarked = capitals > 0.6 or one_case or (capitals == 0 and length < 3.5)
    return bool(length >= 5.5 or not unremarked or names.like_remark(name))
