"""One column that carries much of the score, and so had better be known in advance."""

from functools import partial

import pandas as pd

from reporter.checks.check import Answer
from reporter.checks.refitter import LEADING_COLUMNS, Refitter, Retest, alternative
from reporter.checks.target_bound import measures_alike
from reporter.checks.traps import Nomination, trap
from reporter.records import Finding
from reporter.wording import capitalised, options, quote, quote_all

SHARE_LOST = 0.3
# A refit without a column loses no more than shuffling it does, give or take noise.
WORTH_TRYING = 0.2
R2_ALONE = 0.8


@trap("dominant_column", "Does one column carry much of the score?")
def check(refitter: Refitter) -> list[Nomination] | Answer:
    assert refitter.importance
    if len(refitter.dataset.features) < 2:
        return Answer(not_applicable="There is only one column to predict from.")
    name = refitter.importance.columns[0].column
    if name in {*refitter.settled(), refitter.dataset.time, *refitter.dataset.series}:
        return Answer(
            not_applicable=f"{quote(name)} leads, and another finding or an option covers it."
        )
    leading = [name] if refitter.importance.skill_lost >= WORTH_TRYING else []
    nominations = [Nomination(leading, confirmed=_carries_much, word=partial(_finding, False))]
    if not (best := _best_alone(refitter)):
        return nominations
    # Other columns can stand in for the best one, so they go with it.
    most = min(LEADING_COLUMNS, len(refitter.dataset.features) - 1)
    together = list(dict.fromkeys(best + refitter.open_columns()))[:most]
    # The target's own quantity, taken at another moment, is likelier to come too late.
    alike = measures_alike(refitter.sample, best[0])
    word = partial(_finding, alike)
    return [
        Nomination(best, confirmed=_matters if alike else _carries_much, word=word),
        Nomination(together, confirmed=_carries_much, word=word),
        Nomination(together, confirmed=lambda retest: retest.lower, word=partial(_finding, False)),
        *nominations,
    ]


def _best_alone(refitter: Refitter) -> list[str]:
    """The number that is nearest to a straight line with a numeric target, if it is near."""
    sample = refitter.sample
    if sample.target.classes or refitter.evaluation.selection.skill_value < R2_ALONE - 0.1:
        return []
    target = pd.Series(sample.target.values, sample.frame.index)
    numbers = sample.frame[refitter.open_numbers()]
    r2 = numbers.loc[:, numbers.std() > 0].corrwith(target) ** 2 * numbers.notna().mean()
    return [str(r2.idxmax())] if r2.max() >= R2_ALONE else []


def _carries_much(retest: Retest) -> bool:
    return retest.share_lost > SHARE_LOST and _matters(retest)


def _matters(retest: Retest) -> bool:
    return retest.notable and retest.clearly_lower and retest.lower


def _finding(alike: bool, refitter: Refitter, nomination: Nomination, retest: Retest) -> Finding:
    columns = nomination.columns
    names = quote_all(columns)
    it, is_it = ("them", "Are they") if columns[1:] else ("it", "Is it")
    seen = f"{quote(columns[0])} is much like the target itself. " * alike
    return Finding(
        code="dominant_column",
        severity="warning" if alike else "info",
        columns=columns,
        title=f"Much rests on {names}.",
        text=f"{seen}{capitalised(refitter.both_scores(retest, f'with {it}', 'without'))}. "
        f"{is_it} known when the prediction is needed?",
        remedy=f"If not, add {options('--ignore', columns)}."
        + f" If so, add {options('--keep', columns)}." * alike,
        alternative=alternative(f"Without {names}", retest)
        if alike or retest.reads_otherwise
        else None,
    )
