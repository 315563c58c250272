"""Classes with too few tested rows to put an interval on."""

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.evaluation.evaluation import Evaluation
from reporter.records import FEWEST_OF_A_CLASS, Finding
from reporter.wording import count, listing, quote


@declare("rare_class", "Is a class too rare to score?")
def check(evaluation: Evaluation) -> Reply:
    target = evaluation.dataset.target
    if not target.classes:
        return Answer(not_applicable="The target is a number.")
    rare = [
        f"{quote(label)} ({count(int(rows), 'row')})"
        for label, rows in zip(target.classes, evaluation.winner.class_rows(), strict=True)
        if rows < FEWEST_OF_A_CLASS
    ]
    if not rare:
        return PASSED
    return Finding(
        code="rare_class",
        severity="warning",
        columns=[target.name],
        title="Some classes are too rare to judge."
        if rare[1:]
        else "A class is too rare to judge.",
        text=f"Fewer than {FEWEST_OF_A_CLASS} rows were tested of {listing(rare, 4)}, so scores "
        "that depend on them have no interval and may be far off. Collect more such rows"
        + (", or merge rare classes." if target.task == "multiclass" else "."),
    )
