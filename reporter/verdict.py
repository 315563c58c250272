"""Scores and findings become a status, and the sentences that a manager reads."""

import math
from collections.abc import Sequence

from reporter.checks.check import Scored
from reporter.evaluation.metrics import MAE, RMSE
from reporter.evaluation.skill import RANK_SKILL
from reporter.records import BASELINE, FEWEST_OF_A_CLASS, Classification, Finding, Status, Verdict
from reporter.wording import (
    capitalised,
    listing,
    number,
    option,
    per_hundred,
    places_for,
    quote,
    quote_all,
    score,
)

NOTHING_USEFUL = 0.2  # an upper limit of skill below this rules out a useful model
_GRADES = (
    (0.93, "very well"),
    (0.7, "well"),
    (0.35, "moderately well"),
    (-math.inf, "only weakly"),
)
_DOUBTS = {
    "suspected_leak": "{column} may give the answer away",
    "grouped_rows": "it may not hold for a new {column}",
    "time_order": "it may not hold for the future",
}


def reach_verdict(
    scored: Scored, findings: Sequence[Finding], classification: Classification | None
) -> Verdict:
    contest = scored.contest
    doubts = [f for f in findings if f.code in _DOUBTS and f.severity == "critical"]
    status: Status = "no_signal" if not contest.has_signal else "suspect" if doubts else "signal"
    leaders = [name for name in scored.labels if name == contest.winner or name in contest.ties]
    reversals = [
        f for f in findings if (f.code, f.columns) == ("reversed_scores", [contest.winner])
    ]
    if status == "no_signal" and reversals:
        headline, sentences = reversals[0].title, [reversals[0].text]
    elif status == "no_signal":
        headline, sentences = _no_signal(scored)
    elif status == "suspect":
        headline, sentences = _suspect(scored, doubts[0])
    else:
        headline, sentences = _signal(scored, classification, leaders[0])
    if leaks := [name for f in findings if f.code == "target_leak" for name in f.columns]:
        names = quote_all(leaks, 3)
        sentences.append(f"This is without {names}, which gave the answer away.")
        if status == "no_signal":
            headline = f"Without {names}, {headline[0].lower()}{headline[1:]}"
    baseline = scored.board.value(BASELINE, contest.metric)
    return Verdict(
        status=status,
        model=contest.winner,
        metric=contest.metric.name,
        value=contest.headline.value,
        low=contest.headline.low,
        high=contest.headline.high,
        baseline=None if math.isnan(baseline) else baseline,
        ties=contest.ties,
        simplest=leaders[0],
        headline=headline,
        text=" ".join(filter(None, sentences)),
        metric_reliable=not contest.heavy_tail or contest.metric is MAE,
    )


def _name(scored: Scored, model: str) -> str:
    """As it stands in mid-sentence."""
    label = scored.labels[model]
    if model in scored.users_models:
        return quote(label)
    article = "the " if label.endswith(("tree", "forest", "network")) else ""
    return article + label.lower()


def _signal(
    scored: Scored, classification: Classification | None, simplest: str
) -> tuple[str, list[str]]:
    contest = scored.contest
    skill = contest.skill_value**2 if contest.skill is RANK_SKILL else contest.skill_value
    grade = next(words for least, words in _GRADES if not skill < least)
    winner = _name(scored, contest.winner)
    subject = "The data" if scored.fitted_here else winner
    headline = f"{subject} predicts {quote(scored.dataset.target.name)} {grade}."

    rivals = len(scored.labels) > 2
    opening = f"{capitalised(winner)} {'did best' if rivals else 'beats guessing'}."
    where = "On rows it had not seen" if scored.fitted_here else f"On {len(scored.rows):,} rows"
    if scored.dataset.time and scored.fitted_here:
        where = "On later rows"
    elif scored.dataset.group and scored.fitted_here:
        where = f"For a new {quote(scored.dataset.group)}"
    in_practice = f"{where}, {_in_practice(scored, classification)}."
    ties = ""
    if contest.ties:
        names = listing([_name(scored, name) for name in contest.ties], 4)
        ties = f"{capitalised(names)} did as well, within the margin of error"
        if simplest != contest.winner and scored.fitted_here:
            several = len(contest.ties) > 1
            ties += (
                f"; {_name(scored, simplest)} is the simplest" if several else ", and is simpler"
            )
        ties += "."
    return headline, [opening, in_practice, ties]


