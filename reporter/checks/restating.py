"""Whether a text says what the outcome was."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from reporter.data.identifiers import WORD
from reporter.data.target import Target
from reporter.data.values.numbers import parse_number

MOST_ROWS = 3000
FEWEST_ROWS = 15
NEARLY_ALL, NEXT_TO_NONE = 0.95, 0.01
_FIGURE = re.compile(r"-?\d[\d,]*(?:\.\d+)?")


def restates(column: pd.Series, target: Target) -> bool:
    """It quotes the number; or every class, or all but one, has a word that marks it alone."""
    rows = np.flatnonzero(column.notna())
    rows = rows[:: 1 + len(rows) // MOST_ROWS]
    texts, truth = [text[:2000].casefold() for text in column.iloc[rows]], target.values[rows]
    if len(rows) < FEWEST_ROWS or not np.ptp(truth):
        return False
    if not target.classes:
        figures = [{abs(parse_number(f, ".")) for f in _FIGURE.findall(text)} for text in texts]
        quoted, by_chance = (
            np.mean([abs(value) in own for value, own in zip(values, figures, strict=True)])
            for values in (truth, np.roll(truth, len(truth) // 2))
        )
        return bool(quoted >= NEARLY_ALL and by_chance < 0.5)
    words = [set(WORD.findall(text)) for text in texts]
    overall = Counter(word for own in words for word in own)
    sizes, unmarked = np.bincount(truth), 0
    judged = np.flatnonzero(sizes >= FEWEST_ROWS)
    for label in judged:
        within = Counter(word for row in np.flatnonzero(truth == label) for word in words[row])
        unmarked += not any(
            times >= NEARLY_ALL * sizes[label]
            and overall[word] - times <= NEXT_TO_NONE * (len(rows) - sizes[label])
            for word, times in within.items()
        )
    return len(judged) > 1 and unmarked <= 1
