"""Groups of a `--segment` column for which the winner errs differently."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from reporter.checks.check import Answer, Reply, declare
from reporter.data.arrays import Floats, Mask, effective_rows
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.predictions import Predictions
from reporter.monitoring.significance import Gap, real
from reporter.records import FEWEST_OF_A_CLASS, Finding
from reporter.wording import number, percent, quote, quote_all

CHANCE = 0.01  # of any finding, where all groups are alike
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

    @property
    def is_share(self) -> bool:
        return self.is_rate and not self.signed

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
    gaps, unseen = list[Gap](), dict[str, None]()
    for column, parts in evaluation.segments.items():
        for measure in _measures(evaluation.winner):
            rows = {level: own & measure.rows for level, own in parts.items()}
            few = [level for level in rows if rows[level].sum() < FEWEST_OF_A_CLASS]
            unseen |= dict.fromkeys(few if len(rows) > 1 else rows)
            means = [
                _mean(level, measure, own, evaluation)
                for level, own in rows.items()
                if (own.any() if measure.is_share else level not in few)
            ]
            for pair in combinations(means, 2):
                low, high = sorted(pair, key=lambda mean: mean.value)
                sentence = (
                    f"{measure.phrase} is {measure.show(high.value)} for {quote(high.level)} and "
                    f"{measure.show(low.value)} for {quote(low.level)}."
                )
                matters = float(measure.matters(high.value, low.value))
                gaps.append(
                    Gap(_p_value(measure, high, low), matters, (column, measure.phrase, sentence))
                )
    seen: dict[str, dict[str, str]] = {}
    for column, phrase, sentence in (gap.subject for gap in real(*gaps, level=CHANCE)):
        seen.setdefault(column, {}).setdefault(phrase, sentence)
    if seen or (gaps and not unseen):
        return Answer([_finding(column, list(found.values())) for column, found in seen.items()])
    which = quote_all(list(unseen), 3) or "the groups"
    return Answer(not_applicable=f"There are too few rows or cases in {which} to rule out a gap.")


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


def _mean(level: str, measure: _Measure, rows: Mask, evaluation: Evaluation) -> _Mean:
    winner, block = evaluation.winner, evaluation.intervals.drawn.block
    shares = winner.counted[rows] / winner.counted[rows].sum()
    value = float(shares @ measure.values[rows])
    pulls = np.bincount(block[rows], shares * (measure.values[rows] - value), block.max() + 1)
    return _Mean(level, value, pulls.astype(float), effective_rows(shares))


def _p_value(measure: _Measure, high: _Mean, low: _Mean) -> float:
    """The larger of those from single rows and from blocks of them. Fisher's, for two shares."""
    gap, between = high.value - low.value, float(np.linalg.norm(high.by_block - low.by_block))
    if measure.is_share:
        hits = [(round(m.value * m.effective_rows), round(m.effective_rows)) for m in (high, low)]
        of_rows = float(
            stats.fisher_exact(np.array([[some, rows - some] for some, rows in hits])).pvalue
        )
    else:
        variance = measure.values[measure.rows].var() * (
            1 / high.effective_rows + 1 / low.effective_rows
        )
        of_rows = Gap.of(gap, math.sqrt(variance)).p_value
    return max(of_rows, Gap.of(gap, between).p_value)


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
