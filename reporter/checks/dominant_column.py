"""One column that carries much of the score, and so had better be known in advance."""

from reporter.checks.check import Answer
from reporter.checks.refitter import Refitter, Retest, alternative
from reporter.checks.traps import Nomination, trap
from reporter.records import Finding
from reporter.wording import capitalised, option, quote

SHARE_LOST = 0.3
# A refit without a column loses no more than shuffling it does, give or take noise.
WORTH_TRYING = 0.2


@trap("dominant_column", "Does one column carry much of the score?")
def check(refitter: Refitter) -> list[Nomination] | Answer:
    assert refitter.importance
    if len(refitter.dataset.features) < 2:
        return Answer(not_applicable="There is only one column to predict from.")
    name = refitter.importance.columns[0].column
    column = quote(name)
    if name in {*refitter.settled(), refitter.dataset.time, *refitter.dataset.series}:
        return Answer(not_applicable=f"{column} leads, and another finding or an option covers it.")
    columns = [name] if refitter.importance.skill_lost >= WORTH_TRYING else []
    return [Nomination(columns, confirmed=_carries_much, word=_finding)]


def _carries_much(retest: Retest) -> bool:
    return retest.share_lost > SHARE_LOST and retest.clearly_lower


def _finding(refitter: Refitter, nomination: Nomination, retest: Retest) -> Finding:
    (name,) = nomination.columns
    column = quote(name)
    return Finding(
        code="dominant_column",
        severity="info",
        columns=[name],
        title=f"Much rests on {column}.",
        text=f"{capitalised(refitter.both_scores(retest, 'with it', 'without'))}. "
        f"Is it known when the prediction is needed?",
        remedy=f"If not, add {option('--ignore', name)}.",
        alternative=alternative(f"Without {column}", retest) if retest.reads_otherwise else None,
    )
