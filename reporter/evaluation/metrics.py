"""The catalogue of metrics."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from reporter.data.arrays import Floats
from reporter.errors import InputError, suggestion
from reporter.evaluation import formulas
from reporter.evaluation.bootstrap import Weights
from reporter.evaluation.formulas import WeightedCounts
from reporter.evaluation.predictions import Predictions
from reporter.records import MetricInfo, Task

Needs = Literal["labels", "scores", "probabilities", "values"]
_CLASSES: tuple[Task, ...] = ("binary", "multiclass")


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    meaning: str  # one line for a reader who does not know the term
    needs: Needs
    formula: Callable[..., Floats]  # from `WeightedCounts`, and any parameters by name
    higher_is_better: bool = True
    limits: tuple[float, float] = (0, 1)
    # Flagging every row, or none, does well on it, so it cannot show that there is signal.
    one_sided: bool = False
    counts_rows_alike: bool = False  # so a rare class does not unsettle it
    in_target_units: bool = False
    median_guesses_best: bool = False
    two_classes: bool = False  # it is defined for no more
    caption: str = ""  # over page one's figure, where the label alone says too little
    main: tuple[Task, ...] = ()  # the tasks whose table of models shows it
    parameters: dict[str, float] = field(default_factory=dict, hash=False)  # with their defaults

    @property
    def direction(self) -> int:
        return 1 if self.higher_is_better else -1

    def info(self, task: Task) -> MetricInfo:
        return MetricInfo(
            label=self.label,
            meaning=self.meaning,
            higher_is_better=self.higher_is_better,
            caption=self.caption,
            in_target_units=self.in_target_units,
            highest=None if math.isinf(self.limits[1]) else self.limits[1],
            uses_threshold=self.needs == "labels",
            main=task in self.main,
            parameters=self.parameters,
        )

    def suits(self, task: Task) -> bool:
        if self.two_classes:
            return task == "binary"
        return (self.needs == "values") == (task == "regression")

    def supports(self, predictions: Predictions) -> bool:
        return {
            "labels": predictions.labels is not None,
            "scores": predictions.kind in ("probability", "score"),
            "probabilities": predictions.kind == "probability",
            "values": predictions.kind == "value",
        }[self.needs]

    def scores(self, counts: WeightedCounts) -> Floats:
        if not self.supports(counts.predictions):
            return np.full(len(counts.weights.draws), np.nan)
        with np.errstate(all="ignore"):
            scores = self.formula(counts, **self.parameters)
        return np.where(np.isfinite(scores), scores, np.nan)

    def value(self, predictions: Predictions) -> float:
        counts = WeightedCounts(predictions, Weights.whole(len(predictions.truth)))
        return float(self.scores(counts)[0])


ROC_AUC = Metric(
    "roc_auc",
    "AUC",
    "How often a row of the class is scored above a row outside it; guessing gives 0.5.",
    "scores",
    formulas.roc_auc,
    caption="Ranking (AUC)",
    main=_CLASSES,
)
BALANCED_ACCURACY = Metric(
    "balanced_accuracy",
    "balanced accuracy",
    "The share of each class that is labelled right, averaged over the classes.",
    "labels",
    formulas.balanced_accuracy,
    main=("multiclass",),
)
_error = partial(Metric, higher_is_better=False, limits=(0, math.inf))
RMSE = _error(
    "rmse",
    "RMSE",
    "The typical error in the target's units, with large errors counting for more.",
    "values",
    formulas.rmse,
    in_target_units=True,
    caption="Typical error (RMSE)",
    main=("regression",),
)
MAE = _error(
    "mae",
    "MAE",
    "The average error in the target's units.",
    "values",
    formulas.mae,
    in_target_units=True,
    median_guesses_best=True,
    caption="Average error (MAE)",
    main=("regression",),
)
R2 = Metric(
    "r2",
    "R²",
    "The share of the target's variance that is explained; guessing the mean gives 0.",
    "values",
    formulas.r2,
    caption="Variation explained (R²)",
    main=("regression",),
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
        main=("binary",),
    ),
    Metric(
        "gini",
        "Gini",
        "Twice the AUC, less one; guessing gives 0.",
        "scores",
        lambda counts: 2 * counts.auc - 1,
        limits=(-1, 1),
        two_classes=True,
    ),
    Metric(
        "ks",
        "KS",
        "The widest gap that any threshold gives between recall and the false positive rate.",
        "scores",
        formulas.kolmogorov_smirnov,
        one_sided=True,
        two_classes=True,
    ),
    Metric(
        "accuracy",
        "accuracy",
        "The share of rows labelled right.",
        "labels",
        formulas.accuracy,
        counts_rows_alike=True,
        main=_CLASSES,
    ),
    Metric(
        "misclassification_rate",
        "misclassification rate",
        "The share of rows labelled wrong.",
        "labels",
        lambda counts: 1 - formulas.accuracy(counts),
        counts_rows_alike=True,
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
        "negative_predictive_value",
        "negative predictive value",
        "Of the rows not flagged, the share that are rightly left alone.",
        "labels",
        formulas.negative_predictive_value,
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
        lambda counts: 1 - formulas.false_positive_rate(counts),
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
        main=_CLASSES,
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
    _error(
        "log_loss",
        "log loss",
        "The penalty on the probabilities, heavy for confident mistakes.",
        "probabilities",
        formulas.log_loss,
        main=_CLASSES,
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


def gain_at(share: float) -> Metric:
    parameters = {"share": share}
    return Metric(f"gain:{share}", "", "", "scores", formulas.gain, parameters=parameters)


def metrics_for(task: Task, chosen: Metric | None = None) -> list[Metric]:
    """`chosen` stands in for its namesake, whose parameters may differ."""
    suitable = {metric.name: metric for metric in METRICS if metric.suits(task)}
    return list((suitable | ({chosen.name: chosen} if chosen else {})).values())


def find_metric(text: str | None, task: Task) -> Metric:
    """From a name, and any parameters after colons: "lift:0.2"."""
    if text is None:
        return DEFAULT_METRIC[task]
    name, *values = text.split(":")
    known = {metric.name: metric for metric in metrics_for(task)}
    key = name.strip().casefold().replace("-", "_")
    if not (metric := known.get("negative_predictive_value" if key == "npv" else key)):
        kind = "regression" if task == "regression" else "classification"
        raise InputError(f"--metric “{name}” is not a metric for {kind}. {suggestion(name, known)}")
    if not values:
        return metric
    try:
        parameters = dict(zip(metric.parameters, map(float, values), strict=True))
    except ValueError:
        form = ":".join([metric.name, *map(str.upper, metric.parameters)])
        raise InputError(f"--metric “{text}” cannot be read. Write it as {form}.") from None
    stated = ", ".join(f"{key} {value:g}" for key, value in parameters.items())
    return replace(metric, label=f"{metric.label} ({stated})", parameters=parameters)
