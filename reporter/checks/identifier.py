"""Columns that name a row rather than describe it."""

import re

import numpy as np
import pandas as pd

from reporter.checks.check import PASSED, Answer, Check, found
from reporter.data.dataset import Dataset
from reporter.records import ColumnKind, Finding
from reporter.wording import listing, quote

_ID_WORDS = {"id", "uuid", "guid", "key", "identifier", "index", "ref", "serial", "unnamed", "mrn"}
_ID_ENDINGS = {"no", "nr", "num", "number", "code", "#"}
_PEOPLE = "user|customer|cust|client|patient|account|member|person|employee|student|subject"
_ID_COMPOUND = re.compile(f"({_PEOPLE}|order|row|store)id")
_PERSONAL = re.compile(f"{_PEOPLE}|.*name|e?mail|phone|address|ssn|iban")
FEWEST_ROWS = 15
NEARLY_ALL = 0.9
# With fewer rows for each value, naming a value comes close to naming a row.
FEWEST_ROWS_PER_VALUE = 5
MANY_VALUES = 20


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()) or [""]


def named_like_id(name: str) -> bool:
    words = words_of(name)
    # "Index" ends the names of many measures, such as body mass index.
    clear = _ID_WORDS if len(words) == 1 else _ID_WORDS - {"index"}
    return bool(clear & set(words) or words[-1] in _ID_ENDINGS or _ID_COMPOUND.fullmatch(words[-1]))


def whole_numbers(values: "pd.Series[float]") -> bool:
    return values.dtype == float and not np.any(values.to_numpy() % 1 > 0)


def identifies(name: str, values: "pd.Series[float]", kind: ColumnKind) -> str | None:
    """What kind of identifier the column is, if it is one."""
    if kind == "text":
        return "text that is mostly distinct"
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
    return "an identifier" if named_like_id(name) else None


def is_discreet(name: str, values: "pd.Series[float]", kind: ColumnKind) -> bool:
    """Whether a forwarded report should keep the column's values to itself."""
    if kind in ("text", "date"):
        return kind == "text"
    if kind == "number":
        named = named_like_id(name) and whole_numbers(values) and values.nunique() >= MANY_VALUES
        return named or identifies(name, values, kind) is not None
    distinct = values.nunique()
    named = named_like_id(name) or any(map(_PERSONAL.fullmatch, words_of(name)))
    sparse = values.count() < FEWEST_ROWS_PER_VALUE * distinct
    return distinct >= MANY_VALUES and (named or sparse)


def _ask(dataset: Dataset) -> Answer:
    reasons = {
        name: reason
        for name in dataset.doubtable
        if (reason := identifies(name, dataset.frame[name], dataset.kinds[name]))
        and name != dataset.time
    }
    if not reasons:
        return PASSED
    several = len(reasons) > 1
    finding = Finding(
        code="identifier",
        severity="info",
        columns=list(reasons),
        title="Identifiers were left out." if several else "An identifier was left out.",
        text=f"{listing([f'{quote(name)} ({why})' for name, why in reasons.items()], 4)} "
        f"{'name' if several else 'names'} rows rather than describing them. "
        "To use such a column, add --keep.",
    )
    return found(finding, leave_out=True)


CHECK = Check("identifier", "Is a column an identifier or free text?", _ask)
