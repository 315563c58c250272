"""Models that were still improving when their training stopped."""

from reporter.checks.check import PASSED, Answer, Check, found
from reporter.checks.trial import Trial
from reporter.records import Finding
from reporter.wording import listing


def _ask(trial: Trial) -> Answer:
    iterative = [v for v in trial.fitted.models.values() if v.folds[0].fitted.iterations]
    if not iterative:
        return Answer(not_applicable="No model here reports on its convergence.")
    unfinished = [
        f"{validated.model.label} ({stopped} of {len(validated.folds)} folds)"
        for validated in iterative
        if (stopped := sum(not fold.fitted.converged for fold in validated.folds))
    ]
    if not unfinished:
        return PASSED
    finding = Finding(
        code="not_converged",
        severity="info" if all(f.fitted.converged for f in trial.winner.folds) else "warning",
        title="Some training stopped at its limit.",
        text=f"{listing(unfinished)} had not settled by then. The held-out scores are still "
        "honest, but longer training might change them.",
    )
    return found(finding)


CHECK = Check("not_converged", "Did a model stop before it had converged?", _ask)
