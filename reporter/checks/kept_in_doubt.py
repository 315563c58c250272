"""A kept model that its own run doubted. A good score on more rows settles nothing."""

from reporter.checks.check import Answer, Reply, declare
from reporter.evaluation.evaluation import Evaluation
from reporter.records import Doubt, Finding
from reporter.wording import options


@declare("kept_in_doubt", "Was the model in doubt when it was kept?")
def check(evaluation: Evaluation) -> Reply:
    if evaluation.inherited is None:
        return Answer(not_applicable="No kept model was given.")
    dataset, findings = evaluation.dataset, []
    for reason in evaluation.inherited:
        columns = [name for name in reason.columns if name in dataset.kinds]
        unvouched = [name for name in columns if name not in dataset.kept]
        # A doubt of the score alone is judged anew against a floor.
        if unvouched or not (columns or evaluation.floor is not None):
            settle = options("--keep", unvouched) or "--min-score"
            doubt = Doubt(
                reason="the model was in doubt when it was kept", condition="", options=settle
            )
            finding = Finding(
                code="kept_in_doubt",
                severity="critical",
                columns=unvouched,
                title="The model was kept in doubt.",
                text=f"Its run said: {reason.headline}",
                remedy=f"If that no longer holds, say so with {settle}.",
                doubt=doubt,
            )
            findings.append(finding)
    return Answer(findings)
