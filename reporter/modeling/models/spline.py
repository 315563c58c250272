"""The linear model, with a smooth curve for each number and a chosen penalty."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from reporter.data.arrays import Floats
from reporter.data.dataset import Dataset
from reporter.modeling.estimators import SplineBasis, Splines
from reporter.modeling.model import Model, Training, Tuned, joined, scale_phrase, usual_kind
from reporter.modeling.models.linear import plain
from reporter.modeling.predictor import TrainedEstimator
from reporter.modeling.scales import SoftClip

KNOTS, RANKS = 5, 33
PENALTIES = (1000.0, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.03)
USUAL_PENALTY = 10.0
MOST_CURVES = 300
MOST_TUNING_ROWS = 5000


def _basis(training: Training) -> SplineBasis:
    curved, values, ranks = list[int](), list[Floats](), list[Floats]()
    for column in range(min(training.numbers, MOST_CURVES)):
        distinct, rows = np.unique(training.inputs[:, column], return_counts=True)
        if len(distinct) > 2:
            rank = (np.cumsum(rows) - rows / 2) / training.rows
            kept = np.searchsorted(rank, np.linspace(rank[0], rank[-1], RANKS))
            kept = np.unique(np.minimum(kept, len(rank) - 1))
            curved.append(column)
            values.append(distinct[kept].astype(float))
            ranks.append(rank[kept])
    clip = SoftClip.of(training.inputs, training.numbers)
    return SplineBasis(clip, np.array(curved, dtype=np.int64), values, ranks, KNOTS)


def _logistic(training: Training, penalty: float, start: LogisticRegression | None = None) -> Any:
    """The rows' weights carry the penalty, since scikit-learn 1.10 renames its own."""
    model = start or LogisticRegression(max_iter=100, tol=1e-3, warm_start=True)
    return model.fit(training.inputs, training.target, training.counted / penalty)


def tune_spline(training: Training) -> Tuned:
    basis = _basis(training)
    trials = [
        (replace(a, inputs=basis.apply(a.inputs)), replace(b, inputs=basis.apply(b.inputs)))
        for a, b in training.trials(MOST_TUNING_ROWS)
    ]
    if not trials:
        return {"penalty": USUAL_PENALTY}
    return (_tune_logistic if training.classes else _tune_ridge)(trials)


def _tune_logistic(trials: list[tuple[Training, Training]]) -> Tuned:
    """From strong penalties to weak, for as long as that helps."""
    models, losses = dict[int, Any](), {}
    for penalty in PENALTIES[2:]:
        losses[penalty] = 0.0
        for place, (fitting, judging) in enumerate(trials):
            models[place] = _logistic(fitting, penalty, models.get(place))
            trained = TrainedEstimator(models[place], "", "probability")
            losses[penalty] += judging.loss(trained.output(judging.inputs, judging.classes))
        if penalty <= USUAL_PENALTY and losses[penalty] > min(losses.values()):
            break
    return {"penalty": min(losses, key=losses.__getitem__)}


def _tune_ridge(trials: list[tuple[Training, Training]]) -> Tuned:
    """One decomposition serves every penalty and scale."""
    outputs: dict[tuple[float, float], list[Floats]] = {}
    powers = joined(part for trial in trials for part in trial).powers
    for fitting, judging in trials:
        centre, roots = (
            np.average(fitting.inputs, axis=0, weights=fitting.counted),
            np.sqrt(fitting.counted),
        )
        inputs = (fitting.inputs - centre) * roots[:, None]
        variances, axes = np.linalg.eigh(inputs.T @ inputs)
        held_out = (judging.inputs - centre) @ axes
        for power in powers:
            target, scale = fitting.scaled(power)
            along = (target * roots) @ inputs @ axes
            for penalty in PENALTIES:
                scaled = held_out @ (along / (variances + penalty))
                outputs.setdefault((power, penalty), []).append(scale.undo(scaled))
    truth = joined(judging for _, judging in trials)
    judged = {key: truth.judge(np.concatenate(parts), key[0]) for key, parts in outputs.items()}
    best = min(judged, key=lambda key: judged[key][0])
    return {"penalty": best[1], **judged[best][1]}


def fit_spline(training: Training) -> TrainedEstimator:
    basis, penalty = _basis(training), training.tuned["penalty"]
    inputs, (target, scale) = basis.apply(training.inputs), training.scaled()
    if training.classes:
        model = _logistic(replace(training, inputs=inputs), penalty)
    else:
        model = Ridge(penalty, copy_X=False).fit(inputs.astype(float), target, training.weights)
    return TrainedEstimator(
        Splines(**vars(plain(model, training.seen_classes)), basis=basis),
        "Quadratic splines with {knots} knots, L2 penalty {penalty:g}" + scale_phrase(scale),
        usual_kind(training),
        {"knots": KNOTS, "penalty": penalty},
        scale,
    )


def _earns_its_time(dataset: Dataset) -> bool:
    return len(dataset.features) <= MOST_CURVES and len(dataset.target.classes) <= 20


SPLINE = Model(
    "Spline model",
    "the spline model",
    "spline",
    fit_spline,
    "wide",
    tune=tune_spline,
    most_rows=20_000,
    screens=True,
    smooth=True,
    by_default=_earns_its_time,
)
