"""Which rows train and which test. A split is index arrays and nothing more."""

import heapq
from dataclasses import dataclass

import numpy as np

from reporter.data.arrays import Floats, Ints
from reporter.data.dataset import Dataset

DEFAULT_FOLDS = 5


@dataclass(frozen=True)
class Split:
    train: Ints
    test: Ints


@dataclass(frozen=True)
class SplitPlan:
    folds: int = DEFAULT_FOLDS
    holdout: float | None = None
    seed: int = 0


def deal(dataset: Dataset, shares: list[float], seed: int) -> Ints:
    """Deals whole groups, largest first, each to the fold that most lacks rows of its class.

    scikit-learn's StratifiedGroupKFold takes minutes on a large table of small groups.
    """
    group = np.unique(dataset.groups_of(np.arange(len(dataset))), return_inverse=True)[1]
    size = np.bincount(group)
    stratum = np.zeros(len(size), dtype=np.int64)
    if dataset.target.classes:
        # A mixed group counts as the class that it holds most of, relative to the class's size.
        classes = dataset.target.values
        pairs, rows_in_pair = np.unique(group * (classes.max() + 1) + classes, return_counts=True)
        pair_group, pair_class = np.divmod(pairs, classes.max() + 1)
        order = np.argsort(rows_in_pair / np.bincount(classes)[pair_class], kind="stable")
        stratum[pair_group[order]] = pair_class[order]

    order = np.random.default_rng(seed).permutation(len(size))
    order = order[np.argsort(-size[order], kind="stable")]
    fold = np.empty(len(size), dtype=np.int64)
    load = np.zeros(len(shares))
    for value in np.unique(stratum):
        members = order[stratum[order] == value]
        chosen = _in_turn(size[members], shares, load)
        fold[members] = chosen
        load += np.bincount(chosen, size[members], len(shares)) / shares
    return fold[group]


def _in_turn(sizes: Ints, shares: list[float], load: Floats) -> Ints:
    """Each group's fold: the emptiest for its share, or of equals the one with the least load."""
    filled, large = 0.5 / np.array(shares), np.count_nonzero(sizes > 1)
    emptiest, chosen = sorted(zip(filled, load, range(len(shares)), strict=True)), []
    for rows in sizes[:large].tolist():
        level, earlier, number = emptiest[0]
        heapq.heapreplace(emptiest, (level + rows / shares[number], earlier, number))
        chosen.append(number)
    # The rest are single rows, so every level that each fold will pass through is known.
    emptiest.sort(key=lambda fold: fold[1:])
    steps = np.arange(len(sizes) - large)
    levels = np.concatenate([level + steps / shares[number] for level, _, number in emptiest])
    numbers = np.repeat([number for *_, number in emptiest], len(steps))
    return np.append(
        np.array(chosen, int), numbers[np.argsort(levels, kind="stable")[: len(steps)]]
    )


def sample_rows(dataset: Dataset, most: int, seed: int) -> Ints:
    """About `most` rows in table order, as whole groups and in the classes' proportions."""
    if len(dataset) <= most:
        return np.arange(len(dataset))
    share = most / len(dataset)
    rows = np.flatnonzero(deal(dataset, [share, 1 - share], seed) == 0)
    if most / 2 <= len(rows) <= 2 * most:
        return rows
    # The groups are too large to take whole, so each gives some of its rows.
    return np.sort(np.random.default_rng(seed).choice(len(dataset), most, replace=False))
