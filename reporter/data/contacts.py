"""Values by which somebody could be reached, or impersonated."""

import re

import numpy as np
import pandas as pd

from reporter.data import names

_SAMPLE, _LONG = 200, 9
_EMAIL = r"\S@\S+\.\w"
_INSURANCE = r"^[A-Z]{2} ?(\d\d ?){3}[A-D]$"  # a British national insurance number
# Or seven digits in a row, but not a band (5000-9999) or a span of years.
_CONTACT = re.compile(
    rf"{_EMAIL}|{_INSURANCE}|^(?!.*(000|999)\b|(19|20)\d\d\D+(19|20)\d\d$).*\d([\s\-–./()]*\d){{6}}"
)
# A telephone's or a national number's groups of digits.
_PERSONAL_NUMBER = re.compile(
    rf"{_EMAIL}|^(?=(\D*\d){{7}})([+(][\d\s\-./()]+|\d+([\s\-./]\d+){{2,}}|0\d+[\s\-/]\d+)$"
    f"|{_INSURANCE}"
)


def is_contact(text: str) -> bool:
    return bool(_CONTACT.search(text[:200]))


def is_long_number(name: str, text: str) -> bool:
    """A telephone or national number that was read as an amount."""
    return text.isdecimal() and len(text) >= _LONG and not names.like_amount(name)


def is_sensitive(name: str, cells: pd.Categorical) -> bool:
    """An identifier that is a national number, a telephone or an email address."""
    texts = cells.categories[:: 1 + len(cells.categories) // _SAMPLE].tolist()
    # Long numbers that no name explains may be any of those.
    matches = _PERSONAL_NUMBER.search if names.like_id(name) else is_contact
    share = float(np.mean([bool(matches(text)) for text in texts] or 0))
    return names.like_national_number(name) or share > 0.1
