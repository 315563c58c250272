import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as reference
from sklearn.metrics import average_precision_score, roc_auc_score

from reporter.evaluation.bootstrap import Weights
from reporter.evaluation.curves import roc_and_precision_recall
from reporter.evaluation.formulas import WeightedCounts
from reporter.evaluation.metrics import ROC_AUC, find_metric, metrics_for
from reporter.evaluation.predictions import Predictions
from tests.reference import scikit_learn_scores


def random_predictions(classes, seed, rows=90):
    rng = np.random.default_rng(seed)
    fold = np.arange(rows) % 3
    if not classes:
        truth = rng.normal(size=rows)
        output, kind = truth + rng.normal(size=rows), "value"
    else:
        truth = (np.arange(rows) // 3) % classes
        # Few distinct values, so that ties are common.
        counts = rng.integers(1, 5, size=(rows, classes)) + 2 * np.eye(classes)[truth]
        output, kind = counts / counts.sum(axis=1, keepdims=True), "probability"
        output = output[:, 1] if classes == 2 else output
    return Predictions.from_output(
        output, kind, truth=truth, fold=fold, classes=classes, threshold=0.5
    )


@settings(max_examples=20)
@given(classes=st.sampled_from([0, 2, 3, 5]), seed=st.integers(0, 1000))
def test_every_metric_equals_scikit_learns(classes, seed):
    predictions = random_predictions(classes, seed)
    expected = scikit_learn_scores(
        predictions.truth, predictions.fold, predictions.scores, predictions.labels
    )
    found = {metric.name: metric.value(predictions) for metric in metrics_for(predictions.task)}
    assert found == pytest.approx(expected)


@settings(max_examples=30)
@given(classes=st.sampled_from([0, 2, 3]), seed=st.integers(0, 1000))
def test_a_draw_scores_the_same_as_repeating_its_rows(classes, seed):
    predictions = random_predictions(classes, seed, rows=60)
    weights = Weights.bootstrap(np.arange(60), seed, draws=2)
    drawn = predictions.take(np.repeat(np.arange(60), weights.draws[0, weights.block].astype(int)))
    for metric in metrics_for(predictions.task):
        score = metric.scores(WeightedCounts(predictions, weights))[0]
        assert score == pytest.approx(metric.value(drawn), nan_ok=True), metric.name


def test_auc_does_not_compare_rows_of_different_folds():
    truth, fold = np.array([0, 0, 1, 0, 1, 1]), np.array([0, 0, 0, 1, 1, 1])
    constant_within_fold = np.array([0.7, 0.7, 0.7, 0.3, 0.3, 0.3])
    assert reference.roc_auc_score(truth, constant_within_fold) < 0.4
    assert ROC_AUC.value(Predictions(truth, fold, 2, "probability", constant_within_fold)) == 0.5


def test_precision_is_undefined_when_nothing_is_flagged():
    none_flagged = Predictions(
        np.array([0, 1]), np.zeros(2, int), 2, "label", labels=np.zeros(2, int)
    )
    assert np.isnan(find_metric("precision", "binary").value(none_flagged))
    assert find_metric("recall", "binary").value(none_flagged) == 0


def test_the_curves_have_scikit_learns_areas():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=60)
    scores, weights = (truth + rng.normal(size=60)).round(1), rng.random(60)
    predictions = Predictions(truth, np.zeros(60, dtype=int), 2, "score", scores, weights=weights)
    roc, precise = roc_and_precision_recall(WeightedCounts(predictions, Weights.whole(60)))
    areas = np.trapezoid(roc.y, roc.x), np.diff(precise.x) @ precise.y[1:]
    wanted = [
        f(truth, scores, sample_weight=weights) for f in (roc_auc_score, average_precision_score)
    ]
    assert areas == pytest.approx(wanted, abs=1e-4)
