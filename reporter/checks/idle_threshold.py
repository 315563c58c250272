"""A cut-off that flags next to nothing, or next to everything, however good the ranking is."""

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.checks.imbalance import IMBALANCED
from reporter.evaluation.evaluation import Evaluation
from reporter.records import Finding
from reporter.wording import number, percent, quote

NEXT_TO_NONE = 0.05  # of a class


@declare("idle_threshold", "Does the cut-off give nearly every row one answer?", needs_signal=True)
def check(evaluation: Evaluation) -> Reply:
    winner, confusion = evaluation.winner, evaluation.winner.confusion()
    if confusion is None or winner.threshold is None:
        return Answer(not_applicable="No threshold is applied.")
    if evaluation.terms.asked:
        return Answer(not_applicable="The prices say which rows to act on.")
    rows = confusion.sum(axis=1)
    if rows.max() > IMBALANCED * rows.sum() and winner.threshold == 0.5:
        return Answer(not_applicable="One class is rare, so the ranking is what counts.")
    right = confusion.diagonal() / rows
    if right.min() >= NEXT_TO_NONE:
        return PASSED
    label = quote(evaluation.dataset.target.classes[right.argmin()])
    return Finding(
        code="idle_threshold",
        severity="warning",
        title=f"The cut-off hardly ever says {label}.",
        text=f"At {number(winner.threshold)}, it gets {percent(right.min())} of those rows right.",
        remedy=(
            "The scores do rank rows, so go by their order."
            if not evaluation.external and winner.threshold == 0
            else "The scores do rank rows, so choose another cut-off with --threshold."
        ),
    )
