"""Models that were still improving when their training stopped."""

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.checks.refitter import Refitter
from reporter.records import Finding
from reporter.wording import listing


@declare("not_converged", "Did a model stop before it had converged?")
def check(refitter: Refitter) -> Reply:
    iterative = [
        v
        for v in refitter.cross_validation.models.values()
        if any(f.trained.iterations for f in v.predictors)
    ]
    if not iterative:
        return Answer(not_applicable="No model here reports on its convergence.")
    unfinished = [
        f"{validated.model.label} ({stopped} of {len(validated.predictors)} folds)"
        for validated in iterative
        if (stopped := sum(not fold.trained.converged for fold in validated.predictors))
    ]
    if not unfinished:
        return PASSED
    return Finding(
        code="not_converged",
        priority=-1,
        severity="info"
        if all(f.trained.converged for f in refitter.winner.predictors)
        else "warning",
        title="Some training stopped at its limit.",
        text=f"{listing(unfinished)} had not settled by then. The held-out scores are still "
        "honest, but longer training might change them.",
    )
