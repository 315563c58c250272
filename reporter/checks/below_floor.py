"""A headline, or a latest period, that does not meet the agreed `--min-score`."""

from collections.abc import Iterator

from reporter.checks.check import Answer, Reply, declare
from reporter.checks.latest_period import complete_scores
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.metrics import Metric
from reporter.records import Estimate, Finding
from reporter.wording import capitalised, interval, number, places_apart, quote

MOST_FINDINGS = 3


@declare("below_floor", "Does the score meet the agreed floor?")
def check(evaluation: Evaluation) -> Reply:
    if (floor := evaluation.floor) is None:
        return Answer(not_applicable="No --min-score was given.")
    found = [*_of_headline(evaluation, floor), *_of_latest_period(evaluation, floor)]
    failing = [finding for finding in found if finding.severity == "critical"]
    return Answer(failing[:MOST_FINDINGS] or found[:1])


def _whose(evaluation: Evaluation, name: str) -> str:
    return f" of {quote(name)}" if evaluation.in_use[1:] else ""


def _of_headline(evaluation: Evaluation, floor: float) -> Iterator[Finding]:
    selection, metric = evaluation.selection, evaluation.selection.metric
    for name in evaluation.in_use:
        score = selection.headline if name == selection.winner else evaluation.score(name)
        if score.value is None and name != selection.winner:  # the metric does not suit it
            continue
        worst = score.low if metric.higher_is_better else score.high
        if (fails := _misses(score.value, floor, metric)) or _misses(worst, floor, metric):
            telling = score.value if fails or worst is None else worst
            yield _finding(
                f"The score{_whose(evaluation, name)}", score, telling, floor, metric, fails=fails
            )


def _of_latest_period(evaluation: Evaluation, floor: float) -> Iterator[Finding]:
    """One period is noisy, so it fails only if its whole interval does."""
    metric = evaluation.selection.metric
    for name in evaluation.in_use:
        for period, score in complete_scores(evaluation, name)[-1:]:
            if _misses(score.value, floor, metric):
                fails = _misses(score.high if metric.higher_is_better else score.low, floor, metric)
                subject = f"In {period}, the score{_whose(evaluation, name)}"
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
    label, places = capitalised(metric.label), places_apart(score, telling, floor)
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
