"""Curves as short tables, whatever the number of rows."""

import numpy as np
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import precision_recall_curve, roc_curve

from reporter.data import privacy
from reporter.data.arrays import Floats, Ints, Numbers
from reporter.records import Cost, Curve, Histogram, ThresholdCurve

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


def roc(truth: Ints, scores: Floats) -> Curve:
    false_positive_rate, recall, _ = roc_curve(truth, scores)
    return thinned(false_positive_rate, recall)


def precision_recall(truth: Ints, scores: Floats) -> Curve:
    precision, recall, _ = precision_recall_curve(truth, scores, drop_intermediate=True)
    # scikit-learn adds a precision of 1 at no recall, which no threshold achieves.
    precision[-1] = precision[-2]
    return thinned(recall[::-1], precision[::-1])


def calibration(happened: Numbers, probability: Floats) -> Curve:
    fitted = IsotonicRegression().fit(probability, happened.astype(float))
    return _of_private_x(thinned(fitted.X_thresholds_, fitted.y_thresholds_))


def _flagged(truth: Ints, scores: Floats, cuts: Floats) -> tuple[Ints, Ints]:
    """False alarms and hits at each threshold."""
    negatives, positives = (np.sort(scores[truth == label]) for label in (0, 1))
    return (
        len(negatives) - np.searchsorted(negatives, cuts, side="right"),
        len(positives) - np.searchsorted(positives, cuts, side="right"),
    )


def thresholds(truth: Ints, scores: Floats, cuts: Floats) -> ThresholdCurve:
    false_alarms, hits = _flagged(truth, scores, cuts)
    return ThresholdCurve(
        threshold=rounded(cuts),
        recall=rounded(hits / np.sum(truth == 1)),
        precision=[
            round(float(hit / flagged), 6) if flagged else None
            for hit, flagged in zip(hits, hits + false_alarms, strict=True)
        ],
        false_positive_rate=rounded(false_alarms / np.sum(truth == 0)),
    )


def cost(truth: Ints, scores: Floats, cuts: Floats, threshold: float, ratio: float) -> Cost:
    false_alarms, hits = _flagged(truth, scores, np.append(cuts, [threshold, np.inf, -np.inf]))
    costs = 100 * (false_alarms + ratio * (truth.sum() - hits)) / len(truth)
    model, flag_none, flag_all = costs[-3:]
    return Cost(
        ratio=ratio,
        model=model,
        flag_none=flag_none,
        flag_all=flag_all,
        by_threshold=thinned(cuts, costs[:-3]),
    )


def top_tenth(truth: Ints, scores: Floats) -> float:
    """The share of positives in the top-scored tenth. Rows tied at its edge count in proportion."""
    places = max(1, round(len(scores) / 10))
    edge = np.partition(scores, -places)[-places]
    above, tied = scores > edge, scores == edge
    found = truth[above].sum() + truth[tied].mean() * (places - above.sum())
    return float(found / truth.sum())


def within(errors: Floats) -> Curve:
    shares = np.linspace(0, 0.99, 100)
    return _of_private_x(thinned(np.quantile(errors, shares), shares))


def _of_private_x(curve: Curve) -> Curve:
    """For an axis whose points are single rows' values."""
    return Curve(x=privacy.rounded(curve.x).tolist(), y=curve.y)


def histogram(values: Numbers) -> Histogram:
    """One bar a value for a short scale of whole numbers."""
    low, high = values.min(), values.max()
    if high - low <= 40 and np.all(values == np.round(values)):
        counts, edges = np.histogram(values, np.arange(low - 0.5, high + 1))
    else:
        # Round edges, since the lowest and highest values are each some row's own.
        least = (high - low) / np.clip(1.3 * np.sqrt(len(values)), 10, 50) or 1
        steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 2.5, 5, 10])
        step = steps[steps >= least * (1 - 1e-9)][0]
        bar = np.floor(values / step)
        counts = np.bincount((bar - bar.min()).astype(int))
        edges = (bar.min() + np.arange(len(counts) + 1)) * step
    return Histogram(edges=rounded(edges), counts=counts.tolist())
