"""A floor or a ceiling of the target, as the day's lowest price is of its usual price."""

import pandas as pd

from reporter.checks.check import Answer
from reporter.checks.refitter import Refitter
from reporter.checks.traps import Nomination, trap
from reporter.data import names
from reporter.data.dataset import Dataset

FEWEST_ROWS = 100  # in fewer, any two sizes of one thing can keep their order
ONE_SIDE = 0.99
# By rank. A looser floor would stand in for a close ceiling, so they go together.
CLOSE, LOOSE = 0.9, 0.7
LIKE_SIZE = 2  # times, at most


@trap("target_bound", "Is a column a floor or a ceiling of the target?")
def check(refitter: Refitter) -> list[Nomination] | Answer:
    sample = refitter.sample
    if sample.target.classes:
        return Answer(not_applicable="The target is a class.")
    bounds = {name: _closeness(sample, name) for name in refitter.open_numbers()}
    if max(bounds.values(), default=0) < CLOSE:
        return []
    columns = [name for name, closeness in bounds.items() if closeness >= LOOSE]
    seen = f"{'Each' if columns[1:] else 'It'} follows the target, and stays on one side of it"
    return [Nomination(columns, seen, lambda retest: retest.lower and retest.notable)]


def measures_alike(dataset: Dataset, name: str) -> bool:
    """Whether the column could be the target's own quantity, other than from an earlier time."""
    values, target = _known(dataset, name)
    if len(values) < max(FEWEST_ROWS, len(dataset) / 2) or names.like_earlier(name):
        return False
    sizes = [(values.abs().mean(), target.abs().mean()), (values.std(), target.std())]
    return all(max(pair) <= LIKE_SIZE * min(pair) for pair in sizes)


def _closeness(dataset: Dataset, name: str) -> float:
    """Zero for a column that is no bound."""
    values, target = _known(dataset, name)
    one_side = max((values <= target).mean(), (values >= target).mean()) >= ONE_SIDE
    return values.rank().corr(target.rank()) if one_side and measures_alike(dataset, name) else 0


def _known(dataset: Dataset, name: str) -> "tuple[pd.Series[float], pd.Series[float]]":
    values = dataset.frame[name].dropna()
    return values, pd.Series(dataset.target.values, dataset.frame.index)[values.index]
