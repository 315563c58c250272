"""A column as a few labelled parts, in their natural order where they have one."""

import calendar
import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from reporter import wording
from reporter.data import names
from reporter.data.arrays import Mask
from reporter.data.privacy import Privacy, rounded
from reporter.data.table import as_labels

BLANK = "(blank)"
MOST_CODES = 100  # that are compared one by one
_SCALES = (
    "none|never|very low|tiny|xs|low|small|s|mild|poor|bad|rarely|fair|medium|mid|middle|m|moderate"
    "|average|sometimes|good|high|large|l|severe|often|very good|very high|xl|excellent|always",
    "strongly disagree|disagree|neutral|neither agree nor disagree|agree|strongly agree",
    "very dissatisfied|dissatisfied|neutral|satisfied|very satisfied",
    *("|".join(each).casefold() for each in (calendar.day_name, calendar.day_abbr)),
    *("|".join(each[1:]).casefold() for each in (calendar.month_name, calendar.month_abbr)),
)
_FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")
_BELOW = re.compile(r"(?i)<|≤|less|under|below|up to")
_ABOVE = re.compile(r"(?i)>|≥|more|greater|over|above")

Parts = dict[str, Mask]


def evident_order(labels: Sequence[str]) -> list[str] | None:
    """For "Under 25, 25 to 45, Over 45", "low, high", weekdays and the like."""
    for scale in (each.split("|") for each in _SCALES):
        if all(label.casefold() in scale for label in labels):
            return sorted(labels, key=lambda label: scale.index(label.casefold()))
    keys = {}
    for label in labels:
        if not (figures := _FIGURE.findall(label)):
            return None
        side = bool(_ABOVE.search(label)) - bool(_BELOW.search(label))
        keys[label] = float(figures[0].replace(",", "")), side, label
    return sorted(labels, key=keys.__getitem__)


def is_ordered(values: pd.Series, most: int) -> bool:
    """Whether it has so many dates or amounts that only bands make sense."""
    return values.dtype != "category" and values.nunique() > most and not is_coded(values)


def is_coded(values: pd.Series) -> bool:
    """Whether its numbers are names, as a store's is."""
    named = values.dtype == float and names.like_code(str(values.name))
    return named and not (values % 1 > 0).any()


def spelling(values: pd.Series) -> Callable[[float], str]:
    """One for a whole column: years and codes have no thousands separator."""
    years = names.holds_years(str(values.name), values.min(), values.max())
    return partial(wording.exactly, separated=not (years or is_coded(values)))


def parts_of(values: pd.Series, privacy: Privacy, most: int, order: Sequence[str] = ()) -> Parts:
    """The commonest values and a pool of the rest; or else bands, or periods."""
    name, blank = str(values.name), values.isna().to_numpy()
    if is_ordered(values, most) and name not in privacy.hidden:
        parts = _periods(values, most) if values.dtype.kind == "M" else bands(values, privacy, 5)
        return parts | ({BLANK: blank} if blank.any() else {})
    labels = as_labels(values)
    rows = labels.value_counts()
    rows = rows[rows > 0]
    named = rows.index[privacy.shares(name, rows.index, as_labels(privacy.frame[name]))].tolist()
    if len(rows) + blank.any() > most:
        named = named[: most - 1 - blank.any()]
    if values.dtype != "category":
        order = as_labels(values.drop_duplicates().sort_values()).tolist()
    order = order if set(named) <= set(order) else evident_order(named) or named
    parts = {label: (labels == label).to_numpy() for label in order if label in named}
    if others := len(rows) - len(named):
        pooled = wording.count(others, "other" if named else "pooled value")
        parts[f"({pooled})"] = ~blank & ~labels.isin(named).to_numpy()
    return parts | ({BLANK: blank} if blank.any() else {})


def bands(values: pd.Series, privacy: Privacy, most: int) -> Parts:
    """Of about equal size. The cuts are rounded before use, so each label gives its rows."""
    numbers, shares = values.to_numpy(), np.arange(1, most) / most
    known = numbers[~np.isnan(numbers)]
    lowest = known.min()
    if 1 > np.mean(known == lowest) > 1 / most:  # a heap, as of zeros, is a band of its own
        rest = np.quantile(
            known[known > lowest], np.arange(1, most - 1) / (most - 1), method="lower"
        )
        exact = np.append(lowest, rest)
    else:
        exact = np.quantile(known, shares, method="lower")
    cuts = privacy.numbers(str(values.name), exact)
    cuts = np.unique(np.where([len(f"{cut % 1:.10g}") > 6 for cut in cuts], rounded(cuts), cuts))
    cuts = cuts[(cuts >= lowest) & (cuts < known.max())].tolist()
    exactly = spelling(values)
    whole, parts = not np.any(known % 1) and not np.any(np.array(cuts) % 1), {}
    for low, high in zip([None, *cuts], [*cuts, None], strict=True):
        if low is None:
            label = (
                "Any" if high is None else f"{'' if high == lowest else 'Up to '}{exactly(high)}"
            )
        elif high is None:
            label = f"Over {exactly(low)}"
        else:
            label = " to ".join(dict.fromkeys([exactly(low + whole), exactly(high)]))
            label = f"Over {label}" if low == lowest and not whole else label
        parts[label] = (numbers > (-np.inf if low is None else low)) & (
            numbers <= (np.inf if high is None else high)
        )
    return {label: rows for label, rows in parts.items() if rows.any()}


def _periods(values: pd.Series, most: int) -> Parts:
    """Months, quarters, years or runs of years: the shortest that give few enough."""
    for length in "MQY":
        codes, periods = pd.factorize(values.dt.to_period(length), sort=True)
        if len(periods) <= most:
            break
    runs = np.array_split(np.arange(len(periods)), min(most, len(periods)))
    labels = [" to ".join(dict.fromkeys(str(periods[end]) for end in run[[0, -1]])) for run in runs]
    return {label: np.isin(codes, run) for label, run in zip(labels, runs, strict=True)}
