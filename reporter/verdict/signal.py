"""The words for a model that beats every blind guess."""

import math

from reporter.checks.check import Scored
from reporter.evaluation.metrics import MAE, RMSE
from reporter.evaluation.skill import RANK_SKILL, error_of_median
from reporter.records import BASELINE, FEWEST_OF_A_CLASS, Classification
from reporter.verdict.phrases import Wording, model_name, rival_name, rival_score
from reporter.wording import capitalised, listing, number, per_hundred, places_for, quote, score

_GRADES = (
    (0.93, "very well"),
    (0.7, "well"),
    (0.35, "moderately well"),
    (-math.inf, "only weakly"),
)
_MARGINS = ((0.7, "far better"), (0.35, "better"), (-math.inf, "a little better"))


def word_signal(scored: Scored, classification: Classification | None, simplest: str) -> Wording:
    contest, winner = scored.contest, model_name(scored, scored.contest.winner)
    subject = "The data" if scored.held_out else winner
    headline = f"{subject} predicts {quote(scored.dataset.target.name)} {_grade(scored)}."

    opening = "did best" if len(scored.labels) > 2 else "beats guessing"
    if contest.chosen_by is not contest.metric:
        opening += f" by {contest.chosen_by.label}"
    sentences = [
        f"{capitalised(winner)} {opening}.",
        f"{_where(scored)}, {_in_practice(scored, classification)}.",
    ]
    if classification and contest.rival != BASELINE:
        sentences.append(
            f"Its {contest.metric.label} is {score(contest.headline)}, against "
            f"{rival_score(scored)} for {rival_name(scored)}."
        )
    return headline, [*sentences, _ties(scored, simplest)]


def _grade(scored: Scored) -> str:
    """Beside a naive forecast, only what that leaves unexplained counts."""
    contest, power = scored.contest, 2 if scored.contest.skill is RANK_SKILL else 1
    skill = max(contest.skill_value, 0) ** power
    if contest.rival == BASELINE:
        return next(words for least, words in _GRADES if not skill < least)
    known = contest.skill.of(scored.board.models[contest.rival])
    known = max(known, 0) ** power
    gained = (skill - known) / max(1 - known, 1e-9)
    margin = next(words for least, words in _MARGINS if not gained < least)
    return f"{margin} than {rival_name(scored)}"


def _where(scored: Scored) -> str:
    dataset = scored.dataset
    if not scored.held_out:
        return f"On {len(scored.rows):,} rows"
    if dataset.time:
        return "On later rows"
    if dataset.group and not scored.board.too_few_blocks:
        return f"For a new {quote(dataset.group)}"
    return "On rows it had not seen"


def _ties(scored: Scored, simplest: str) -> str:
    contest = scored.contest
    if not contest.ties:
        return ""
    names = listing([model_name(scored, name) for name in contest.ties], 4)
    text = f"{capitalised(names)} could not be told from it on these rows"
    if simplest != contest.winner and simplest not in scored.users_models:
        several = len(contest.ties) > 1
        text += (
            f"; {model_name(scored, simplest)} is the simplest" if several else ", and is simpler"
        )
    return f"{text}."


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
    contest, board = scored.contest, scored.board
    rival = rival_name(scored) or "always guessing the average"
    if contest.skill is RANK_SKILL and contest.metric is not MAE and contest.rival == BASELINE:
        return (
            "it put rows in order from low to high better than chance (rank correlation "
            f"{number(contest.skill_value, 2)}). A few extreme rows make RMSE unreliable"
        )
    against = f"against {rival_score(scored)} for {rival}"
    if contest.metric is MAE:
        return f"it was off by {score(contest.headline)} on average, {against}"
    if contest.metric is RMSE and not contest.heavy_tail:
        return f"its typical error was {score(contest.headline)}, {against}"
    own, guess = board.estimate(contest.winner, MAE), board.value(contest.rival, MAE)
    if contest.rival == BASELINE:
        guess, rival = error_of_median(scored.winner.truth), "guessing the median"
    against = f"against {number(guess, places_for(own))} for {rival}"
    return f"it was off by {score(own)} on average, {against}"
