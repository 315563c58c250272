"""What is learned from held-out predictions: a blend's shares, and calibration.

A fold's own are learned without its rows, so its score stays honest. New rows get those of all.
"""

from dataclasses import replace

import numpy as np
from scipy import linalg, optimize

from reporter.data.arrays import Floats, Mask
from reporter.evaluation.predictions import Predictions
from reporter.modeling.calibrator import MOST_CELLS, Calibrator, Source
from reporter.modeling.cross_validation import CrossValidated, CrossValidation
from reporter.modeling.model import Model
from reporter.modeling.scales import tamed
from reporter.records import BASELINE

RIDGE_ROWS = 5  # pulls towards equal shares, as strongly as so many rows
SMALLEST_SHARE = 0.04  # below it, a member costs more time than it adds


def blend_members(folds: CrossValidation) -> list[CrossValidated]:
    return [
        each
        for name, each in folds.models.items()
        if name != BASELINE and not each.model.custom and each.lessons.kind != "score"
    ]


def blended(folds: CrossValidation, model: Model, *, median: bool) -> CrossValidated:
    members = blend_members(folds)
    lessons, training = members[0].lessons, members[0].training
    scores = [_scores(each.lessons) for each in members]
    overall = _shares(scores, lessons, np.ones(len(lessons.fold), dtype=bool), median=median)
    output = np.zeros_like(scores[0])
    for fold in np.unique(lessons.fold).tolist():
        own = lessons.fold == fold
        shares = _shares(scores, lessons, folds.before(fold, lessons), median=median)
        output[own] = sum(share * each[own] for share, each in zip(shares, scores, strict=True))
    return CrossValidated(
        model,
        [],
        lessons.rescored(
            output.round(12) if lessons.classes else output, lessons.kind, lessons.threshold
        ),
        training.take(slice(0)),
        shares={
            m.model.name: float(share) for m, share in zip(members, overall, strict=True) if share
        },
    )


def _scores(predictions: Predictions) -> Floats:
    assert predictions.scores is not None
    return predictions.scores


def _shares(scores: list[Floats], lessons: Predictions, usable: Mask, *, median: bool) -> Floats:
    """Least squares, with shares that are not negative and sum to one (Breiman, 1996)."""
    rows, equal = np.flatnonzero(usable), np.full(len(scores), 1 / len(scores))
    rows = rows[:: 1 + len(rows) * max(lessons.classes - 1, 1) // MOST_CELLS]
    truth = lessons.truth[rows]
    truth = np.eye(lessons.classes)[truth] if lessons.classes > 2 else truth
    truth = truth if lessons.classes or not len(rows) else tamed(truth)
    errors = np.column_stack([(each[rows] - truth).ravel() for each in scores])
    errors *= np.repeat(np.sqrt(lessons.counted[rows]), len(errors) // max(len(rows), 1))[:, None]
    if not errors.any():
        return equal
    if median:  # a step of reweighting turns squares into sizes
        sizes = np.abs(errors).mean(axis=1, keepdims=True)
        errors = errors / np.sqrt(sizes + sizes.mean() / 10)
    products = errors.T @ errors
    products /= max(products.diagonal().min(), 1e-9 * products.max())
    root = linalg.cholesky(products + np.eye(len(scores)) * (RIDGE_ROWS / len(rows) + 1e-3))
    shares = optimize.nnls(root, linalg.solve_triangular(root, equal, trans="T"))[0]
    shares[shares < SMALLEST_SHARE * shares.sum()] = 0
    return np.asarray(shares / shares.sum())


def can_calibrate(validated: CrossValidated) -> bool:
    """A model that was fitted elsewhere is reported as it is."""
    lessons = validated.lessons
    wanted = lessons.classes > 0 and lessons.scores is not None
    return wanted and not (validated.calibrator or validated.model.frozen)


def calibrated(folds: CrossValidation, validated: CrossValidated, cut: float) -> CrossValidated:
    lessons, scores = validated.lessons, _scores(validated.lessons)
    margins = any(predictor.trained.margins for predictor in validated.predictors)
    source: Source = "margin" if margins else "share" if lessons.kind == "score" else "probability"
    learned = {}
    for fold in np.unique(lessons.fold).tolist():
        usable = folds.before(fold, lessons)
        past = lessons.take(usable)
        learned[fold] = Calibrator.learn(source, scores[usable], past.truth, past.weights)

    def rescored(predictions: Predictions) -> Predictions:
        output = _scores(predictions).copy()
        for fold, calibrator in learned.items():
            own = predictions.fold == fold
            output[own] = calibrator.apply(output[own])
        return predictions.rescored(output.round(12), "probability", cut)

    return replace(
        validated,
        predictors=[replace(p, calibrator=learned[n]) for n, p in enumerate(validated.predictors)],
        lessons=rescored(lessons),
        training=rescored(validated.training),
        calibrator=Calibrator.learn(source, scores, lessons.truth, lessons.weights),
    )
