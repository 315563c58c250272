"""One class so much larger that plain accuracy flatters."""

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.evaluation.evaluation import Evaluation
from reporter.records import Finding
from reporter.wording import percent, quote

IMBALANCED = 0.8  # the largest class's share


@declare("imbalance", "Does one class outnumber the rest?")
def check(evaluation: Evaluation) -> Reply:
    target = evaluation.dataset.target
    if not target.classes:
        return Answer(not_applicable="The target is a number.")
    shares = evaluation.winner.class_shares()
    if shares.max() <= IMBALANCED:
        return PASSED
    common, rare = (quote(target.classes[place]) for place in (shares.argmax(), shares.argmin()))
    ranks = target.task == "binary" and evaluation.winner.threshold in (None, 0.5)
    ranks &= evaluation.winner.scores is not None and not evaluation.terms.asked
    return Finding(
        code="imbalance",
        severity="warning",
        columns=[target.name],
        title=f"Only {percent(shares.min())} of rows are {rare}.",
        text=f"Always answering {common} is right {percent(shares.max())} of the time, so accuracy "
        "says little here." + " Go by each class's recall." * (not ranks),
        remedy="Go by the ranking, or set a cut-off with --threshold." * ranks,
    )
