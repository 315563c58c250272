"""Kernel ridge regression, on columns that are weighted by how much the fit leans on them.

The weighting is that of recursive feature machines (Radhakrishnan and others, 2024), for the
diagonal alone. Classes are fitted as zeros and ones, and held-out rows map that to probabilities.
"""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy import linalg

from reporter.data.arrays import Floats
from reporter.data.dataset import Dataset
from reporter.modeling.calibrator import Calibrator
from reporter.modeling.estimators import Kernel, distances, similarity
from reporter.modeling.model import Model, Training, Tuned, joined, scale_phrase, usual_kind
from reporter.modeling.predictor import TrainedEstimator
from reporter.modeling.scales import SoftClip

SHAPES = ((1.0, True), (1.0, False), (4.0, False))  # widths in median distances; smooth or not
PENALTIES = (0.003, 0.03, 0.3, 2.0)
CHOICES = ("rounds", "width", "smooth", "penalty", "power")
UNTUNED = dict(zip(CHOICES, (0, 1.0, False, 0.3, 1), strict=True)) | {"slope": 5, "intercept": 0}
FEW_ROWS = 700  # with fewer, the weights may be noise, so equal ones are tried too
WEIGHTING_ROWS, WEIGHTING_ROUNDS, MOST_WEIGHTING_CLASSES = 900, 2, 6
MOST_TUNING_ROWS = 1300
MOST_ROWS = 4000  # time grows with their cube


def _outcomes(training: Training, power: float | None = None) -> Floats:
    """Two classes need one column."""
    if not training.classes:
        return training.scaled(power)[0][:, None].astype(np.float32)
    seen = training.seen_classes
    return np.asarray(training.target[:, None] == seen[len(seen) == 2 :], dtype=np.float32)


def _level(outcomes: Floats, training: Training) -> Floats:
    return np.asarray(np.average(outcomes, axis=0, weights=training.weights), dtype=outcomes.dtype)


def _solve(near: Floats, outcomes: Floats, penalty: float | Floats) -> Floats:
    """For centred outcomes. Rounding in float32 can call for a larger penalty."""
    for extra in (0, 0.03, 1):
        matrix = near.copy()
        matrix.flat[:: len(matrix) + 1] += penalty + extra
        try:
            factor = linalg.cho_factor(matrix.T, overwrite_a=True, check_finite=False)
        except linalg.LinAlgError:
            continue
        return linalg.cho_solve(factor, outcomes, check_finite=False)
    raise ValueError("the kernel's equations have no solution")


def _typical(distance: Floats) -> float:
    apart = distance[::5, ::5][distance[::5, ::5] > 0.01]
    return float(np.median(apart)) if len(apart) else 1


def _stretch(training: Training, rounds: int, power: float | None = None) -> Floats:
    """Each input's weight: the fit's root mean squared gradient, over the median distance."""
    order = np.random.default_rng(training.seed).permutation(training.rows)[:WEIGHTING_ROWS]
    inputs, outcomes = training.inputs[order], _outcomes(training, power)[order]
    outcomes = outcomes[
        :, np.argsort(-outcomes.sum(axis=0), kind="stable")[:MOST_WEIGHTING_CLASSES]
    ]
    stretch = np.ones(training.columns, dtype=np.float32)
    for _ in range(rounds):
        distance = distances(inputs * stretch, inputs * stretch)
        distance /= _typical(distance)
        near, squares = np.exp(-distance), np.zeros(training.columns)
        for dual in _solve(near * (1 + distance), outcomes - outcomes.mean(axis=0), 0.1).T:
            gradients = near @ (dual[:, None] * inputs) - (near @ dual)[:, None] * inputs
            squares += np.square(gradients * stretch**2, dtype=float).sum(axis=0)
        if squares.any():
            stretch = np.sqrt(squares / squares.sum()).astype(np.float32)
    sample = inputs[:400] * stretch
    return stretch / np.float32(_typical(distances(sample, sample)))


def _clipped(training: Training) -> tuple[Training, SoftClip]:
    clip = SoftClip.of(training.inputs, training.numbers)
    return replace(training, inputs=clip.apply(training.inputs)), clip