def _in_practice(scored: Scored, classification: Classification | None) -> str:
    target, winner = scored.dataset.target, scored.winner
    if classification is None:
        return _errors_in_practice(scored)
    confusion = winner.confusion()
    if target.task == "multiclass" and confusion is not None:
        commonest = per_hundred(winner.class_rows().max() / len(winner.truth))
        return (
            f"it named the right one of {len(target.classes)} classes for about "
            f"{per_hundred(confusion.trace() / confusion.sum())} of every 100 rows; always naming "
            f"the commonest gets {commonest}"
        )
    cases = f"rows where {quote(target.name)} is {quote(str(target.positive))}"
    if scored.board.smallest_class < FEWEST_OF_A_CLASS:
        return f"it picked out {cases} better than chance, but too few were tested to say how well"
    if classification.speaks_of_ranking and classification.top_tenth is not None:
        return (
            f"the top-scored tenth of rows held about {per_hundred(classification.top_tenth)} of "
            f"every 100 {cases}; a tenth picked at random would hold 10"
        )
    if confusion is None:
        area = per_hundred(scored.contest.skill.metric.value(winner))
        return f"it scored {cases} above the others in about {area} of every 100 pairs"
    false_alarms, found = confusion[:, 1] / confusion.sum(axis=1)
    return (
        f"it found about {per_hundred(found)} of every 100 {cases}, and wrongly flagged about "
        f"{per_hundred(false_alarms)} of every 100 others"
    )


def _errors_in_practice(scored: Scored) -> str:
    contest = scored.contest
    if contest.skill is RANK_SKILL:
        return (
            "it put rows in order from low to high better than chance (rank correlation "
            f"{number(contest.skill_value, 2)}). A few extreme rows make RMSE unreliable"
        )
    if contest.metric is RMSE and not contest.heavy_tail:
        guess = number(scored.board.value(BASELINE, RMSE), places_for(contest.headline))
        return (
            f"its typical error was {score(contest.headline)}, against {guess} for always "
            "guessing the average"
        )
    places = places_for(scored.board.estimate(contest.winner, MAE))
    error, guess = (number(scored.board.value(n, MAE), places) for n in (contest.winner, BASELINE))
    return f"it was off by {error} on average, against {guess} for always guessing the average"


def _suspect(scored: Scored, doubt: Finding) -> tuple[str, list[str]]:
    contest, column = scored.contest, quote_all(doubt.columns, 3)
    assert doubt.alternative is not None
    other = doubt.alternative
    flag, question = {
        "suspected_leak": (
            "--ignore",
            f"Ask whether {column} can be known before the outcome. If not,",
        ),
        "grouped_rows": ("--group", "If it will be used on new ones,"),
        "time_order": ("--time", "If it will be used to forecast,"),
    }[doubt.code]
    options = " ".join(option(flag, name) for name in doubt.columns)
    return f"Do not rely on this score yet: {_DOUBTS[doubt.code].format(column=column)}.", [
        f"{capitalised(_name(scored, contest.winner))} reaches {contest.metric.label} "
        f"{score(contest.headline)}. {other.label}, that becomes {score(other.score)}.",
        f"{question} go by the second score, and run again with {options}.",
    ]


def _no_signal(scored: Scored) -> tuple[str, list[str]]:
    contest, target = scored.contest, quote(scored.dataset.target.name)
    label, (low, high) = contest.metric.label, contest.skill_range
    high -= min(contest.skill_value, 0)  # a score below guessing is bad luck, and rules out nothing
    baseline = number(scored.board.value(BASELINE, contest.metric), places_for(contest.headline))
    best = (
        "The best model" if len(scored.labels) > 2 else capitalised(_name(scored, contest.winner))
    )
    scores = f"{best} has {label} {score(contest.headline)}, against {baseline} for guessing"
    scores += ", after allowing for luck." if scored.fitted_here and contest.ties else "."
    advice = "No model is recommended."
    if contest.beats_baseline:
        return f"No model forecasts {target} better than “the same as recently”.", [
            scores,
            "But repeating the latest values does as well, within the margin of error.",
            advice,
        ]
    if high < NOTHING_USEFUL and scored.board.has_interval(contest.skill.metric):
        return f"There is nothing useful here for predicting {target}.", [
            scores,
            "There are enough rows to rule out more than a slight effect.",
            advice,
        ]
    if low > 0 and scored.board.has_interval(contest.skill.metric):
        return f"No model clearly beats guessing on {label}.", [
            scores,
            f"There is a pattern by {contest.skill.metric.label}, so another --metric may suit.",
            advice,
        ]
    chance = contest.skill.chance
    upper = ""
    if scored.board.has_interval(contest.skill.metric) and not math.isnan(high):
        highest = number(min(1.0, chance + high * (1 - chance)), 2)
        upper = f", though its {contest.skill.metric.label} could be as high as {highest}"
    lacking = "groups" if scored.dataset.group else "rows"
    return f"Too few {lacking} to tell whether {target} can be predicted.", [
        scores,
        f"That may be chance{upper}.",
        f"{advice} More data would settle it.",
    ]
