"""One class so much larger that plain accuracy flatters."""

from reporter.checks.check import PASSED, Answer, Check, Scored, found
from reporter.records import Finding
from reporter.wording import percent, quote

IMBALANCED = 0.8  # the largest class's share


def _ask(scored: Scored) -> Answer:
    target = scored.dataset.target
    if not target.classes:
        return Answer(not_applicable="The target is a number.")
    shares = scored.winner.class_rows() / len(scored.rows)
    if shares.max() <= IMBALANCED:
        return PASSED
    common, rare = (quote(target.classes[place]) for place in (shares.argmax(), shares.argmin()))
    finding = Finding(
        code="imbalance",
        severity="warning",
        columns=[target.name],
        title=f"Only {percent(shares.min())} of rows are {rare}.",
        text=f"Always answering {common} is right {percent(shares.max())} of the time, so accuracy "
        "says little here. "
        + (
            "Go by the ranking, or set a cut-off with --cost-ratio or --threshold."
            if target.task == "binary" and scored.winner.threshold == 0.5
            else "Go by the scores of each class."
        ),
    )
    return found(finding)


CHECK = Check("imbalance", "Does one class outnumber the rest?", _ask)
