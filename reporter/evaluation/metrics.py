"""The catalogue of metrics."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reporter.data.arrays import Floats
from reporter.errors import InputError, suggestion
from reporter.evaluation import formulas
from reporter.evaluation.predictions import Predictions
from reporter.evaluation.resampling import Weights
from reporter.evaluation.tally import Tally
from reporter.records import Task

Needs = Literal["labels", "scores", "probabilities", "values"]


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    meaning: str  # one line for a reader who does not know the term
    needs: Needs
    formula: Callable[[Tally], Floats]
    higher_is_better: bool = True
    limits: tuple[float, float] = (0, 1)
    # Flagging every row, or none, does well on it, so it cannot show that there is signal.
    one_sided: bool = False

    @property
    def direction(self) -> int:
        return 1 if self.higher_is_better else -1

    def suits(self, task: Task) -> bool:
        return (self.needs == "values") == (task == "regression")

    def supports(self, predictions: Predictions) -> bool:
        return {
            "labels": predictions.labels is not None,
            "scores": predictions.kind in ("probability", "score"),
            "probabilities": predictions.kind == "probability",
            "values": predictions.kind == "value",
        }[self.needs]

    def scores(self, tally: Tally) -> Floats:
        if not self.supports(tally.predictions):
            return np.full(len(tally.weights.draws), np.nan)
        with np.errstate(all="ignore"):
            scores = self.formula(tally)
        return np.where(np.isfinite(scores), scores, np.nan)

    def value(self, predictions: Predictions) -> float:
        return float(self.scores(Tally(predictions, Weights.whole(len(predictions.truth))))[0])


ROC_AUC = Metric(
    "roc_auc",
    "AUC",
    "How often a row of the class is scored above a row outside it; guessing gives 0.5.",
    "scores",
    formulas.roc_auc,
)
BALANCED_ACCURACY = Metric(
    "balanced_accuracy",
    "balanced accuracy",
    "The share of each class that is labelled right, averaged over the classes.",
    "labels",
    formulas.balanced_accuracy,
)
RMSE = Metric(
    "rmse",
    "RMSE",
    "The typical error in the target's units, with large errors counting for more.",
    "values",
    formulas.rmse,
    higher_is_better=False,
    limits=(0, math.inf),
)
MAE = Metric(
    "mae",
    "MAE",
    "The average error in the target's units.",
    "values",
    formulas.mae,
    higher_is_better=False,
    limits=(0, math.inf),
)
R2 = Metric(
    "r2",
    "R²",
    "The share of the target's variance that is explained; guessing the mean gives 0.",
    "values",
    formulas.r2,
    limits=(-math.inf, 1),
)
# Stands in for R² where a few extreme rows rule the squared errors.
RANK_CORRELATION = Metric(
    "rank_correlation",
    "rank correlation",
    "How well rows are put in order from low to high; guessing gives 0.",
    "values",
    formulas.rank_correlation,
    limits=(-1, 1),
)

METRICS = (
    ROC_AUC,
    Metric(
        "average_precision",
        "average precision",
        "Precision averaged over every threshold; guessing gives the share of positives.",
        "scores",
        formulas.average_precision,
    ),
    Metric(
        "accuracy", "accuracy", "The share of rows labelled right.", "labels", formulas.accuracy
    ),
    Metric(
        "misclassification_rate",
        "misclassification rate",
        "The share of rows labelled wrong.",
        "labels",
        lambda tally: 1 - formulas.accuracy(tally),
        higher_is_better=False,
    ),
    BALANCED_ACCURACY,
    Metric(
        "precision",
        "precision",
        "Of the rows flagged as the class, the share that really are.",
        "labels",
        formulas.precision,
        one_sided=True,
    ),
    Metric(
        "recall",
        "recall",
        "Of the rows of the class, the share that are found.",
        "labels",
        formulas.recall,
        one_sided=True,
    ),
    Metric(
        "specificity",
        "specificity",
        "Of the rows outside the class, the share rightly left alone.",
        "labels",
        lambda tally: 1 - formulas.false_positive_rate(tally),
        one_sided=True,
    ),
    Metric(
        "false_positive_rate",
        "false positive rate",
        "Of the rows outside the class, the share wrongly flagged.",
        "labels",
        formulas.false_positive_rate,
        higher_is_better=False,
        one_sided=True,
    ),
    Metric(
        "f1",
        "F-score",
        "Precision and recall in one figure: their harmonic mean.",
        "labels",
        formulas.f1,
        one_sided=True,
    ),
    Metric(
        "mcc",
        "MCC",
        "The correlation between the labels and the truth; guessing gives 0.",
        "labels",
        formulas.mcc,
        limits=(-1, 1),
        one_sided=True,
    ),
    Metric(
        "kappa",
        "kappa",
        "Accuracy beyond what chance would give; guessing gives 0.",
        "labels",
        formulas.kappa,
        limits=(-1, 1),
    ),
    Metric(
        "log_loss",
        "log loss",
        "The penalty on the probabilities, heavy for confident mistakes.",
        "probabilities",
        formulas.log_loss,
        higher_is_better=False,
        limits=(0, math.inf),
    ),
    Metric(
        "brier",
        "Brier score",
        "The mean squared error of the probabilities.",
        "probabilities",
        formulas.brier,
        higher_is_better=False,
        limits=(0, 2),
    ),
    RMSE,
    MAE,
    R2,
)

DEFAULT_METRIC = {"binary": ROC_AUC, "multiclass": BALANCED_ACCURACY, "regression": RMSE}


def metrics_for(task: Task) -> list[Metric]:
    return [metric for metric in METRICS if metric.suits(task)]


def find_metric(name: str, task: Task) -> Metric:
    known = {metric.name: metric for metric in metrics_for(task)}
    if metric := known.get(name.strip().casefold().replace("-", "_")):
        return metric
    kind = "regression" if task == "regression" else "classification"
    raise InputError(f"--metric “{name}” is not a metric for {kind}. {suggestion(name, known)}")
