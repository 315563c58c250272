"""Which rows train and which test. A split is index arrays and nothing more."""

import heapq
from dataclasses import dataclass

import numpy as np

from reporter.data.arrays import Floats, Ints
from reporter.data.clocks import FEWEST_PERIODS
from reporter.data.dataset import Dataset
from reporter.errors import InputError
from reporter.records import FEWEST_OF_A_CLASS
from reporter.wording import count, quote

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


def usual_folds(dataset: Dataset) -> int:
    """Five, or one for each of fewer groups."""
    if dataset.group is None or dataset.groups is None or dataset.periods is not None:
        return DEFAULT_FOLDS
    return int(np.clip(len(np.unique(dataset.groups)), 2, DEFAULT_FOLDS))


def groups_span_time(dataset: Dataset) -> bool:
    """Whether next to no later row is of a new group, as with stores by week."""
    if dataset.group is None or dataset.periods is None:
        return False
    tested = sum(len(split.test) for split in possible_splits(dataset, SplitPlan()))
    return tested < FEWEST_OF_A_CLASS


def make_splits(dataset: Dataset, plan: SplitPlan) -> list[Split]:
    """Refuses a table that cannot be split as asked."""
    wanted = 1 if plan.holdout else plan.folds
    splits = possible_splits(dataset, plan)
    if dataset.periods is not None:
        periods = int(dataset.periods.max()) + 1
        if periods < FEWEST_PERIODS or not splits:
            raise InputError(
                f"--time {quote(str(dataset.time))} gives no way to train on earlier rows and "
                f"test on later ones: it has {count(periods, 'distinct value')}"
                + (", and every --group spans them" if dataset.group else "")
                + ". Name a finer column, or leave the option out."
            )
    elif len(splits) < wanted:
        units = len(dataset) if dataset.groups is None else len(np.unique(dataset.groups))
        what = count(units, "group" if dataset.group else "distinct row")
        asked = f"--holdout {plan.holdout}" if plan.holdout else f"{plan.folds} folds"
        remedy = "Choose a share nearer 0.3" if plan.holdout else "Lower --folds"
        if dataset.group and units < 2:
            remedy = "Leave out --group"
        raise InputError(f"{what} cannot be split by {asked}. {remedy}, or use more data.")
    return splits


def possible_splits(dataset: Dataset, plan: SplitPlan) -> list[Split]:
    """As many of the planned splits as have rows on both sides."""
    if dataset.periods is not None:
        splits = _forward_splits(dataset, dataset.periods, plan)
    else:
        shares = [plan.holdout, 1 - plan.holdout] if plan.holdout else [1.0] * plan.folds
        fold = _deal(dataset, shares, plan.seed)
        splits = [
            Split(np.flatnonzero(fold != number), np.flatnonzero(fold == number))
            for number in range(1 if plan.holdout else plan.folds)
        ]
    return [split for split in splits if len(split.train) > 1 and len(split.test)]


def _forward_splits(dataset: Dataset, periods: Ints, plan: SplitPlan) -> list[Split]:
    """Each split tests a stretch of time, and trains on all that came before it."""
    starts = [1 - plan.holdout] if plan.holdout else np.arange(1, plan.folds + 1) / (plan.folds + 1)
    edges = np.unique(np.quantile(periods, starts, method="higher"))
    splits = []
    for start, end in zip(edges, [*edges[1:], np.inf], strict=True):
        past, tested = periods < start, (periods >= start) & (periods < end)
        if dataset.group is not None and dataset.groups is not None:
            tested &= ~np.isin(dataset.groups, dataset.groups[past])
        splits.append(Split(np.flatnonzero(past), np.flatnonzero(tested)))
    return splits


def _deal(dataset: Dataset, shares: list[float], seed: int) -> Ints:
    """Deals whole groups, largest first, each to the fold that most lacks rows of its class.

    scikit-learn's StratifiedGroupKFold takes minutes on a large table of small groups.
    """
    rows = len(dataset)
    groups = np.arange(rows) if dataset.groups is None else dataset.groups
    group = np.unique(groups, return_inverse=True)[1]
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
    rows = np.flatnonzero(_deal(dataset, [share, 1 - share], seed) == 0)
    if most / 2 <= len(rows) <= 2 * most:
        return rows
    # The groups are too large to take whole, so each gives some of its rows.
    return np.sort(np.random.default_rng(seed).choice(len(dataset), most, replace=False))
