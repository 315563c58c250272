"""A headline that does not meet the agreed `--min-score`."""

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.evaluation.evaluation import Evaluation
from reporter.records import Estimate, Finding
from reporter.wording import capitalised, interval, number, places_for


@declare("below_floor", "Does the score meet the agreed floor?")
def check(evaluation: Evaluation) -> Reply:
    floor, metric, score = (
        evaluation.floor,
        evaluation.selection.metric,
        evaluation.selection.headline,
    )
    if floor is None:
        return Answer(not_applicable="No --min-score was given.")
    limit, side = ("floor", "below") if metric.higher_is_better else ("ceiling", "above")
    label, worst = capitalised(metric.label), score.low if metric.higher_is_better else score.high
    fails = score.value is None or (score.value - floor) * metric.direction < 0
    if not fails and worst is not None and (worst - floor) * metric.direction >= 0:
        return PASSED
    places = _places_that_differ(score, score.value if fails or worst is None else worst, floor)
    text = f"{label} is {number(score.value, places)}, and the {limit} is {floor:,.10g}."
    if worst is None:
        text += " There are too few rows for an interval."
    else:
        text += f" Its interval runs from {interval(score, places)}."
    return Finding(
        code="below_floor",
        severity="critical" if fails else "warning",
        priority=4,
        title=f"The score {'is' if fails else 'may be'} {side} the agreed {limit}.",
        text=text,
    )


def _places_that_differ(score: Estimate, figure: float | None, floor: float) -> int:
    fewest = places_for(score)
    differing = (n for n in range(fewest, fewest + 5) if number(figure, n) != number(floor, n))
    return next(differing, fewest)