def tune_kernel(training: Training) -> Tuned:
    powers, classes = training.powers, training.classes
    if not (trials := _clipped(training)[0].trials(MOST_TUNING_ROWS)):
        return dict(UNTUNED)
    outputs: dict[tuple[float, ...], list[Floats]] = {}
    weightings = (0, WEIGHTING_ROUNDS) if training.rows < FEW_ROWS else (WEIGHTING_ROUNDS,)
    for (fitting, judging), rounds in product(trials, weightings):
        stretch = _stretch(fitting, rounds, powers[len(powers) // 2])
        rows, outcomes = (
            fitting.inputs * stretch,
            np.hstack([_outcomes(fitting, p) for p in powers]),
        )
        level = _level(outcomes, fitting)
        within, across = distances(rows, rows), distances(judging.inputs * stretch, rows)
        for width, smooth in SHAPES:
            near, reach = (similarity(each / width, smooth=smooth) for each in (within, across))
            for penalty in PENALTIES:
                fitted = reach @ _solve(near, outcomes - level, penalty / fitting.counted) + level
                for place, power in enumerate(powers):
                    if classes:
                        output = _by_class(fitted, fitting)
                    else:
                        output = fitting.scaled(power)[1].undo(fitted[:, place].astype(float))
                    outputs.setdefault((rounds, width, smooth, penalty, power), []).append(output)
    truth = joined(judging for _, judging in trials)
    pooled = {key: np.concatenate(parts) for key, parts in outputs.items()}
    judged = {k: truth.judge(np.clip(v, 0, 1) if classes else v, k[-1]) for k, v in pooled.items()}
    best = min(judged, key=lambda key: judged[key][0])
    tuned = UNTUNED | dict(zip(CHOICES, best, strict=True)) | judged[best][1]
    if classes:
        scale = Calibrator.learn("share", pooled[best], truth.target, truth.weights)
        tuned |= {"slope": 4 * scale.slope, "intercept": scale.intercept}
    return tuned


def _by_class(fitted: Floats, fitting: Training) -> Floats:
    """In the shape of any other model's output."""
    if fitting.classes == 2:
        return fitted[:, 0].astype(float)
    output = np.zeros((len(fitted), fitting.classes))
    output[:, fitting.seen_classes] = np.c_[1 - fitted, fitted] if fitted.shape[1] == 1 else fitted
    return output


def fit_kernel(training: Training) -> TrainedEstimator:
    (training, clip), tuned = _clipped(training), training.tuned
    stretch, outcomes = (
        _stretch(training, tuned["rounds"]) / np.float32(tuned["width"]),
        _outcomes(training),
    )
    rows, smooth = training.inputs * stretch, tuned["smooth"]
    near, level = similarity(distances(rows, rows), smooth=smooth), _level(outcomes, training)
    duals = _solve(near, outcomes - level, tuned["penalty"] / training.counted).astype(float)
    level, scale = level.astype(float), training.scaled()[1]
    if training.classes:
        duals, level = duals * tuned["slope"], (level - 0.5) * tuned["slope"] + tuned["intercept"]
    weighted = " on weighted columns" if tuned["rounds"] else ""
    return TrainedEstimator(
        Kernel(training.seen_classes, duals, level, clip, stretch.astype(float), rows, smooth),
        f"{'Matérn' if smooth else 'Laplace'} kernel of width {{width:g}}{weighted}, "
        "penalty {penalty:g}" + scale_phrase(scale),
        usual_kind(training),
        {"width": tuned["width"], "penalty": tuned["penalty"]},
        scale,
    )


def _earns_its_time(dataset: Dataset) -> bool:
    return len(dataset) <= 2.5 * MOST_ROWS and len(dataset.features) <= 1000


KERNEL = Model(
    "Kernel ridge",
    "the kernel model",
    "kernel",
    fit_kernel,
    "wide",
    tune=tune_kernel,
    most_rows=MOST_ROWS,
    by_default=_earns_its_time,
    slow=True,
    screens=True,
    refits=True,
    memorises=True,
)
