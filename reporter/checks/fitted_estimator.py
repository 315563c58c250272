"""The user's estimators that came already fitted."""

from reporter.checks.check import Answer, Reply, declare
from reporter.checks.refitter import Refitter
from reporter.modeling.model import Model
from reporter.records import BASELINE, Alternative, Doubt, Finding
from reporter.wording import option


@declare("fitted_estimator", "Did an estimator come already fitted?")
def check(refitter: Refitter) -> Reply:
    own = [each.model for each in refitter.cross_validation.models.values() if each.model.custom]
    if not own:
        return Answer(not_applicable="No estimator of your own was given.")
    findings = [_frozen(refitter, model) for model in own if model.frozen]
    text = (
        "It came fitted, but its scores are those of fresh copies, fitted in each fold. If it has "
        "not seen these rows, wrap it in scikit-learn's FrozenEstimator to score it as it is."
    )
    titles = [f"{model.phrase} was refitted." for model in own if model.prefitted]
    return Answer(
        findings
        + [Finding(code="fitted_estimator", severity="warning", title=t, text=text) for t in titles]
    )


def _frozen(refitter: Refitter, model: Model) -> Finding:
    """It is in doubt when it clearly beats every model that has not seen the rows."""
    evaluation, selection = refitter.evaluation, refitter.evaluation.selection
    fair = [n for n, each in evaluation.candidates.items() if n != BASELINE and not each.frozen]
    doubt = other = None
    if selection.winner == model.name and fair and not set(fair) & set(selection.ties):
        best = max(
            fair, key=lambda n: (evaluation.score(n).value or 0) * selection.metric.direction
        )
        other = Alternative(label="For the best model fitted here", score=evaluation.score(best))
        reason = f"{model.phrase} may have seen these rows"
        options = option("--models", ",".join(fair))
        doubt = Doubt(reason=reason, condition="If it has,", options=options)
    return Finding(
        code="fitted_estimator",
        severity="critical" if doubt else "warning",
        title=f"{model.phrase} was fitted elsewhere.",
        text="It is frozen, so if it learned from any of these rows, its score is too high.",
        alternative=other,
        doubt=doubt,
    )
