"""One column that carries much of the score, and so had better be known in advance."""

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.checks.refitter import CANNOT_RETEST, Refitter, alternative
from reporter.records import Finding
from reporter.wording import capitalised, option, quote

SHARE_LOST = 0.3
# A refit without a column loses no more than shuffling it does, give or take noise.
WORTH_TRYING = 0.2


@declare("dominant_column", "Does one column carry much of the score?", needs_signal=True)
def check(refitter: Refitter) -> Reply:
    assert refitter.importance
    if len(refitter.dataset.features) < 2:
        return Answer(not_applicable="There is only one column to predict from.")
    name = refitter.importance.columns[0].column
    column = quote(name)
    if name in {*refitter.settled(), refitter.dataset.time, *refitter.dataset.series}:
        return Answer(not_applicable=f"{column} leads, and another finding or an option covers it.")
    if refitter.importance.skill_lost < WORTH_TRYING:
        return PASSED
    if (retest := refitter.without(name)) is None:
        return Answer(not_applicable=CANNOT_RETEST)
    if retest.share_lost <= SHARE_LOST or not retest.clearly_lower:
        return PASSED
    return Finding(
        code="dominant_column",
        severity="info",
        columns=[name],
        title=f"Much rests on {column}.",
        text=f"{capitalised(refitter.both_scores(retest, 'with it', 'without'))}. "
        f"Is it known when the prediction is needed? If not, add {option('--ignore', name)}.",
        alternative=alternative(f"Without {column}", retest),
    )
