"""Every model's score on any metric, with the bootstrap draws behind its interval."""

import math
from collections.abc import Mapping

import numpy as np

from reporter.data.arrays import Floats
from reporter.evaluation.metrics import Metric
from reporter.evaluation.predictions import Predictions
from reporter.evaluation.resampling import Weights
from reporter.evaluation.tally import Tally
from reporter.records import BASELINE, FEWEST_OF_A_CLASS, Estimate

FEWEST_BLOCKS = 5
# These count every row alike, so a rare class does not unsettle them.
_WHOLE_TABLE_METRICS = ("accuracy", "misclassification_rate")


class Scoreboard:
    """Scores of models fitted here: a draw picks a winner, and the rows it left out score it."""

    def __init__(self, models: Mapping[str, Predictions], drawn: Weights) -> None:
        self.models = models
        self.drawn = drawn
        self._weights = {
            "whole": Weights.whole(len(drawn.block)),
            "picking": drawn,
            "scoring": self._scoring_weights(),
        }
        self._tallies: dict[tuple[str, str], Tally] = {}
        self._scores: dict[tuple[str, str, str], Floats] = {}
        first = next(iter(models.values()))
        self.smallest_class = int(first.class_rows().min()) if first.classes else len(first.truth)

    def _scoring_weights(self) -> Weights:
        return self.drawn.left_out()

    def like(self, models: Mapping[str, Predictions], drawn: Weights) -> "Scoreboard":
        """The same method, for other rows or predictions."""
        return type(self)(models, drawn)

    def value(self, model: str, metric: Metric) -> float:
        return float(self._raw(model, metric, "whole")[0])

    def draws(self, model: str, metric: Metric, purpose: str = "scoring") -> Floats:
        """Centred on the score itself, as several metrics are biased on a part of the rows."""
        draws = self._raw(model, metric, purpose)
        if np.isnan(draws).all():
            return draws
        return draws + (self.value(model, metric) - float(np.nanmean(draws)))

    def _raw(self, model: str, metric: Metric, purpose: str) -> Floats:
        key = (model, metric.name, purpose)
        if key not in self._scores:
            fresh = Tally(self.models[model], self._weights[purpose])
            self._scores[key] = metric.scores(self._tallies.setdefault((model, purpose), fresh))
        return self._scores[key]

    def picks(self, contenders: list[str], metric: Metric) -> list[int] | None:
        """Which contender wins each draw, or None where picking earns no penalty."""
        merit = np.array([self.draws(name, metric, "picking") for name in contenders])
        return list(np.nan_to_num(merit * metric.direction, nan=-np.inf).argmax(axis=0))

    def estimate(self, model: str, metric: Metric) -> Estimate:
        value, draws = self.value(model, metric), self.draws(model, metric)
        return self.summarise(value, draws, metric, learned=model != BASELINE)

    def summarise(
        self, value: float, draws: Floats, metric: Metric, *, learned: bool = True
    ) -> Estimate:
        if math.isnan(value):
            return Estimate(value=None)
        low, high = central_range(draws)
        if math.isnan(low) or not self.has_interval(metric):
            return Estimate(value=value)
        lowest, highest = metric.limits
        if math.isclose(low, high):
            low = high = value
        if learned and metric.needs in ("labels", "scores") and low == high:
            # Rows without a mistake give draws without one. The rule of three bounds the rate.
            margin = 3 / max(self.smallest_class, FEWEST_OF_A_CLASS)
            if value > 1 - margin:
                low, high = 1 - margin, 1
            elif 0 <= value < margin:
                low, high = 0, margin
        low, high = max(min(low, value), lowest), min(max(high, value), highest)
        return Estimate(value=value, low=low, high=high)

    def has_interval(self, metric: Metric) -> bool:
        enough_rows = self.smallest_class >= FEWEST_OF_A_CLASS or (
            metric.name in _WHOLE_TABLE_METRICS and len(self.drawn.block) >= FEWEST_OF_A_CLASS
        )
        return enough_rows and self.drawn.blocks >= FEWEST_BLOCKS

    def lead(self, first: str, second: str, metric: Metric) -> tuple[float, float]:
        """The interval of how much better the first model is than the second, on the same rows."""
        gaps = self.draws(first, metric) - self.draws(second, metric)
        return central_range(gaps * metric.direction)


def central_range(draws: Floats) -> tuple[float, float]:
    defined = draws[~np.isnan(draws)]
    if len(defined) < len(draws) / 10:
        return math.nan, math.nan
    low, high = np.percentile(defined, [2.5, 97.5])
    return float(low), float(high)
