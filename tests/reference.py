"""Every metric as scikit-learn computes it, for tests to compare with."""

import numpy as np
from scipy import stats
from sklearn import metrics


def auc_fold_by_fold(positive, scores, fold):
    folds = [fold == number for number in np.unique(fold)]
    pairs = [positive[rows].sum() * (~positive[rows]).sum() for rows in folds]
    areas = [metrics.roc_auc_score(positive[rows], scores[rows]) for rows in folds]
    return np.average(areas, weights=pairs)


def _npv(negative, passed):
    return metrics.precision_score(negative, passed)


def _of_two_classes(truth, scores, fold):
    return {
        "gini": 2 * auc_fold_by_fold(truth == 1, scores, fold) - 1,
        "ks": stats.ks_2samp(scores[truth == 1], scores[truth == 0], method="asymp").statistic,
    }


def scikit_learn_scores(truth, fold, scores, labels, *, probabilities=True):
    if labels is None:
        return {
            "rmse": metrics.root_mean_squared_error(truth, scores),
            "mae": metrics.mean_absolute_error(truth, scores),
            "r2": metrics.r2_score(truth, scores),
        }
    binary = scores.ndim == 1
    columns = {1: scores} if binary else dict(enumerate(scores.T))
    average = {"average": "binary" if binary else "macro"}
    specificity = np.mean([metrics.recall_score(truth != c, labels != c) for c in columns])
    every_class_predicted = set(columns) <= set(labels)
    return {
        "roc_auc": np.mean([auc_fold_by_fold(truth == c, s, fold) for c, s in columns.items()]),
        "average_precision": np.mean(
            [metrics.average_precision_score(truth == c, s) for c, s in columns.items()]
        ),
        "accuracy": metrics.accuracy_score(truth, labels),
        "misclassification_rate": metrics.zero_one_loss(truth, labels),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, labels),
        "precision": metrics.precision_score(truth, labels, **average)
        if every_class_predicted
        else None,
        "recall": metrics.recall_score(truth, labels, **average),
        "specificity": specificity,
        "false_positive_rate": 1 - specificity,
        "f1": metrics.f1_score(truth, labels, **average),
        "mcc": metrics.matthews_corrcoef(truth, labels) if len(set(labels)) > 1 else None,
        "kappa": metrics.cohen_kappa_score(truth, labels),
        "negative_predictive_value": np.mean([_npv(truth != c, labels != c) for c in columns])
        if all((labels != c).any() for c in columns)
        else None,
        **(_of_two_classes(truth, scores, fold) if binary else {}),
        "log_loss": metrics.log_loss(truth, scores) if probabilities else None,
        "brier": metrics.brier_score_loss(truth, scores) if probabilities else None,
    }
