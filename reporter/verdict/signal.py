"""The words for a model that beats every blind guess."""

import math

from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.metrics import MAE, RMSE
from reporter.evaluation.skill import RANK_SKILL, error_of_median
from reporter.records import BASELINE, FEWEST_OF_A_CLASS, Classification
from reporter.verdict.phrases import Wording, rival_name, rival_score
from reporter.wording import capitalised, listing, number, per_hundred, places_for, quote, score

_GRADES = (
    (0.93, "very well"),
    (0.7, "well"),
    (0.35, "moderately well"),
    (-math.inf, "only weakly"),
)
_MARGINS = ((0.7, "far better"), (0.35, "better"), (-math.inf, "a little better"))


def word_signal(
    evaluation: Evaluation, classification: Classification | None, simplest: str
) -> Wording:
    selection, winner = (
        evaluation.selection,
        evaluation.candidates[evaluation.selection.winner].phrase,
    )
    subject = "The data" if evaluation.held_out else winner
    headline = f"{subject} predicts {quote(evaluation.dataset.target.name)} {_grade(evaluation)}."

    opening = "did best" if len(evaluation.candidates) > 2 else "beats guessing"
    if selection.chosen_by is not selection.metric:
        opening += f" by {selection.chosen_by.label}"
    sentences = [
        f"{capitalised(winner)} {opening}.",
        f"{_where(evaluation)}, {_in_practice(evaluation, classification)}.",
    ]
    if classification and selection.rival != BASELINE:
        sentences.append(
            f"Its {selection.metric.label} is {score(selection.headline)}, against "
            f"{rival_score(evaluation)} for {rival_name(evaluation)}."
        )
    return headline, [*sentences, _ties(evaluation, simplest)]


def _grade(evaluation: Evaluation) -> str:
    """Beside a naive forecast, only what that leaves unexplained counts."""
    selection, power = evaluation.selection, 2 if evaluation.selection.skill is RANK_SKILL else 1
    skill = max(selection.skill_value, 0) ** power
    if selection.rival == BASELINE:
        return next(words for least, words in _GRADES if not skill < least)
    known = selection.skill.of(evaluation.intervals.models[selection.rival])
    known = max(known, 0) ** power
    gained = (skill - known) / max(1 - known, 1e-9)
    margin = next(words for least, words in _MARGINS if not gained < least)
    return f"{margin} than {rival_name(evaluation)}"


def _where(evaluation: Evaluation) -> str:
    dataset = evaluation.dataset
    if not evaluation.held_out:
        return f"On {len(evaluation.rows):,} rows"
    if dataset.time:
        return "On later rows"
    if dataset.group and not evaluation.intervals.too_few_blocks:
        return f"For a new {quote(dataset.group)}"
    return "On rows it had not seen"


def _ties(evaluation: Evaluation, simplest: str) -> str:
    selection = evaluation.selection
    if not selection.ties:
        return ""
    names = listing([evaluation.candidates[name].phrase for name in selection.ties], 4)
    text = f"{capitalised(names)} could not be told from it on these rows"
    if simplest != selection.winner and not evaluation.candidates[simplest].custom:
        several = len(selection.ties) > 1
        text += (
            f"; {evaluation.candidates[simplest].phrase} is the simplest"
            if several
            else ", and is simpler"
        )
    return f"{text}."


def _in_practice(evaluation: Evaluation, classification: Classification | None) -> str:
    target, winner = evaluation.dataset.target, evaluation.winner
    if classification is None:
        return _errors_in_practice(evaluation)
    confusion = winner.confusion()
    if target.task == "multiclass" and confusion is not None:
        commonest = per_hundred(winner.class_rows().max() / len(winner.truth))
        return (
            f"it named the right one of {len(target.classes)} classes for about "
            f"{per_hundred(confusion.trace() / confusion.sum())} of every 100 rows; always naming "
            f"the commonest gets {commonest}"
        )
    cases = f"rows where {quote(target.name)} is {quote(str(target.positive))}"
    if evaluation.intervals.smallest_class < FEWEST_OF_A_CLASS:
        return f"it picked out {cases} better than chance, but too few were tested to say how well"
    if classification.speaks_of_ranking and classification.top_tenth is not None:
        return (
            f"the top-scored tenth of rows held about {per_hundred(classification.top_tenth)} of "
            f"every 100 {cases}; a tenth picked at random would hold 10"
        )
    if confusion is None:
        area = per_hundred(evaluation.selection.skill.metric.value(winner))
        return f"it scored {cases} above the others in about {area} of every 100 pairs"
    false_alarms, found = confusion[:, 1] / confusion.sum(axis=1)
    return (
        f"it found about {per_hundred(found)} of every 100 {cases}, and wrongly flagged about "
        f"{per_hundred(false_alarms)} of every 100 others"
    )


def _errors_in_practice(evaluation: Evaluation) -> str:
    selection, intervals = evaluation.selection, evaluation.intervals
    rival = rival_name(evaluation) or "always guessing the average"
    if (
        selection.skill is RANK_SKILL
        and not selection.metric.median_guesses_best
        and selection.rival == BASELINE
    ):
        return (
            "it put rows in order from low to high better than chance (rank correlation "
            f"{number(selection.skill_value, 2)}). A few extreme rows make RMSE unreliable"
        )
    against = f"against {rival_score(evaluation)} for {rival}"
    if selection.metric.median_guesses_best:
        return f"it was off by {score(selection.headline)} on average, {against}"
    if selection.metric is RMSE and not selection.heavy_tail:
        return f"its typical error was {score(selection.headline)}, {against}"
    own, guess = intervals.estimate(selection.winner, MAE), intervals.value(selection.rival, MAE)
    if selection.rival == BASELINE:
        guess, rival = error_of_median(evaluation.winner.truth), "guessing the median"
    against = f"against {number(guess, places_for(own))} for {rival}"
    return f"it was off by {score(own)} on average, {against}"
