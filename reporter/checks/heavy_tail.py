"""A few extreme rows that rule the squared error."""

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.metrics import MAE
from reporter.evaluation.skill import error_of_median
from reporter.records import Finding
from reporter.wording import percent


@declare("heavy_tail", "Do a few extreme rows rule the error?")
def check(evaluation: Evaluation) -> Reply:
    target = evaluation.dataset.target
    if target.classes:
        return Answer(not_applicable="The target is a class.")
    if not evaluation.selection.heavy_tail:
        return PASSED
    selection, truth = evaluation.selection, evaluation.winner.truth
    # Only what would work is advised: the median is hard to beat where most rows share it.
    remedies = []
    if not selection.metric.median_guesses_best and MAE.value(
        evaluation.winner
    ) < 0.9 * error_of_median(evaluation.winner):
        remedies.append("--metric mae")
    if truth.min() > 0:
        remedies.append("predicting the logarithm")
    squared = (truth - evaluation.winner.scores) ** 2
    seen = f"The most extreme 1% of rows hold {percent(selection.tail_share)} of the squared error"
    if one_rules := bool(squared.max() > squared.sum() / 2):
        row = evaluation.dataset.frame.index[evaluation.rows[squared.argmax()]] + 1
        seen = f"Data row {row:,} alone holds over half of the squared error"
    return Finding(
        code="heavy_tail",
        severity="info"
        if selection.metric.median_guesses_best and selection.has_signal
        else "warning",
        columns=[target.name],
        title="RMSE is unreliable here.",
        text=f"{seen}, so RMSE, R² and their intervals depend on a few rows."
        + " Check that row's value." * one_rules,
        remedy=f"Consider {', or '.join(remedies)}." if remedies else "",
    )
