"""Repeated rows, which let a model be tested on what it has memorised."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.data.arrays import Ints
from reporter.data.dataset import Dataset
from reporter.records import Finding
from reporter.wording import count, percent

TIMES_CHANCE = 2.5
FEWEST_BEYOND_CHANCE = 5
# A pattern in this share of the table is a common state, not a copy.
COMMON_STATE = 0.02
FEWEST_IN_COMMON_STATE = 10
WORRYING_SHARE = 0.02
SAME_OUTCOME = 0.95
_MIXER = np.uint64(1_000_003)


@declare("duplicate_rows", "Are rows repeated?")
def check(dataset: Dataset) -> Reply:
    if not dataset.features:
        return PASSED
    rng = np.random.default_rng(0)
    patterns = np.zeros((2, len(dataset)), dtype=np.uint64)
    for name in dataset.features:
        hashes = pd.util.hash_pandas_object(dataset.frame[name], index=False).to_numpy(np.uint64)
        patterns *= _MIXER
        patterns += np.stack([hashes, rng.permutation(hashes)])
    actual, shuffled = patterns
    groups = _copy_groups(pd.factorize(actual)[0])
    copies, expected = _repeats(groups), _repeats(_copy_groups(pd.factorize(shuffled)[0]))
    if copies < max(TIMES_CHANCE * expected, expected + FEWEST_BEYOND_CHANCE):
        return PASSED
    share = copies / len(dataset)
    # True copies share their outcome, and more often than a common outcome explains. Where many
    # do not, these are different rows that look alike.
    differing, by_chance = (
        copies - pd.DataFrame({"group": groups, "target": target}).duplicated().sum()
        for target in (dataset.target.values, rng.permutation(dataset.target.values))
    )
    true_copies = differing <= min((1 - SAME_OUTCOME) * copies, by_chance / 2)
    finding = Finding(
        code="duplicate_rows",
        severity="warning" if true_copies and share >= WORRYING_SHARE else "info",
        title=f"{count(copies, 'row')} {'repeat' if true_copies else 'look like'} an earlier row.",
        text=f"That is {percent(share)} of the table, going by the columns that the models use."
        + (
            ""
            if dataset.time and dataset.time not in dataset.features
            else " Such rows were kept together, so that no model was tested on a row it had "
            "learned from."
        ),
    )
    return Answer([finding], dataset=replace(dataset.grouped(groups), has_copies=bool(true_copies)))


def _copy_groups(pattern: Ints) -> Ints:
    most = max(COMMON_STATE * len(pattern), FEWEST_IN_COMMON_STATE)
    common = np.bincount(pattern)[pattern] > most
    return pd.factorize(np.where(common, -1 - np.arange(len(pattern)), pattern))[0]


def _repeats(groups: Ints) -> int:
    return len(groups) - int(groups.max()) - 1
