"""A score that has fallen in the latest complete period."""

import numpy as np

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.evaluation.evaluation import Evaluation
from reporter.monitoring.significance import Gap, real, standard_error
from reporter.records import Estimate, Finding
from reporter.wording import number, places_for, quote, quote_all, score_with_interval

FEWEST_EARLIER = 3
CHANCE, CHANCE_AMONG_PERIODS = 0.0014, 0.02
MATTERS = 0.05  # of the earlier score


@declare("latest_period", "Does the score hold in the latest complete period?")
def check(evaluation: Evaluation) -> Reply:
    fallen, metric, names = {}, evaluation.selection.metric, evaluation.in_use
    tested = False
    for name in names:
        *earlier, (period, now) = complete_scores(evaluation, name) or [("", Estimate(value=None))]
        if len(earlier) < FEWEST_EARLIER:
            continue
        tested, usual = True, float(np.median([each.value or 0 for _, each in earlier]))
        fall = (usual - (now.value or 0)) * metric.direction
        if _has_fallen(fall, MATTERS * abs(usual), now, [each for _, each in earlier]):
            whose = f"The {metric.label} of {quote(name)}" if names[1:] else f"Its {metric.label}"
            fallen[name] = (
                period,
                (
                    f"{whose} is {score_with_interval(now)} there, against about "
                    f"{number(usual, places_for(now))} in the {len(earlier)} periods before."
                ),
            )
    if not fallen:
        return PASSED if tested else Answer(not_applicable="There are too few complete periods.")
    subject = "The model is"
    if names[1:]:
        subject = f"{quote_all(list(fallen), 3)} {'are' if len(fallen) > 1 else 'is'}"
    periods, sentences = zip(*fallen.values(), strict=True)
    return Finding(
        code="latest_period",
        severity="warning",
        priority=4,
        columns=list(fallen) if names[1:] else [],
        title=f"{subject} worse in the latest complete period, {periods[0]}.",
        text=" ".join(sentences),
    )


def complete_scores(evaluation: Evaluation, name: str) -> list[tuple[str, Estimate]]:
    """Those with an interval, provided that the latest has one."""
    scores = [(each.period, each.scores[name]) for each in evaluation.periods if each.complete]
    measured = [(period, score) for period, score in scores if score.low is not None]
    return measured if measured[-1:] == scores[-1:] else []


def _has_fallen(fall: float, least: float, now: Estimate, earlier: list[Estimate]) -> bool:
    """By more than sampling explains, and than periods have differed by before."""
    errors = np.array([standard_error(each) for each in (now, *earlier)], dtype=float)
    values, periods = np.array([each.value for each in earlier], dtype=float), len(earlier)
    sampling = np.hypot(errors[0], 1.25 * np.median(errors[1:]) / np.sqrt(periods))
    spread = 1.48 * np.median(np.abs(values - np.median(values)))
    beyond_sampling = real(Gap.of(fall, sampling, least), level=CHANCE)
    unusual = real(Gap.of(fall, spread, least, periods), level=CHANCE_AMONG_PERIODS)
    return bool(fall > 0 and beyond_sampling and unusual)
