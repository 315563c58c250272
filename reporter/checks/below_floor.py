"""A headline, or a latest period, that does not meet the agreed `--min-score`."""

from collections.abc import Iterator

from reporter.checks.check import Answer, Reply, declare
from reporter.checks.latest_period import complete_scores
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.metrics import Metric
from reporter.records import Estimate, Finding
from reporter.wording import capitalised, interval, number, places_for, quote


@declare("below_floor", "Does the score meet the agreed floor?")
def check(evaluation: Evaluation) -> Reply:
    if (floor := evaluation.floor) is None:
        return Answer(not_applicable="No --min-score was given.")
    found = [*_of_headline(evaluation, floor), *_of_latest_period(evaluation, floor)]
    return Answer(sorted(found, key=lambda finding: finding.severity != "critical")[:1])


def _of_headline(evaluation: Evaluation, floor: float) -> Iterator[Finding]:
    metric, score = evaluation.selection.metric, evaluation.selection.headline
    worst = score.low if metric.higher_is_better else score.high
    if (fails := _misses(score.value, floor, metric)) or _misses(worst, floor, metric):
        telling = score.value if fails or worst is None else worst
        yield _finding("The score", score, telling, floor, metric, fails=fails)


def _of_latest_period(evaluation: Evaluation, floor: float) -> Iterator[Finding]:
    """One period is noisy, so it fails only if its whole interval does."""
    metric, names = evaluation.selection.metric, evaluation.in_use
    for name in names:
        if not (scores := complete_scores(evaluation, name)):
            continue
        period, score = scores[-1]
        # A column that never met the floor is not the one that it was agreed for.
        ever_met = any(not _misses(each.value, floor, metric) for _, each in scores)
        if _misses(score.value, floor, metric) and (
            ever_met or name == evaluation.selection.winner
        ):
            fails = _misses(score.high if metric.higher_is_better else score.low, floor, metric)
            subject = f"In {period}, the score{f' of {quote(name)}' * (len(names) > 1)}"
            yield _finding(subject, score, score.value, floor, metric, fails=fails)


def _misses(figure: float | None, floor: float, metric: Metric) -> bool:
    return figure is None or (figure - floor) * metric.direction < 0


def _finding(
    subject: str,
    score: Estimate,
    telling: float | None,
    floor: float,
    metric: Metric,
    *,
    fails: bool,
) -> Finding:
    limit, side = ("floor", "below") if metric.higher_is_better else ("ceiling", "above")
    label, places = capitalised(metric.label), _places_that_differ(score, telling, floor)
    text = f"{label} is {number(score.value, places)}, and the {limit} is {floor:,.10g}."
    if score.low is None:
        text += " There are too few rows for an interval."
    else:
        text += f" Its interval runs from {interval(score, places)}."
    return Finding(
        code="below_floor",
        severity="critical" if fails else "warning",
        priority=4,
        title=f"{subject} {'is' if fails else 'may be'} {side} the agreed {limit}.",
        text=text,
    )


def _places_that_differ(score: Estimate, figure: float | None, floor: float) -> int:
    fewest = places_for(score)
    differing = (n for n in range(fewest, fewest + 5) if number(figure, n) != number(floor, n))
    return next(differing, fewest)
