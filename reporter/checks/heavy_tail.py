"""A few extreme rows that rule the squared error."""

from reporter.checks.check import PASSED, Answer, Check, Scored, found
from reporter.records import Finding
from reporter.wording import percent


def _ask(scored: Scored) -> Answer:
    target = scored.dataset.target
    if target.classes:
        return Answer(not_applicable="The target is a class.")
    if not scored.contest.heavy_tail:
        return PASSED
    finding = Finding(
        code="heavy_tail",
        severity="warning",
        columns=[target.name],
        title="RMSE is unreliable here.",
        text=f"The most extreme 1% of rows hold {percent(scored.contest.tail_share)} of the "
        "squared error, so RMSE, R² and their intervals depend on a few rows. "
        "Consider --metric mae, or predicting the logarithm.",
    )
    return found(finding)


CHECK = Check("heavy_tail", "Do a few extreme rows rule the error?", _ask)
