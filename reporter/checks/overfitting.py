"""A winner that does far better on the rows it learned from."""

from reporter.checks.check import PASSED, Answer, Check, found
from reporter.checks.trial import NO_SIGNAL, Trial
from reporter.records import Finding
from reporter.wording import number, places_for

LARGEST_GAP = 0.3  # in skill


def _ask(trial: Trial) -> Answer:
    winner, contest = trial.winner, trial.scored.contest
    if not contest.has_signal:
        return Answer(not_applicable=NO_SIGNAL)
    if winner.model.memorises:
        return Answer(not_applicable="The winner fits its training rows closely by design.")
    gap = contest.skill.of(winner.training) - contest.skill.of(winner.held_out)
    if not gap > LARGEST_GAP:
        return PASSED
    seen, unseen = (
        number(contest.metric.value(predictions), places_for(contest.headline))
        for predictions in (winner.training, winner.held_out)
    )
    finding = Finding(
        code="overfitting",
        severity="info",
        title="The best model memorises.",
        text=f"Its {contest.metric.label} is {seen} on rows it learned from and {unseen} on "
        "others. Only the second counts, and this report uses only that. More rows may help.",
    )
    return found(finding)


CHECK = Check("overfitting", "Does the winner do far better on its training rows?", _ask)
