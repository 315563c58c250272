"""Each model's errors within the groups of a `--segment` column."""

import math

import numpy as np
from scipy import special

from reporter.data.arrays import effective_rows
from reporter.evaluation.analytic import base_of
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.intervals import TAIL
from reporter.evaluation.metrics import Metric, metrics_for
from reporter.records import Estimate, SegmentScores, Task

OBSERVED_TO_EXPECTED = Metric(
    "observed_to_expected",
    "observed over expected",
    "",
    "probabilities",
    lambda counts: counts.mean(counts.truth) / counts.mean(counts.scores),
    limits=(0, 1e9),
)
_OF_GROUPS = (
    Metric("share_flagged", "", "", "labels", lambda c: c.mean(c.labels), counts_rows_alike=True),
    OBSERVED_TO_EXPECTED,
    Metric(
        "bias", "", "", "values", lambda c: c.mean(c.scores - c.truth), limits=(-math.inf, 1e300)
    ),
)
_RATES = ("recall", "false_positive_rate", "precision")
_SHOWN: dict[Task, tuple[str, ...]] = {
    "binary": ("share_flagged", *_RATES, "roc_auc", "observed_to_expected"),
    "multiclass": ("accuracy", "balanced_accuracy"),
    "regression": ("mae", "rmse", "bias"),
}


def segment_scores(evaluation: Evaluation) -> list[SegmentScores]:
    task = evaluation.dataset.target.task
    known = {metric.name: metric for metric in (*metrics_for(task), *_OF_GROUPS)}
    found = []
    for column, parts in evaluation.segments.items():
        for level, rows in parts.items():
            part = evaluation.subset(np.flatnonzero(rows))
            weights = evaluation.winner.counted[rows]
            metrics = {
                name: {key: _estimate(part, name, known[key]) for key in _SHOWN[task]}
                for name in part.candidates
            }
            scores = SegmentScores(
                column=column,
                level=level,
                rows=round(weights.sum()),
                cases=round(float(weights @ part.winner.truth)) if task == "binary" else None,
                scores={name: part.score(name) for name in part.candidates},
                metrics=metrics,
            )
            found.append(scores)
    return found


def _estimate(part: Evaluation, name: str, metric: Metric) -> Estimate:
    """Where rows are too few to draw from, a rate has Clopper and Pearson's exact interval."""
    estimate, predictions = part.intervals.estimate(name, metric), part.intervals.models[name]
    rows = base_of(metric, predictions)
    if estimate.value is None or estimate.low is not None or rows is None:
        return estimate
    worth = effective_rows(predictions.counted[rows], part.dataset.groups_of(part.rows[rows]))
    hits, misses = estimate.value * worth, (1 - estimate.value) * worth
    low, high = special.betaincinv([hits, hits + 1], [misses + 1, misses], [TAIL, 1 - TAIL])
    return Estimate(value=estimate.value, low=low if hits else 0, high=high if misses else 1)
