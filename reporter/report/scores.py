"""The models' scores, as every section reads them."""

from reporter import wording
from reporter.records import BASELINE, Estimate, RunResult


def ranked_models(result: RunResult) -> list[str]:
    """The winner, then the rest from best to worst, without the baseline."""
    sign = -1 if result.metrics[result.verdict.metric].higher_is_better else 1

    def rank(name: str) -> tuple[bool, bool, float]:
        value = score_of(result, name).value
        return name != result.verdict.model, value is None, sign * (value or 0)

    return sorted((name for name in result.models if name != BASELINE), key=rank)


def score_of(result: RunResult, model: str, metric: str | None = None) -> Estimate:
    """The winner's in the verdict's metric is the headline, so that a report gives it one way."""
    verdict = result.verdict
    if model == verdict.model and metric in (None, verdict.metric):
        return verdict.estimate
    return result.models[model].metrics.get(metric or verdict.metric, Estimate(value=None))


def luck_note(result: RunResult) -> str:
    """A sentence to end a caption with, where the winner's own predictions score otherwise."""
    verdict = result.verdict
    plain = result.models[verdict.model].metrics.get(verdict.metric, verdict.estimate)
    figure = wording.number(plain.value, wording.places_for(verdict.estimate))
    if figure == wording.score(verdict.estimate):
        return ""
    label = result.metrics[verdict.metric].label
    return f" The winner's {label} allows for the luck of winning; before that it was {figure}."


def shared_places(estimates: list[Estimate]) -> int:
    """Decimal places for a column of scores: the first's, which is the one that matters."""
    return next((wording.places_for(each) for each in estimates if each.value is not None), 2)


def span_of(score: Estimate) -> tuple[float, float] | None:
    return None if score.low is None or score.high is None else (score.low, score.high)


def direction(result: RunResult) -> str:
    higher = result.metrics[result.verdict.metric].higher_is_better
    return f"{'higher' if higher else 'lower'} is better"
