"""Groups of a `--segment` column for which the winner errs differently."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special

from reporter.checks.check import Answer, Reply, declare
from reporter.data.arrays import Floats, Ints, Mask
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.predictions import Predictions
from reporter.records import Finding
from reporter.wording import number, percent, quote

CHANCE = 0.01  # of any finding, where all groups are alike
FEWEST_ROWS = 20
# A rate matters from this gap; or from half of it, if one is also that many times the other.
GAP, TIMES = 0.1, 1.5
ERROR_TIMES, BIAS_OF_ERROR = 1.25, 0.3


@dataclass(frozen=True)
class _Measure:
    """A mean of `values` over some rows."""

    phrase: str
    values: Floats
    rows: Mask
    is_rate: bool = True
    signed: bool = False

    def matters(self, high: float, low: float) -> bool:
        if self.is_rate:
            return high - low >= GAP or (high - low >= GAP / 2 and high >= TIMES * abs(low))
        usual = float(np.abs(self.values).mean())
        return high - low >= BIAS_OF_ERROR * usual if self.signed else high >= ERROR_TIMES * low

    def show(self, value: float) -> str:
        if self.is_rate:
            return f"{value * 100:+.0f} points" if self.signed else percent(value)
        return f"{'+' * (self.signed and value > 0)}{number(value)}"


@dataclass(frozen=True)
class _Mean:
    level: str
    value: float
    by_block: Floats  # each block's pull on it
    effective_rows: float


@declare("unequal_errors", "Does it err more for some groups than for others?")
def check(evaluation: Evaluation) -> Reply:
    if not evaluation.segments:
        return Answer(not_applicable="No --segment was named.")
    winner, gaps = evaluation.winner, []
    for column, parts in evaluation.segments.items():
        for measure in _measures(winner):
            means = [
                _mean(level, measure, rows & measure.rows, winner, evaluation.intervals.drawn.block)
                for level, rows in parts.items()
                if np.count_nonzero(rows & measure.rows) >= FEWEST_ROWS
            ]
            for pair in combinations(means, 2):
                low, high = sorted(pair, key=lambda mean: mean.value)
                gaps.append((_z(measure, high, low), column, measure, high, low))
    if not gaps:
        return Answer(not_applicable="No two groups have enough labelled rows to compare.")
    beyond_noise = -special.ndtri(CHANCE / 2 / len(gaps))
    seen: dict[str, dict[str, str]] = {}
    for z, column, measure, high, low in sorted(gaps, key=lambda gap: -gap[0]):
        if z > beyond_noise and measure.matters(high.value, low.value):
            sentence = (
                f"{measure.phrase} is {measure.show(high.value)} for {quote(high.level)} and "
                f"{measure.show(low.value)} for {quote(low.level)}."
            )
            seen.setdefault(column, {}).setdefault(measure.phrase, sentence)
    return Answer([_finding(column, list(found.values())) for column, found in seen.items()])


def _measures(winner: Predictions) -> Iterator[_Measure]:
    truth, scores, labels = winner.truth, winner.scores, winner.labels
    every = np.ones(len(truth), dtype=bool)
    if winner.task == "regression" and scores is not None:
        yield _Measure("The average error", np.abs(scores - truth), every, is_rate=False)
        yield _Measure("Predicted less actual", scores - truth, every, is_rate=False, signed=True)
    elif winner.task == "multiclass":
        yield _Measure("The share labelled wrong", np.asarray(labels != truth, float), every)
    elif labels is not None:
        yield _Measure("The false alarm rate", labels.astype(float), truth == 0)
        yield _Measure("The share of cases missed", 1.0 - labels, truth == 1)
    if winner.task == "binary" and winner.kind == "probability" and scores is not None:
        yield _Measure("The stated risk less the real one", scores - truth, every, signed=True)


def _mean(level: str, measure: _Measure, rows: Mask, winner: Predictions, block: Ints) -> _Mean:
    shares = winner.counted[rows] / winner.counted[rows].sum()
    value = float(shares @ measure.values[rows])
    pulls = np.bincount(block[rows], shares * (measure.values[rows] - value), block.max() + 1)
    return _Mean(level, value, pulls.astype(float), 1 / float(shares @ shares))


def _z(measure: _Measure, high: _Mean, low: _Mean) -> float:
    """By the larger of the errors from single rows and from blocks of them."""
    pooled = measure.values[measure.rows].var() * (1 / high.effective_rows + 1 / low.effective_rows)
    variance = max(pooled, np.sum((high.by_block - low.by_block) ** 2))
    return float((high.value - low.value) / np.sqrt(variance)) if variance else 0


def _finding(column: str, sentences: list[str]) -> Finding:
    return Finding(
        code="unequal_errors",
        severity="warning",
        priority=3,
        columns=[column],
        title=f"Errors differ by {quote(column)}.",
        text=f"{' '.join(sentences[:2])} That is more than chance. Decide whether "
        "it is acceptable before the model is used.",
    )
