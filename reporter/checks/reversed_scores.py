"""Predictions made elsewhere that seem to be for the other class."""

from reporter.checks.check import Answer, Reply, declare
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.skill import skill_for
from reporter.records import BASELINE, Finding
from reporter.wording import option, quote, score

FAR_BELOW_GUESSING = 0.35


@declare("reversed_scores", "Are the scores for the other class?")
def check(evaluation: Evaluation) -> Reply:
    target = evaluation.dataset.target
    if not evaluation.external or target.task != "binary":
        return Answer(not_applicable="It is for two-class predictions made elsewhere.")
    negative, positive = target.classes
    findings = []
    for name in sorted(evaluation.candidates.keys() - {BASELINE}):
        predictions = evaluation.intervals.models[name]
        advice = f"High scores were read as {quote(positive)}."
        remedy = f"If they are for the other class, add {option('--positive', negative)}."
        if predictions.kind == "label":
            advice, remedy = "Check whether its two labels are swapped.", ""
        metric = skill_for(predictions).metric
        estimate = evaluation.intervals.estimate(name, metric)
        if estimate.value is None:
            continue
        if estimate.value < FAR_BELOW_GUESSING if estimate.high is None else estimate.high < 0.5:
            title = f"{quote(name)} seems to score the other class."
            findings.append(
                Finding(
                    code="reversed_scores",
                    severity="critical",
                    columns=[name],
                    title=title,
                    explains=title if name == evaluation.selection.winner else "",
                    text=f"Its {metric.label} is {score(estimate)}, which is worse than guessing. "
                    + advice,
                    remedy=remedy,
                )
            )
    return Answer(findings)
