"""Curves as short tables, whatever the number of rows."""

import numpy as np
from sklearn.isotonic import IsotonicRegression

from reporter.data import privacy
from reporter.data.arrays import Floats, Ints, Numbers, quantile
from reporter.evaluation.formulas import WeightedCounts
from reporter.evaluation.predictions import Predictions
from reporter.records import Cost, Curve, Histogram, Tenth, ThresholdCurve

MOST_POINTS = 120


def rounded(values: Numbers) -> list[float]:
    """Six significant digits of the range: enough to draw, and short in JSON."""
    span = float(np.ptp(values)) if len(values) else 0.0
    places = 6 - int(np.floor(np.log10(span))) if span else 12
    return [round(float(value), places) for value in values]


def thinned(x: Numbers, y: Numbers) -> Curve:
    """At most MOST_POINTS, evenly spaced along the curve, with both ends."""
    if len(x) > MOST_POINTS:
        steps = sum(np.abs(np.diff(axis)) / (np.ptp(axis) or 1) for axis in (x, y))
        distance = np.append(0, np.cumsum(steps))
        kept = np.searchsorted(distance, np.linspace(0, distance[-1], MOST_POINTS - 1)[:-1])
        kept = np.unique(np.append(kept, len(x) - 1))
        x, y = x[kept], y[kept]
    return Curve(x=rounded(x), y=rounded(y))


def roc_and_precision_recall(whole: WeightedCounts) -> tuple[Curve, Curve]:
    found, others = (each[0] for each in whole.ranking)
    steps = np.diff(found + others, prepend=0) > 0
    found, others = found[steps], others[steps]
    recall, precision = np.append(0, found / found[-1]), found / (found + others)
    roc = thinned(np.append(0, others / others[-1]), recall)
    return roc, thinned(recall, np.append(precision[0], precision))


def calibration(predictions: Predictions) -> Curve:
    stated, happened = predictions.stated_and_happened()
    fitted = IsotonicRegression().fit(stated, happened, predictions.weights)
    return _of_private_x(thinned(fitted.X_thresholds_, fitted.y_thresholds_))


def _flagged(predictions: Predictions, cuts: Floats) -> tuple[Floats, Floats]:
    """False alarms and hits at each threshold, and then in all."""
    assert predictions.scores is not None
    order = np.argsort(predictions.scores)
    scores, truth = predictions.scores[order], predictions.truth[order]
    places = np.append(np.searchsorted(scores, cuts, side="right"), 0)
    below = (np.append(0, np.cumsum(predictions.counted[order] * (truth == n))) for n in (0, 1))
    false_alarms, hits = (each[-1] - each[places] for each in below)
    return false_alarms, hits


def thresholds(predictions: Predictions, cuts: Floats) -> ThresholdCurve:
    false_alarms, hits = _flagged(predictions, cuts)
    return ThresholdCurve(
        threshold=rounded(cuts),
        recall=rounded(hits[:-1] / hits[-1]),
        precision=[
            round(float(hit / flagged), 6) if flagged else None
            for hit, flagged in zip(hits[:-1], hits + false_alarms, strict=False)
        ],
        false_positive_rate=rounded(false_alarms[:-1] / false_alarms[-1]),
    )


def cost(predictions: Predictions, cuts: Floats, ratio: float) -> Cost:
    false_alarms, hits = _flagged(predictions, np.append(cuts, np.inf))
    costs = 100 * (false_alarms + ratio * (hits[-1] - hits)) / predictions.counted.sum()
    wrong = predictions.counted * (predictions.labels != predictions.truth)
    model = 100 * np.mean(wrong * np.where(predictions.truth, ratio, 1))
    flag_none, flag_all = costs[-2:]
    return Cost(
        ratio=ratio,
        model=model,
        flag_none=flag_none,
        flag_all=flag_all,
        by_threshold=thinned(cuts, costs[:-2]),
    )


def by_score(predictions: Predictions, most: int) -> list[Ints]:
    """The rows in bands of about equal weight, highest first. Tied rows stay together."""
    assert predictions.scores is not None
    scores = predictions.scores if predictions.scores.ndim == 1 else predictions.scores.max(axis=1)
    level = np.unique(-scores, return_inverse=True)[1]
    sizes = np.bincount(level, predictions.counted)
    band = ((np.cumsum(sizes) - sizes / 2) / sizes.sum() * most).astype(int)[level]
    return [np.flatnonzero(band == number) for number in np.unique(band)]


def tenths(predictions: Predictions) -> list[Tenth]:
    stated, happened = predictions.stated_and_happened()
    weights, most = predictions.counted, min(10, len(stated) // privacy.FEWEST_ROWS)
    return [
        Tenth(
            rows=round(weights[rows].sum()),
            score=privacy.rounded(np.average(stated[rows], weights=weights[rows])).item(),
            observed=np.average(happened[rows], weights=weights[rows]),
            cases=round(float(happened[rows] @ weights[rows])),
        )
        for rows in by_score(predictions, most)
    ]


def within(errors: Floats, weights: Floats | None) -> Curve:
    shares = np.linspace(0, 0.99, 100)
    return _of_private_x(thinned(quantile(errors, shares, weights), shares))


def _of_private_x(curve: Curve) -> Curve:
    """For an axis whose points are single rows' values."""
    return Curve(x=privacy.rounded(curve.x).tolist(), y=curve.y)


def histogram(values: Numbers, weights: Floats | None) -> Histogram:
    """One bar a value for a short scale of whole numbers."""
    low, high = values.min(), values.max()
    if high - low <= 40 and np.all(values == np.round(values)):
        counts, edges = np.histogram(values, np.arange(low - 0.5, high + 1), weights=weights)
    else:
        # Round edges, since the lowest and highest values are each some row's own.
        least = (high - low) / np.clip(1.3 * np.sqrt(len(values)), 10, 50) or 1
        steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 2.5, 5, 10])
        step = steps[steps >= least * (1 - 1e-9)][0]
        bar = np.floor(values / step)
        counts = np.bincount((bar - bar.min()).astype(int), weights)
        edges = (bar.min() + np.arange(len(counts) + 1)) * step
    return Histogram(edges=rounded(edges), counts=np.rint(counts).tolist())
