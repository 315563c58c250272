"""Intervals and paired tests for predictions made elsewhere, where nothing was fitted or tuned."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy import stats

from reporter.data.arrays import Floats, Ints, Mask
from reporter.evaluation.bootstrap import Weights
from reporter.evaluation.intervals import Intervals
from reporter.evaluation.metrics import ROC_AUC, Metric
from reporter.evaluation.predictions import Predictions
from reporter.monitoring.significance import Z_95
from reporter.records import BASELINE, Comparison, Estimate


class BootstrapIntervals(Intervals):
    """The ordinary bootstrap, which also serves where rows come in groups or in time order."""

    _WIDER = _SKEW_KEPT = 1

    def _scoring_weights(self, design: Weights) -> Weights:
        return design

    def describe(self, draws: str) -> str:
        return f"Intervals are 95%, from {draws}."

    def picks(self, contenders: list[str], metric: Metric) -> None:
        return None

    def comparisons(self, models: Sequence[str], metric: Metric) -> list[Comparison]:
        return [self.compare(*pair, metric) for pair in combinations(models, 2)]

    def compare(self, first: str, second: str, metric: Metric) -> Comparison:
        gap = self.value(first, metric) - self.value(second, metric)
        gaps = self.draws(first, metric) - self.draws(second, metric)
        low, high = self.central_range(gaps)
        if math.isnan(low) or self.too_few_blocks:
            difference = Estimate(value=None if math.isnan(gap) else gap)
            return Comparison(
                models=(first, second), p_value=None, difference=difference, method="not comparable"
            )
        # From the interval's end that faces zero, so that the two always agree.
        reach = gap - low if gap > 0 else high - gap
        z = Z_95 * abs(gap) / reach if reach > 0 else math.inf if gap else 0
        return Comparison(
            models=(first, second),
            p_value=float(2 * stats.norm.sf(z)),
            difference=Estimate(value=gap, low=low, high=high),
            method="paired bootstrap",
        )


class AnalyticIntervals(BootstrapIntervals):
    """For independent rows: DeLong or Newcombe for AUC, exact binomial for rates."""

    def __init__(self, models: Mapping[str, Predictions], drawn: Weights) -> None:
        super().__init__(models, drawn)
        self._placements = {
            name: _placements(predictions.truth, predictions.scores)
            for name, predictions in models.items()
            if predictions.classes == 2 and predictions.scores is not None
            if self.smallest_class > 1
        }

    def describe(self, draws: str) -> str:
        if not (classes := self.models[BASELINE].classes):
            return super().describe(draws)
        area = "DeLong's method for AUC (Newcombe's where few rows are misranked), " * (
            classes == 2
        )
        return f"Intervals are 95%: {area}exact binomial for rates, and otherwise {draws}."

    def estimate(self, model: str, metric: Metric) -> Estimate:
        bootstrapped = super().estimate(model, metric)
        value = bootstrapped.value
        if value is None or bootstrapped.low is None:
            return bootstrapped
        if metric.name == "gini":
            area = self.estimate(model, ROC_AUC)
            return Estimate(**{end: 2 * figure - 1 for end, figure in area})
        if model != BASELINE and (newcombe := self._score_interval(value, metric)):
            return Estimate(value=value, low=newcombe[0], high=newcombe[1])
        if metric is ROC_AUC and (error := self._delong_error(model, BASELINE)):
            margin = Z_95 * error
            return Estimate(value=value, low=max(0, value - margin), high=min(1, value + margin))
        if (base := base_of(metric, self.models[model])) is not None and (
            trials := int(base.sum())
        ):
            low, high = stats.binomtest(round(value * trials), trials).proportion_ci(method="exact")
            return Estimate(value=value, low=low, high=high)
        return bootstrapped

    def compare(self, first: str, second: str, metric: Metric) -> Comparison:
        error = self._delong_error(first, second) if metric is ROC_AUC else None
        if not error:
            return super().compare(first, second, metric)
        gap = self.value(first, metric) - self.value(second, metric)
        return Comparison(
            models=(first, second),
            p_value=float(2 * stats.norm.sf(abs(gap) / error)),
            difference=Estimate(value=gap, low=gap - Z_95 * error, high=gap + Z_95 * error),
            method="DeLong",
        )

    def lead(self, first: str, second: str, metric: Metric) -> tuple[float, float]:
        error = self._delong_error(first, second) if metric is ROC_AUC else None
        if not error:
            return super().lead(first, second, metric)
        if second == BASELINE and (area := self._score_interval(self.value(first, metric), metric)):
            return area[0] - 0.5, area[1] - 0.5
        gap = self.value(first, metric) - self.value(second, metric)
        return gap - Z_95 * error, gap + Z_95 * error

    def _delong_error(self, first: str, second: str) -> float | None:
        """The standard error of a difference in AUC. The constant baseline adds nothing to it."""
        if first not in self._placements or second not in self._placements:
            return None
        pairs = zip(self._placements[first], self._placements[second], strict=True)
        return math.sqrt(sum(np.var(one - other, ddof=1) / len(one) for one, other in pairs))


def _placements(truth: Ints, scores: Floats) -> list[Floats]:
    """For each row of each class, the share of the other class that is scored below it."""
    overall = stats.rankdata(scores)
    return [
        (overall[rows] - stats.rankdata(scores[rows])) / np.count_nonzero(~rows)
        for rows in (truth == 0, truth == 1)
    ]


def base_of(metric: Metric, predictions: Predictions) -> Mask | None:
    """The rows that a metric is a plain share of."""
    truth, labels = predictions.truth, predictions.labels
    if labels is None:
        return None
    bases = dict.fromkeys(["accuracy", "misclassification_rate"], np.ones(len(truth), dtype=bool))
    if predictions.classes == 2:
        bases |= dict.fromkeys(["specificity", "false_positive_rate"], truth == 0)
        bases |= {"recall": truth == 1, "precision": labels == 1}
        bases |= {"negative_predictive_value": labels == 0, "share_flagged": bases["accuracy"]}
    return bases.get(metric.name)
