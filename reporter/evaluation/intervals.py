"""Every model's score on any metric, with the bootstrap draws behind its interval."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy import optimize, special

from reporter.data.arrays import Floats, Ints
from reporter.evaluation.bootstrap import Weights
from reporter.evaluation.formulas import WeightedCounts
from reporter.evaluation.metrics import ROC_AUC, Metric
from reporter.evaluation.predictions import Predictions
from reporter.monitoring.significance import Z_95
from reporter.records import BASELINE, FEWEST_OF_A_CLASS, Comparison, Estimate

FEWEST_BLOCKS = 5
# With fewer, blocks can agree by chance, so the draws of single rows must agree too.
MANY_BLOCKS = 30
TAIL = 0.025
# With fewer rows of the smaller class on the wrong side, an AUC's draws are too narrow.
FEWEST_MISRANKED = 10


class Intervals:
    """Scores of models fitted here: a draw picks a winner, and the rows it left out score it.

    Draws have a line for each design: whole blocks, single rows, or both. An interval spans all.
    """

    # The spread and skewness of the draws, beside the ordinary bootstrap's: each leaves out 1/e.
    _WIDER = math.sqrt(math.e - 1)
    _SKEW_KEPT = (math.e - 2) / _WIDER

    def __init__(self, models: Mapping[str, Predictions], drawn: Weights) -> None:
        self.models = models
        self.drawn = drawn
        self._designs = [drawn]
        if drawn.clustered and drawn.blocks < MANY_BLOCKS:
            self._designs = [self._rows] if self.too_few_blocks else [drawn, self._rows]
        self._weights = {
            "whole": [Weights.whole(len(drawn.block))],
            "picking": self._designs,
            "scoring": [self._scoring_weights(design) for design in self._designs],
        }
        self._counts: dict[tuple[str, str], list[WeightedCounts]] = {}
        self._scores: dict[tuple[str, str, str], Floats] = {}
        first = next(iter(models.values()))
        self._class_rows = first.class_rows() if first.classes else np.array([len(first.truth)])
        self.smallest_class = int(self._class_rows.min())

    @cached_property
    def _rows(self) -> Weights:
        return Weights.bootstrap(np.arange(len(self.drawn.block)), 0, len(self.drawn.draws))

    @property
    def too_few_blocks(self) -> bool:
        """Then nothing can be said of other groups or periods than these."""
        return self.drawn.blocks < FEWEST_BLOCKS

    def _scoring_weights(self, design: Weights) -> Weights:
        return design.left_out()

    def describe(self, draws: str) -> str:
        return (
            f"Intervals are 95%, from {draws}: each draw picks a winner, and the rows it left out "
            "score every model. A winner's headline is its score less the luck of picking it."
        )

    def like(self, models: Mapping[str, Predictions], drawn: Weights | None) -> "Intervals":
        """The same method, for other predictions. Without `drawn`, rows count as independent."""
        return type(self)(models, drawn or self._rows)

    def value(self, model: str, metric: Metric) -> float:
        return float(self._raw(model, metric, "whole")[0, 0])

    def draws(self, model: str, metric: Metric, purpose: str = "scoring") -> Floats:
        """Centred on the score itself, as several metrics are biased on a part of the rows."""
        draws = self._raw(model, metric, purpose)
        return draws + (self.value(model, metric) - means(draws))

    def _raw(self, model: str, metric: Metric, purpose: str) -> Floats:
        key = (model, metric.name, purpose)
        if key not in self._scores:
            self._scores[key] = np.array([metric.scores(c) for c in self.counts(model, purpose)])
        return self._scores[key]

    def counts(self, model: str, purpose: str = "whole") -> list[WeightedCounts]:
        fresh = [WeightedCounts(self.models[model], each) for each in self._weights[purpose]]
        return self._counts.setdefault((model, purpose), fresh)

    def picks(self, contenders: list[str], metric: Metric) -> Ints | None:
        """Which contender wins each draw, or None where picking earns no penalty."""
        merit = np.array([self.draws(name, metric, "picking") for name in contenders])
        return np.asarray(np.nan_to_num(merit * metric.direction, nan=-np.inf).argmax(axis=0))

    def central_range(self, draws: Floats) -> tuple[float, float]:
        """The middle 95% of the draws, or for a few blocks, whose percentiles jump, Student's t."""
        ends = []
        for design, line in zip(self._designs, draws, strict=True):
            defined = line[~np.isnan(line)]
            if len(defined) < len(line) / 10:
                return math.nan, math.nan
            limits, blocks = np.quantile(defined, [TAIL, 1 - TAIL]), design.blocks
            if design.clustered and blocks < MANY_BLOCKS:
                student = special.stdtrit(blocks - 1, 1 - TAIL) * math.sqrt(blocks / (blocks - 1))
                reach = max(student / self._WIDER, Z_95) * defined.std()
                limits = defined.mean() + np.array([-reach, reach])
            ends += limits.tolist()
        return min(ends), max(ends)

    def estimate(self, model: str, metric: Metric) -> Estimate:
        value, draws = self.value(model, metric), self.draws(model, metric)
        return self.summarise(value, draws, metric, learned=model != BASELINE)

    def summarise(
        self, value: float, draws: Floats, metric: Metric, *, learned: bool = True
    ) -> Estimate:
        if math.isnan(value):
            return Estimate(value=None)
        low, high = self.central_range(draws)
        if math.isnan(low) or not self.has_interval(metric):
            return Estimate(value=value)
        lowest, highest = metric.limits
        if math.isclose(low, high):
            low = high = value
        if learned and metric.needs in ("labels", "scores") and highest == 1 and low == high:
            # Rows without a mistake give draws without one. The rule of three bounds the rate.
            margin = 3 / max(self.smallest_class, FEWEST_OF_A_CLASS)
            if value > 1 - margin:
                low, high = 1 - margin, 1
            elif lowest == 0 and value < margin:
                low, high = 0, margin
        if highest == math.inf:
            high += self._unseen_tail(draws[-1])
        if learned and (newcombe := self._score_interval(value, metric)):
            low, high = min(low, newcombe[0]), max(high, newcombe[1])
        low, high = max(min(low, value), lowest), min(max(high, value), highest)
        return Estimate(value=value, low=low, high=high)

    def _unseen_tail(self, draws: Floats) -> float:
        """Skewed errors are larger on fresh rows than percentiles say (Hall, 1992)."""
        deviations = draws[~np.isnan(draws)] - np.nanmean(draws)
        third, second = np.mean(deviations**3), np.mean(deviations**2)
        return float(third / second * (Z_95**2 + 2) / 6 / self._SKEW_KEPT) if third > 0 else 0

    def _score_interval(self, area: float, metric: Metric) -> tuple[float, float] | None:
        """Newcombe's (2006, method 5), for an AUC that rests on few misranked rows."""
        if metric is not ROC_AUC or len(self._class_rows) != 2:
            return None
        if self.smallest_class * min(area, 1 - area) >= FEWEST_MISRANKED:
            return None
        pairs, half = self._class_rows.prod(dtype=float), self._class_rows.mean()

        def excess(truth: float) -> float:
            shape = (1 - truth) / (2 - truth) + truth / (1 + truth)
            variance = truth * (1 - truth) * (1 + (half - 1) * shape) / pairs
            return float(abs(truth - area) - Z_95 * math.sqrt(variance))

        inside = float(np.clip(area, 1e-12, 1 - 1e-12))
        low, high = (optimize.brentq(excess, inside, end) if area != end else end for end in (0, 1))
        return low, high

    def has_interval(self, metric: Metric) -> bool:
        enough_rows = self.smallest_class >= FEWEST_OF_A_CLASS or (
            metric.counts_rows_alike and len(self.drawn.block) >= FEWEST_OF_A_CLASS
        )
        return enough_rows and not self.too_few_blocks

    def lead(self, first: str, second: str, metric: Metric) -> tuple[float, float]:
        """The interval of how much better the first model is than the second, on the same rows."""
        gaps = self.draws(first, metric) - self.draws(second, metric)
        return self.central_range(gaps * metric.direction)

    def comparisons(self, models: Sequence[str], metric: Metric) -> list[Comparison]:
        """No paired test holds for models that were fitted to overlapping rows."""
        return []

    def leads_in_every_block(self, first: str, second: str, metric: Metric) -> bool:
        """Of the blocks where the metric is defined."""
        blocks = self.drawn.one_by_one()
        one, other = (
            metric.scores(WeightedCounts(self.models[name], blocks)) for name in (first, second)
        )
        gaps = (one - other)[~np.isnan(one - other)] * metric.direction
        return bool(len(gaps) and (gaps > 0).all())


def means(draws: Floats) -> Floats:
    """Of each design's defined draws, as a column."""
    defined = np.count_nonzero(~np.isnan(draws), axis=1)
    return np.asarray(np.nansum(draws, axis=1) / np.where(defined, defined, np.nan))[:, None]
