"""Predictions made elsewhere that seem to be for the other class."""

from reporter.checks.check import Answer, Check, Scored
from reporter.evaluation.skill import skill_for
from reporter.records import Finding
from reporter.wording import option, quote, score

FAR_BELOW_GUESSING = 0.35


def _ask(scored: Scored) -> Answer:
    target = scored.dataset.target
    if scored.fitted_here or target.task != "binary":
        return Answer(not_applicable="It is for two-class predictions made elsewhere.")
    negative, positive = target.classes
    findings = []
    for name in sorted(scored.users_models):
        predictions = scored.board.models[name]
        advice = (
            f"High scores were read as {quote(positive)}. If they are for the other class, "
            f"add {option('--positive', negative)}."
        )
        if predictions.kind == "label":
            advice = "Check whether its two labels are swapped."
        metric = skill_for(predictions).metric
        estimate = scored.board.estimate(name, metric)
        if estimate.value is None:
            continue
        if estimate.value < FAR_BELOW_GUESSING if estimate.high is None else estimate.high < 0.5:
            findings.append(
                Finding(
                    code="reversed_scores",
                    severity="critical",
                    columns=[name],
                    title=f"{quote(name)} seems to score the other class.",
                    text=f"Its {metric.label} is {score(estimate)}, which is worse than guessing. "
                    + advice,
                )
            )
    return Answer(findings)


CHECK = Check("reversed_scores", "Are the scores for the other class?", _ask)
