"""What the verdicts' sentences share."""

from typing import NamedTuple

from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.selection import NAIVE
from reporter.records import BASELINE
from reporter.wording import number, places_for, quote


class Wording(NamedTuple):
    headline: str
    sentences: list[str]
    remedy: str = ""  # what to type


def rival_name(evaluation: Evaluation) -> str | None:
    """The best blind guess, unless it is the usual one."""
    if evaluation.selection.rival != BASELINE:
        return evaluation.selection.rival.removeprefix(NAIVE)
    return "guessing the median" if evaluation.selection.metric.median_guesses_best else None


def rival_score(evaluation: Evaluation) -> str:
    selection = evaluation.selection
    value = evaluation.intervals.value(selection.rival, selection.metric)
    return number(value, places_for(selection.headline))


def limits_of_test(evaluation: Evaluation) -> list[str]:
    sentences = []
    if evaluation.selection.has_signal and evaluation.intervals.too_few_blocks:
        sentences.append(
            f"The score holds for these {evaluation.design.units} only, as they are so few."
        )
    if evaluation.dataset.weight and evaluation.winner.classes:
        sentences.append(
            f"Counts of tested cases are weighted by {quote(evaluation.dataset.weight)}."
        )
    if evaluation.dataset.time and not evaluation.external:
        sentences.append("This tests models on later rows, and builds no lagged forecast.")
    return sentences
