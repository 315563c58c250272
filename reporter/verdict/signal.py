"""The words for a model that beats every blind guess."""

import math

from reporter.evaluation.design import Design
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.metrics import MAE, RMSE
from reporter.evaluation.skill import RANK_SKILL, error_of_median
from reporter.records import BASELINE, FEWEST_OF_A_CLASS, Classification
from reporter.verdict.phrases import Wording, rival_name, rival_score
from reporter.wording import (
    capitalised,
    listing,
    number,
    per_hundred,
    places_for,
    quote,
    score,
    with_unit,
)

_GRADES = (
    (0.93, "very well"),
    (0.7, "well"),
    (0.35, "moderately well"),
    (-math.inf, "only weakly"),
)
_MARGINS = ((0.7, "far better"), (0.35, "better"), (-math.inf, "a little better"))


def word_signal(
    evaluation: Evaluation, classification: Classification | None, simplest: str, unit: str | None
) -> Wording:
    selection, winner = (
        evaluation.selection,
        evaluation.candidates[evaluation.selection.winner].phrase,
    )
    subject = "The data" if evaluation.held_out and not selection.named else capitalised(winner)
    headline = f"{subject} predicts {quote(evaluation.dataset.target.name)} {_grade(evaluation)}."

    sentences = [f"{_where(evaluation)}, {_in_practice(evaluation, classification, unit)}."]
    if classification and selection.rival != BASELINE:
        sentences.append(
            f"Its {selection.metric.label} is {score(selection.headline)}, against "
            f"{rival_score(evaluation)} for {rival_name(evaluation)}."
        )
    return Wording(headline, [*sentences, _winner(evaluation, simplest)])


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
    if evaluation.validation.scheme == "test":
        return "In the test file"
    # A few groups say nothing of a new one.
    few = evaluation.intervals.too_few_blocks and not evaluation.design.ordered
    return (Design(dataset) if few else evaluation.design).where


def _winner(evaluation: Evaluation, simplest: str) -> str:
    selection, candidates = evaluation.selection, evaluation.candidates
    if len(candidates) <= 2 or selection.named:
        return ""
    text = f"{capitalised(candidates[selection.winner].phrase)} did best"
    if selection.chosen_by is not selection.metric:
        text += f" by {selection.chosen_by.label}"
    if simplest != selection.winner and not candidates[simplest].custom:
        return f"{text}; {candidates[simplest].phrase} is simpler, and could not be told from it."
    if ties := [candidates[name].phrase for name in selection.ties]:
        text += f", but {listing(ties, 2)} could not be told from it"
    return f"{text}."


def _in_practice(
    evaluation: Evaluation, classification: Classification | None, unit: str | None
) -> str:
    target, winner = evaluation.dataset.target, evaluation.winner
    if classification is None:
        return _errors_in_practice(evaluation, unit)
    confusion = winner.confusion()
    if target.task == "multiclass" and confusion is not None:
        commonest = per_hundred(winner.class_shares().max())
        return (
            f"the model named the right one of {len(target.classes)} classes for about "
            f"{per_hundred(confusion.trace() / confusion.sum())} of every 100 rows; always naming "
            f"the commonest gets {commonest}"
        )
    cases = f"rows where {quote(target.name)} is {quote(str(target.positive))}"
    if evaluation.intervals.smallest_class < FEWEST_OF_A_CLASS:
        return f"the model picked out {cases}, but too few were tested to say how well"
    if classification.speaks_of_ranking and classification.top_tenth is not None:
        return (
            f"the model's top-scored tenth held about {per_hundred(classification.top_tenth)} "
            f"of every 100 {cases}; a tenth picked at random would hold 10"
        )
    if confusion is None:
        area = per_hundred(evaluation.selection.skill.metric.value(winner))
        return f"the model scored {cases} above the others in about {area} of every 100 pairs"
    false_alarms, found = confusion[:, 1] / confusion.sum(axis=1)
    return (
        f"the model found about {per_hundred(found)} of every 100 {cases}, and wrongly flagged "
        f"about {per_hundred(false_alarms)} of every 100 others"
    )


def _errors_in_practice(evaluation: Evaluation, unit: str | None) -> str:
    selection, intervals = evaluation.selection, evaluation.intervals
    rival = rival_name(evaluation) or "always guessing the average"
    if (
        selection.skill is RANK_SKILL
        and not selection.metric.median_guesses_best
        and selection.rival == BASELINE
    ):
        return (
            "the model put rows in order from low to high better than chance (rank correlation "
            f"{number(selection.skill_value, 2)}). A few extreme rows make RMSE unreliable"
        )
    error = with_unit(score(selection.headline), unit)
    against = f"against {with_unit(rival_score(evaluation), unit)} for {rival}"
    if selection.metric.median_guesses_best:
        return f"the model was off by {error} on average, {against}"
    if selection.metric is RMSE and not selection.heavy_tail:
        return f"the model's typical error was {error}, {against}"
    own, guess = intervals.estimate(selection.winner, MAE), intervals.value(selection.rival, MAE)
    if selection.rival == BASELINE:
        guess, rival = error_of_median(evaluation.winner), "guessing the median"
    against = f"against {with_unit(number(guess, places_for(own)), unit)} for {rival}"
    return f"the model was off by {with_unit(score(own), unit)} on average, {against}"
