"""Labels that are spelled like numbers: 02134, version 2.10, and the answers 1,3."""

import re
from collections.abc import Mapping

from reporter.data.cells import EXACT_BELOW

_PADDED = re.compile(r"0[0-9]+")
_VERSION = re.compile(r"[0-9]{1,3}(?:\.(?:0|[1-9][0-9]?))?")
_CHOICES = re.compile(r"[1-9][0-9]?(?:, ?[1-9][0-9]?)*")
_MOST_SPELLINGS = 300
_RECURS = 3


def loses_digits(text: str) -> bool:
    """Whether digits would be lost in a float: leading zeros, or too many of them."""
    if len(text) < len(str(EXACT_BELOW)):
        return text.startswith("0") and _PADDED.fullmatch(text) is not None
    digits = text.lstrip("+-")
    return digits.isdecimal() and (digits.startswith("0") or float(digits) >= EXACT_BELOW)


def coded_as(rows: Mapping[str, int]) -> str | None:
    """What the spellings are, if their marks are not decimal ones."""
    if len(rows) > _MOST_SPELLINGS:
        return None
    if all(map(_CHOICES.fullmatch, rows)) and _are_choices(rows):
        return "lists of choices"
    twins = [text for text in rows if "." in text and text[0] != "0" and text[-1] != "0"]
    twins = [text for text in twins if min(rows[text], rows.get(f"{text}0", 0)) >= _RECURS]
    return "versions" if twins and all(map(_VERSION.fullmatch, rows)) else None


def _are_choices(rows: Mapping[str, int]) -> bool:
    """Choices rise within a cell, and those after a comma also come first. Decimals do neither."""
    lists = [[int(part) for part in text.split(",")] for text in rows]
    if any(len(choices) > 2 for choices in lists):
        return True
    later = {choices[1] for choices in lists if choices[1:]}
    rising = all(choices == sorted(set(choices)) for choices in lists)
    return rising and len(later) > 1 and later <= {choices[0] for choices in lists}
