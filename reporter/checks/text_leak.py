"""Whether a text says what the outcome was."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from reporter.data.arrays import Numbers
from reporter.data.identifiers import WORD
from reporter.data.names import words_of
from reporter.data.target import Target
from reporter.data.values.numbers import parse_number

MOST_ROWS = 3000
FEWEST_ROWS = 15
NEARLY_ALL, MANY, NEXT_TO_NONE = 0.95, 0.25, 0.01
STEM = 5  # letters
_FIGURE = re.compile(r"-?\d[\d,]*(?:\.\d+)?")


def restates(column: pd.Series, target: Target) -> bool:
    """It quotes the number; or every class, or all but one, has a word that marks it alone."""
    texts, truth = _sample(column, target)
    if len(texts) < FEWEST_ROWS or not np.ptp(truth):
        return False
    if not target.classes:
        quoted, by_chance = _quoting(texts, truth)
        return quoted >= NEARLY_ALL and by_chance < 0.5
    marks = _marks(texts, truth, NEARLY_ALL)
    return len(marks) > 1 and sum(not words for words in marks.values()) <= 1


def often_restates(column: pd.Series, target: Target) -> bool:
    """Many rows quote the number, or name the outcome in a word that no other class has."""
    texts, truth = _sample(column, target)
    if len(texts) < FEWEST_ROWS or not np.ptp(truth):
        return False
    if not target.classes:
        quoted, by_chance = _quoting(texts, truth)
        return quoted >= MANY and by_chance < quoted / 10
    return any(
        word[:STEM] == name[:STEM] and len(name) > 3
        for label, words in _marks(texts, truth, MANY).items()
        for name in words_of(f"{target.name} {target.classes[label]}")
        for word in words
    )


def _sample(column: pd.Series, target: Target) -> tuple[list[str], Numbers]:
    rows = np.flatnonzero(column.notna())
    rows = rows[:: 1 + len(rows) // MOST_ROWS]
    return [text[:2000].casefold() for text in column.iloc[rows]], target.values[rows]


def _quoting(texts: list[str], truth: Numbers) -> tuple[float, float]:
    """The share of texts that hold their row's number, and that hold another row's."""
    figures = [{abs(parse_number(f, ".")) for f in _FIGURE.findall(text)} for text in texts]
    quoted, by_chance = (
        float(np.mean([abs(value) in own for value, own in zip(values, figures, strict=True)]))
        for values in (truth, np.roll(truth, len(truth) // 2))
    )
    return quoted, by_chance


def _marks(texts: list[str], truth: Numbers, share: float) -> dict[int, list[str]]:
    """For each class that is large enough, the words in that share of it and hardly elsewhere."""
    words = [set(WORD.findall(text)) for text in texts]
    overall = Counter(word for own in words for word in own)
    sizes, marks = np.bincount(truth), {}
    for label in np.flatnonzero(sizes >= FEWEST_ROWS).tolist():
        within = Counter(word for row in np.flatnonzero(truth == label) for word in words[row])
        marks[label] = [
            word
            for word, times in within.items()
            if times >= share * sizes[label]
            and overall[word] - times <= NEXT_TO_NONE * (len(texts) - sizes[label])
        ]
    return marks
