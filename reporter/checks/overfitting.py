"""A winner that does far better on the rows it learned from."""

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.checks.refitter import Refitter
from reporter.records import Finding
from reporter.wording import number, places_for

LARGEST_GAP = 0.3  # in skill


@declare("overfitting", "Does the winner do far better on its training rows?", needs_signal=True)
def check(refitter: Refitter) -> Reply:
    winner, selection = refitter.winner, refitter.evaluation.selection
    if winner.model.memorises:
        return Answer(not_applicable="The winner fits its training rows closely by design.")
    gap = selection.skill.of(winner.training) - selection.skill.of(winner.held_out)
    if not gap > LARGEST_GAP:
        return PASSED
    seen, unseen = (
        number(selection.metric.value(predictions), places_for(selection.headline))
        for predictions in (winner.training, winner.held_out)
    )
    return Finding(
        code="overfitting",
        priority=-1,
        severity="info",
        title="The best model memorises.",
        text=f"Its {selection.metric.label} is {seen} on rows it learned from and {unseen} on "
        "others. Only the second counts, and this report uses only that. More rows may help.",
    )
