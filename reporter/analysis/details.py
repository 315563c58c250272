"""Each model's scores, and the winner's curves, as records."""

from typing import Any

import numpy as np

from reporter.config.settings import EvaluationSettings
from reporter.data.arrays import Floats
from reporter.data.privacy import Privacy, rounded
from reporter.evaluation import curves
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.metrics import metrics_for
from reporter.evaluation.predictions import Predictions
from reporter.records import (
    BASELINE,
    FEWEST_OF_A_CLASS,
    Classification,
    ClassScores,
    Curve,
    ModelResult,
    Regression,
)

RARE_POSITIVES = 0.2
SCATTER_POINTS = 600
CLASSES_WITH_CURVES = 8
_PER_CLASS = ("recall", "precision", "f1", "roc_auc", "average_precision")


def model_result(evaluation: Evaluation, name: str, training: dict[str, Any]) -> ModelResult:
    predictions = evaluation.intervals.models[name]
    confusion = predictions.confusion()
    roc, precision_recall = _curves(predictions) if name != BASELINE else (None, None)
    return ModelResult(
        label=evaluation.candidates[name].label,
        output=predictions.kind,
        metrics={
            metric.name: evaluation.intervals.estimate(name, metric)
            for metric in metrics_for(predictions.task, evaluation.selection.metric)
        },
        threshold=predictions.threshold,
        confusion=None if confusion is None else confusion.tolist(),
        roc=roc,
        precision_recall=precision_recall,
        omitted=_omitted(predictions),
        **training,
    )


def _ranks_both_classes(predictions: Predictions) -> bool:
    return predictions.task == "binary" and bool(predictions.class_rows().all())


def _curves(predictions: Predictions) -> tuple[Curve | None, Curve | None]:
    truth, scores = predictions.truth, predictions.scores
    if scores is None or not _ranks_both_classes(predictions):
        return None, None
    return curves.roc(truth, scores), curves.precision_recall(truth, scores)


def _omitted(predictions: Predictions) -> list[str]:
    reasons = []
    if predictions.kind == "label":
        reasons.append("No ROC or precision-recall curve, or calibration: it gives only labels.")
    if predictions.kind == "score":
        reasons.append("No log loss, Brier score or calibration: its scores are not probabilities.")
    if predictions.classes and predictions.labels is None:
        reasons.append("No confusion matrix: its scores have no natural cut-off. Give --threshold.")
    return reasons


def classification(evaluation: Evaluation, settings: EvaluationSettings) -> Classification | None:
    winner = evaluation.winner
    if not winner.classes:
        return None
    calibration: dict[str, Any] = {}
    if measured := evaluation.calibration:
        stated, happened = winner.stated_and_happened()
        ratio = measured.observed_to_expected.estimate
        calibration = {
            "calibration": curves.calibration(happened, stated),
            "observed_to_expected": ratio.model_copy(update={"low": max(ratio.low or 0, 0)}),
            "calibration_slope": measured.slope and measured.slope.estimate,
        }
    if winner.task == "multiclass":
        return Classification(per_class=_per_class(evaluation), **calibration)
    if winner.scores is None or not _ranks_both_classes(winner):
        return Classification()

    truth, scores, cuts = winner.truth, winner.scores, _cuts(winner, winner.scores)
    cost = None
    if settings.cost_ratio is not None and winner.threshold is not None:
        cost = curves.cost(truth, scores, cuts, winner.threshold, settings.cost_ratio)
    return Classification(
        **calibration,
        thresholds=curves.thresholds(truth, scores, cuts),
        top_tenth=curves.top_tenth(truth, scores)
        if evaluation.intervals.smallest_class >= FEWEST_OF_A_CLASS
        else None,
        speaks_of_ranking=bool(truth.mean() < RARE_POSITIVES and not settings.cut_option),
        cost=cost,
    )


def _cuts(winner: Predictions, scores: Floats) -> Floats:
    on_unit_scale = winner.kind == "probability"
    low, high = (0, 1) if on_unit_scale else np.quantile(scores, [0.005, 0.995])
    used = [] if winner.threshold is None else [winner.threshold]
    return np.unique(np.append(rounded(np.linspace(low, high, 101).round(12)), used))


def _per_class(evaluation: Evaluation) -> list[ClassScores]:
    rows = evaluation.winner.class_rows()
    largest = np.argsort(-rows, kind="stable")[:CLASSES_WITH_CURVES]
    metrics = [metric for metric in metrics_for("binary") if metric.name in _PER_CLASS]
    entries = []
    for number, label in enumerate(evaluation.dataset.target.classes):
        predictions = evaluation.winner.against_rest(number)
        intervals = evaluation.intervals.like({"class": predictions}, evaluation.intervals.drawn)
        drawn = number in largest and rows[number] >= FEWEST_OF_A_CLASS
        roc, precision_recall = _curves(predictions) if drawn else (None, None)
        entries.append(
            ClassScores(
                label=label,
                rows=rows[number],
                metrics={metric.name: intervals.estimate("class", metric) for metric in metrics},
                roc=roc,
                precision_recall=precision_recall,
            )
        )
    return entries


def regression(evaluation: Evaluation, privacy: Privacy) -> Regression | None:
    winner = evaluation.winner
    errors, guessed = winner.row_errors(), evaluation.intervals.models[BASELINE].row_errors()
    if winner.classes or winner.scores is None or errors is None or guessed is None:
        return None
    rng = np.random.default_rng(evaluation.seed)
    shown = rng.choice(len(errors), min(len(errors), SCATTER_POINTS), replace=False)
    truth, predicted = winner.truth[shown], winner.scores[shown]
    actual = privacy.numbers(evaluation.dataset.target.name, truth)
    # Rounding can leave nothing of a narrow range, such as 1,001 to 1,004.
    legible = max(np.std(actual - truth), np.std(rounded(predicted) - predicted)) <= truth.std() / 4
    points = Curve(x=rounded(predicted).tolist(), y=actual.tolist())
    return Regression(
        points=points if legible else Curve(x=[], y=[]),
        residuals=curves.histogram(winner.truth - winner.scores),
        too_low=np.mean(winner.scores < winner.truth),
        too_high=np.mean(winner.scores > winner.truth),
        within=curves.within(errors),
        baseline_within=curves.within(guessed),
        median_error=rounded(np.median(errors)).item(),
        error_of_nine_in_ten=rounded(np.quantile(errors, 0.9)).item(),
    )
