"""Each model's errors within the groups of a `--segment` column."""

import math

import numpy as np

from reporter.data.arrays import Floats
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.formulas import WeightedCounts
from reporter.evaluation.metrics import Metric, metrics_for
from reporter.records import SegmentScores, Task


def _observed_to_expected(counts: WeightedCounts) -> Floats:
    return counts.mean(counts.truth) / counts.mean(counts.scores)


_OF_GROUPS = (
    Metric("share_flagged", "", "", "labels", lambda c: c.mean(c.labels), counts_rows_alike=True),
    Metric("observed_to_expected", "", "", "probabilities", _observed_to_expected, limits=(0, 1e9)),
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
            metrics = {
                name: {key: part.intervals.estimate(name, known[key]) for key in _SHOWN[task]}
                for name in part.candidates
            }
            scores = SegmentScores(
                column=column,
                level=level,
                rows=len(part.rows),
                cases=part.winner.truth.sum() if task == "binary" else None,
                scores={name: part.score(name) for name in part.candidates},
                metrics=metrics,
            )
            found.append(scores)
    return found
