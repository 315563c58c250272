"""Columns that cancel each other, as a total and its parts do when the target is what is left."""

from functools import partial
from itertools import chain, combinations

from reporter.checks.check import Answer
from reporter.checks.refitter import LEADING_COLUMNS, SHORTFALL_GROWS, Refitter, Retest, alternative
from reporter.checks.traps import Nomination, trap
from reporter.data.dataset import Dataset
from reporter.evaluation.skill import RANK_SKILL
from reporter.records import Finding
from reporter.wording import option, options, quote, quote_all

# Shuffling even a perfect predictor adds only √2 standard deviations of the target to RMSE.
CANCELS = 2
# A sum holds to this many standard deviations of the target, in this share of the rows.
NEARLY, MOST_ROWS = 0.05, 0.5


@trap("computed_target", "Is the target what is left when columns cancel?")
def check(refitter: Refitter) -> list[Nomination] | Answer:
    if refitter.dataset.target.classes:
        return Answer(not_applicable="The target is a class.")
    assert refitter.importance
    numbers = [name for name in refitter.open_columns() if refitter.dataset.kinds[name] == "number"]
    cancelling = [name for name in numbers if refitter.importance.damage[name] > CANCELS]
    if refitter.evaluation.selection.skill is RANK_SKILL:  # a few rows rule what shuffling does
        cancelling = []
    cancelling = cancelling or _total(refitter.sample, numbers[: LEADING_COLUMNS + 1])
    columns = cancelling[:LEADING_COLUMNS]
    return [Nomination([n], confirmed=_is_needed, word=partial(_finding, columns)) for n in columns]


def _is_needed(retest: Retest | None) -> bool:
    """Near twins cancel too, but either can go without loss."""
    return retest is not None and retest.shortfall_growth >= SHORTFALL_GROWS


def _finding(cancelling: list[str], refitter: Refitter, _: Nomination, retest: Retest) -> Finding:
    columns = [name for name in cancelling if _is_needed(refitter.without(name))]
    first, target = quote(columns[0]), refitter.dataset.target
    return Finding(
        code="computed_target",
        severity="warning",
        columns=columns,
        title=f"{quote(target.name)} may be computed from {quote_all(columns, 3)}.",
        text="The model takes a difference between columns, as between a total and "
        f"its parts: {refitter.both_scores(retest, f'with {first}', 'without')}.",
        remedy=f"If it includes the outcome, add {option('--ignore', columns[0])}. "
        f"If not, add {options('--keep', columns)}.",
        alternative=alternative(f"Without {first}", retest),
    )


def _total(dataset: Dataset, columns: list[str]) -> list[str]:
    """The column that is all but the sum of the target and some others, if one is."""
    values, target = dataset.frame[columns], dataset.target.values
    for total in columns:
        others = [name for name in columns if name != total]
        for parts in chain.from_iterable(combinations(others, n + 1) for n in range(len(others))):
            rest = values[total] - values[list(parts)].sum(axis=1) - target
            if target.min() >= 0 and (rest.abs() <= NEARLY * target.std()).mean() >= MOST_ROWS:
                return [total]
    return []
