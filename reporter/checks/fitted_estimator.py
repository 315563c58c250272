"""The user's estimators that came already fitted."""

from reporter.checks.check import Answer, Check
from reporter.checks.refitter import Refitter
from reporter.records import Finding
from reporter.wording import quote


def _ask(refitter: Refitter) -> Answer:
    own = [each.model for each in refitter.cross_validation.models.values() if each.model.custom]
    if not own:
        return Answer(not_applicable="No estimator of your own was given.")
    findings = []
    for model in own:
        name = quote(model.label)
        if model.frozen:
            title = f"{name} was fitted elsewhere."
            text = "It is frozen, so if it learned from any of these rows, its score is too high."
        elif model.prefitted:
            title = f"{name} was refitted."
            text = (
                "It came fitted, but its scores are those of fresh copies, fitted in each fold. "
                "To score it as it is, wrap it in scikit-learn's FrozenEstimator."
            )
        else:
            continue
        findings.append(
            Finding(code="fitted_estimator", severity="warning", title=title, text=text)
        )
    return Answer(findings)


CHECK = Check("fitted_estimator", "Did an estimator come already fitted?", _ask)
