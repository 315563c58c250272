"""A target that is zero in most rows, for which an average error says little."""

import numpy as np

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.evaluation.evaluation import Evaluation
from reporter.records import Finding
from reporter.wording import number, percent, quote

MOSTLY = 0.5


@declare("mostly_zero", "Is the target zero in most rows?")
def check(evaluation: Evaluation) -> Reply:
    target, errors = evaluation.dataset.target, evaluation.winner.row_errors()
    if target.classes or errors is None:
        return Answer(not_applicable="The target is a class.")
    zero = evaluation.winner.truth == 0
    weights = evaluation.winner.counted
    if not (share := float(np.mean(zero * weights))) > MOSTLY or zero.all():
        return PASSED
    error = np.average(errors[~zero], weights=weights[~zero])
    return Finding(
        code="mostly_zero",
        severity="warning",
        columns=[target.name],
        title=f"{quote(target.name)} is zero in {percent(share)} of rows.",
        text=f"Errors look small for that reason: in the other {np.sum(~zero):,} rows, the average "
        f"error is {number(error)}. Predictions are averages over many rows, and "
        "are not what one row will show.",
    )
