"""A few extreme rows that rule the squared error."""

from reporter.checks.check import PASSED, Answer, Check, Scored, found
from reporter.evaluation.metrics import MAE
from reporter.evaluation.skill import error_of_median
from reporter.records import Finding
from reporter.wording import percent


def _ask(scored: Scored) -> Answer:
    target = scored.dataset.target
    if target.classes:
        return Answer(not_applicable="The target is a class.")
    if not scored.contest.heavy_tail:
        return PASSED
    contest, truth = scored.contest, scored.winner.truth
    # Only what would work is advised: the median is hard to beat where most rows share it.
    remedies = []
    if contest.metric is not MAE and MAE.value(scored.winner) < 0.9 * error_of_median(truth):
        remedies.append("--metric mae")
    if truth.min() > 0:
        remedies.append("predicting the logarithm")
    finding = Finding(
        code="heavy_tail",
        severity="info" if contest.metric is MAE else "warning",
        columns=[target.name],
        title="RMSE is unreliable here.",
        text=f"The most extreme 1% of rows hold {percent(scored.contest.tail_share)} of the "
        "squared error, so RMSE, R² and their intervals depend on a few rows."
        + (f" Consider {', or '.join(remedies)}." if remedies else ""),
    )
    return found(finding)


CHECK = Check("heavy_tail", "Do a few extreme rows rule the error?", _ask)
