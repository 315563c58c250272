"""Columns that name a row rather than describe it."""

import numpy as np
import pandas as pd

from reporter.data import names
from reporter.records import ColumnKind

FREE_TEXT = "text that is mostly distinct"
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
        return FREE_TEXT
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
            return "a row counter"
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


def holds_words(values: "pd.Series[str]") -> bool:
    """Sentences, as opposed to names and codes."""
    texts = values.cat.categories[:200]
    return bool(np.mean([len(text.split()) for text in texts]) >= 3.5)
