"""Columns that all but compute the target, as a total and its parts do when it is what is left."""

from functools import partial
from itertools import chain, combinations

import numpy as np

from reporter.checks.arithmetic import close_pair
from reporter.checks.check import Answer
from reporter.checks.refitter import LEADING_COLUMNS, SHORTFALL_GROWS, Refitter, Retest, alternative
from reporter.checks.traps import Nomination, trap
from reporter.data.dataset import Dataset
from reporter.evaluation.skill import RANK_SKILL
from reporter.records import Finding
from reporter.wording import options, quote, quote_all

# Shuffling even a perfect predictor adds only √2 standard deviations of the target to RMSE.
CANCELS = 2
# A sum holds to this many standard deviations of the target, in this share of the rows.
NEARLY, MOST_ROWS = 0.05, 0.5


@trap("computed_target", "Is the target what is left when columns cancel?")
def check(refitter: Refitter) -> list[Nomination] | Answer:
    if refitter.dataset.target.classes:
        return Answer(not_applicable="The target is a class.")
    return [_pair(refitter), *_cancelling(refitter)]


def _cancelling(refitter: Refitter) -> list[Nomination]:
    assert refitter.importance
    numbers = [name for name in refitter.open_columns() if refitter.dataset.kinds[name] == "number"]
    cancelling = [name for name in numbers if refitter.importance.damage[name] > CANCELS]
    if refitter.evaluation.selection.skill is RANK_SKILL:  # a few rows rule what shuffling does
        cancelling = []
    cancelling = cancelling or _total(refitter.sample, numbers[: LEADING_COLUMNS + 1])
    columns = cancelling[:LEADING_COLUMNS]
    return [Nomination([n], confirmed=_is_needed, word=partial(_finding, columns)) for n in columns]


def _pair(refitter: Refitter) -> Nomination:
    sample = refitter.sample
    pair = close_pair(sample.frame[refitter.open_numbers()], sample.target.values)
    return Nomination(pair, confirmed=_is_needed, word=_pair_finding)


def _is_needed(retest: Retest | None) -> bool:
    """Near twins cancel too, but either can go without loss."""
    return retest is not None and retest.lower and retest.shortfall_growth >= SHORTFALL_GROWS


def _finding(cancelling: list[str], refitter: Refitter, _: Nomination, retest: Retest) -> Finding:
    columns = [name for name in cancelling if _is_needed(refitter.without(name))]
    seen = "The model takes a difference between columns, as between a total and its parts"
    return _warning(refitter, columns, columns[:1], seen, retest)


def _pair_finding(refitter: Refitter, pair: Nomination, retest: Retest) -> Finding:
    return _warning(refitter, pair.columns, pair.columns, "The two all but give it", retest)


def _warning(
    refitter: Refitter, columns: list[str], gone: list[str], seen: str, retest: Retest
) -> Finding:
    first, target = quote_all(gone), refitter.dataset.target
    return Finding(
        code="computed_target",
        severity="warning",
        columns=columns,
        title=f"{quote(target.name)} may be computed from {quote_all(columns, 3)}.",
        text=f"{seen}: {refitter.both_scores(retest, f'with {first}', 'without')}.",
        remedy=f"If {'one' if gone[1:] else 'it'} includes the outcome, "
        f"add {options('--ignore', gone)}. If not, add {options('--keep', columns)}.",
        alternative=alternative(f"Without {first}", retest),
    )


def _total(dataset: Dataset, columns: list[str]) -> list[str]:
    """The column that is all but the sum of the target and some others, if one is."""
    values, target = dataset.frame[columns], dataset.target.values
    nearly = NEARLY * np.minimum(target, np.quantile(target, 0.99)).std()  # outliers aside
    for total in columns:
        others = [name for name in columns if name != total]
        for parts in chain.from_iterable(combinations(others, n + 1) for n in range(len(others))):
            rest = values[total] - values[list(parts)].sum(axis=1) - target
            if target.min() >= 0 and (rest.abs() <= nearly).mean() >= MOST_ROWS:
                return [total]
    return []
