"""The words for models that cannot be told from a blind guess, and for why not."""

import math
from collections.abc import Sequence

from reporter.checks.check import Scored
from reporter.records import BASELINE, Finding
from reporter.verdict.phrases import Wording, model_name, rival_name, rival_score, units
from reporter.wording import capitalised, number, quote, quote_all, score

NOTHING_USEFUL = 0.2  # an upper limit of skill below this rules out a useful model
_ADVICE = "No model is recommended."


def word_no_signal(scored: Scored, findings: Sequence[Finding]) -> Wording:
    contest, target = scored.contest, quote(scored.dataset.target.name)
    for finding in findings:
        if (finding.code, finding.columns) == ("reversed_scores", [contest.winner]):
            return finding.title, [finding.text]
    label, several = contest.metric.label, len(scored.labels) > 2
    best = "The best model" if several else capitalised(model_name(scored, contest.winner))
    rival = rival_name(scored) or "guessing"
    scores = (
        f"{best} has {label} {score(contest.headline)}, against {rival_score(scored)} for {rival}"
    )
    if scored.fitted_here and contest.ties:
        scores = f"Allowing for luck, {scores[0].lower()}{scores[1:]}"
    scores += "."
    if contest.rival != BASELINE:
        return _naive_forecast_suffices(scored, scores)
    if contest.pattern:
        remedy = ", so another --metric may suit" if scored.dataset.target.classes else ""
        return f"No model clearly beats guessing on {label}.", [
            scores,
            f"There is a pattern by {contest.pattern.label}{remedy}.",
            _ADVICE,
        ]
    if unread := [name for f in findings if f.code == "unread_text" for name in f.columns]:
        return f"No model beats guessing at {target}, but free text was not tested.", [
            scores,
            f"The words in {quote_all(unread, 3)} were not read, and may hold the answer.",
            _ADVICE,
        ]

    # A score below guessing is bad luck, and rules out nothing.
    high = contest.skill_range[1] - min(contest.skill_value, 0)
    bounded = scored.board.has_interval(contest.skill.metric) and not math.isnan(high)
    if bounded and high < NOTHING_USEFUL:
        tried = "these models" if scored.fitted_here else "these predictions"
        return f"There is nothing useful here for predicting {target}.", [
            scores,
            f"There are enough {units(scored)} to say that {tried} add little or nothing.",
            _ADVICE,
        ]
    upper = ""
    if bounded:
        highest = min(1.0, contest.skill.chance + high * (1 - contest.skill.chance))
        upper = (
            f", though its {contest.skill.metric.label} could be as high as {number(highest, 2)}"
        )
    question = f"{target} can be predicted" if scored.fitted_here else f"this predicts {target}"
    return f"Too few {units(scored)} to tell whether {question}.", [
        scores,
        f"Any lead may be chance{upper}.",
        f"{_ADVICE} More {units(scored)} may settle it.",
    ]


def _naive_forecast_suffices(scored: Scored, scores: str) -> Wording:
    contest, rival = scored.contest, str(rival_name(scored))
    target = quote(scored.dataset.target.name)
    own, naive = contest.headline.value, scored.board.value(contest.rival, contest.metric)
    behind = own is not None and (naive - own) * contest.metric.direction > 0
    if behind and score(contest.headline) != rival_score(scored):
        headline = f"{capitalised(rival)} did better than any model at predicting {target}."
        return headline, [scores, f"Use {rival}, which needs no model."]
    return f"No model clearly predicts {target} better than {rival}.", [
        scores,
        f"Any lead varies too much from period to period to count on, so use {rival} for now.",
    ]
