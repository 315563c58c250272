"""The words for models that cannot be told from a blind guess, and for why not."""

import math
from collections.abc import Sequence

from reporter.evaluation.evaluation import Evaluation
from reporter.records import BASELINE, Finding
from reporter.verdict.phrases import Wording, rival_name, rival_score
from reporter.wording import capitalised, number, quote, score

NOTHING_USEFUL = 0.2  # an upper limit of skill below this rules out a useful model
_ADVICE = "No model is recommended."


def word_no_signal(evaluation: Evaluation, findings: Sequence[Finding]) -> Wording:
    selection, target = evaluation.selection, quote(evaluation.dataset.target.name)
    label, several = selection.metric.label, len(evaluation.candidates) > 2 and not selection.named
    best = (
        "The best model" if several else capitalised(evaluation.candidates[selection.winner].phrase)
    )
    rival = rival_name(evaluation) or "guessing"
    against = f"against {rival_score(evaluation)} for {rival}"
    scores = f"{best} has {label} {score(selection.headline)}, {against}"
    if not evaluation.external and selection.ties and not selection.named:
        scores = f"Allowing for luck, {scores[0].lower()}{scores[1:]}"
    scores += "."
    if cause := next((finding for finding in findings if finding.explains), None):
        if cause.severity == "critical":
            return Wording(cause.explains, [cause.brief], cause.remedy)
        if selection.rival == BASELINE and not selection.pattern:
            return Wording(cause.explains, [scores, cause.title, _ADVICE])
    if selection.named and selection.best != selection.winner:  # another may do
        used = evaluation.candidates[selection.winner].phrase
        return Wording(
            f"{capitalised(used)} does not clearly beat {rival}.",
            [scores, "It is not recommended."],
        )
    if selection.rival != BASELINE:
        return _naive_forecast_suffices(evaluation, scores)
    if selection.pattern:
        remedy = "So another --metric may suit." * bool(evaluation.dataset.target.classes)
        pattern = f"There is a pattern by {selection.pattern.label}."
        return Wording(
            f"No model clearly beats guessing on {label}.", [scores, _ADVICE, pattern], remedy
        )

    units = evaluation.design.units
    # A score below guessing is bad luck, and rules out nothing.
    high = selection.skill_range[1] - min(selection.skill_value, 0)
    bounded = evaluation.intervals.has_interval(selection.skill.metric) and not math.isnan(high)
    if bounded and high < NOTHING_USEFUL:
        tried = "these models" if not evaluation.external else "these predictions"
        return Wording(
            f"There is nothing useful here for predicting {target}.",
            [
                scores,
                f"There are enough {units} to say that {tried} add little or nothing.",
                _ADVICE,
            ],
        )
    upper = ": with so few, it must show within each of them" * evaluation.intervals.too_few_blocks
    if bounded:
        highest = min(1.0, selection.skill.chance + high * (1 - selection.skill.chance))
        upper = (
            f", though its {selection.skill.metric.label} could be as high as {number(highest, 2)}"
        )
    question = (
        f"{target} can be predicted" if not evaluation.external else f"this predicts {target}"
    )
    return Wording(
        f"Too few {units} to tell whether {question}.",
        [
            scores,
            f"Any lead may be chance{upper}.",
            f"{_ADVICE} More {units} may settle it.",
        ],
    )


def _naive_forecast_suffices(evaluation: Evaluation, scores: str) -> Wording:
    selection, rival = evaluation.selection, str(rival_name(evaluation))
    target = quote(evaluation.dataset.target.name)
    own, naive = (
        selection.headline.value,
        evaluation.intervals.value(selection.rival, selection.metric),
    )
    behind = own is not None and (naive - own) * selection.metric.direction > 0
    if behind and score(selection.headline) != rival_score(evaluation):
        headline = f"{capitalised(rival)} did better than any model at predicting {target}."
        return Wording(headline, [scores, f"Use {rival}, which needs no model."])
    return Wording(
        f"No model clearly predicts {target} better than {rival}.",
        [
            scores,
            f"Any lead varies too much between stretches of time to count on. {capitalised(rival)} "
            "needs no model, and is the safe choice until more periods settle it.",
        ],
    )
