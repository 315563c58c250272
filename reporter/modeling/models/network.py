"""A neural network with one hidden layer, held back from overfitting by rows it does not see."""

from copy import deepcopy
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from reporter.modeling.estimators import MLP, Linear
from reporter.modeling.model import Fits, Model, Training, Tuned, joined, scale_phrase, usual_kind
from reporter.modeling.predictor import TrainedEstimator
from reporter.modeling.scales import SoftClip
from reporter.records import Insides, Network

SMALL_UNITS, LARGE_UNITS = 32, 64
PENALTIES = (300.0, 30.0, 6.0, 1.0, 0.2)  # strongest first
TUNING_ITERATIONS, MOST_ITERATIONS = 35, 70
MOST_TUNING_SPLITS, MOST_TUNING_ROWS = 2, 1500
MOST_EPOCHS, PATIENCE = 40, 3
# The loss is still falling if the last step cut it by this share.
STILL_FALLING = 0.01


def _clipped(training: Training) -> tuple[Training, SoftClip]:
    """On the middle one of the scales that suit the target."""
    clip, powers = SoftClip.of(training.inputs, training.numbers), training.powers
    tuned = {"power": powers[len(powers) // 2]} | training.tuned
    return replace(training, inputs=clip.apply(training.inputs), tuned=tuned), clip


def _network(training: Training, units: int, **options: Any) -> Any:
    network_class = MLPClassifier if training.classes else MLPRegressor
    return network_class(hidden_layer_sizes=(units,), random_state=training.seed, **options)


def _rows(training: Training) -> tuple[Any, Any, Any]:
    target = training.target if training.classes else training.scaled()[0].astype(np.float32)
    return training.inputs, target, training.weights


def _trained(network: Any, training: Training) -> TrainedEstimator:
    return TrainedEstimator(network, "", usual_kind(training), scale=training.scaled()[1])


def _by_lbfgs(training: Training, penalty: float, iterations: int) -> Any:
    network = _network(training, SMALL_UNITS, solver="lbfgs", alpha=penalty, max_iter=iterations)
    return network.fit(*_rows(training))


def tune_network(training: Training) -> Tuned:
    """From the middle penalty, steps either way for as long as that helps on held-out rows."""
    training, place = _clipped(training)[0], len(PENALTIES) // 2
    trials = training.trials(MOST_TUNING_ROWS)[-MOST_TUNING_SPLITS:]
    if training.large or not trials:
        return {"penalty": PENALTIES[place]}

    @cache
    def judged(place: int) -> tuple[float, Tuned]:
        outputs = [
            _trained(_by_lbfgs(fitting, PENALTIES[place], TUNING_ITERATIONS), fitting).output(
                judging.inputs, judging.classes
            )
            for fitting, judging in trials
        ]
        truth = joined(judging for _, judging in trials)
        return truth.judge(np.concatenate(outputs), training.tuned["power"])

    for step in (1, -1):
        while 0 <= place + step < len(PENALTIES) and judged(place + step)[0] < judged(place)[0]:
            place += step
    return {"penalty": PENALTIES[place], **judged(place)[1]}


def fit_network(training: Training) -> TrainedEstimator:
    training, clip = _clipped(training)
    trials = training.trials() if training.large else []
    trained = _train_by_epochs(*trials[0]) if trials else _train_with_penalty(training)
    network = trained.estimator
    weights, biases = (
        [part.astype(float) for part in p] for p in (network.coefs_, network.intercepts_)
    )
    hidden = Linear(np.empty(0, dtype=np.int64), weights[0], biases[0])
    classes = network.classes_ if training.classes else hidden.classes_
    return replace(
        trained,
        estimator=MLP(classes, weights[1], biases[1], clip, hidden),
        settings=trained.settings + scale_phrase(trained.scale),
        parameters={"units": len(biases[0]), "penalty": network.alpha},
    )


def _train_with_penalty(training: Training) -> TrainedEstimator:
    network = _by_lbfgs(training, training.tuned["penalty"], MOST_ITERATIONS)
    iterations, before = network.n_iter_, network.loss_
    if iterations >= MOST_ITERATIONS:
        network.set_params(warm_start=True, max_iter=10).fit(*_rows(training))
        iterations += network.n_iter_
    return replace(
        _trained(network, training),
        settings="{units} hidden units, L-BFGS, weight penalty {penalty:g}",
        iterations=iterations,
        converged=network.loss_ >= (1 - STILL_FALLING) * before,
    )


def _train_by_epochs(fitting: Training, judging: Training) -> TrainedEstimator:
    """scikit-learn's own early stopping would hold out random rows, parting copies and groups."""
    batch = int(np.clip(fitting.rows // 100, 64, 512))
    network = _network(fitting, LARGE_UNITS, batch_size=batch, learning_rate_init=0.004)
    # A seed would give every epoch the same order.
    network.set_params(random_state=np.random.RandomState(fitting.seed))
    options = {"classes": fitting.seen_classes} if fitting.classes else {}
    rows, trained = _rows(fitting), _trained(network, fitting)
    best, least, stale, epochs = trained, np.inf, 0, 0
    while epochs < MOST_EPOCHS and stale < PATIENCE:
        network.partial_fit(*rows, **options)
        output = trained.output(judging.inputs, judging.classes)
        loss, fix = judging.judge(output, trained.scale.power)
        epochs, stale = epochs + 1, 0 if loss < 0.997 * least else stale + 1
        if loss < least:
            best = replace(
                trained, estimator=deepcopy(network), scale=replace(trained.scale, **fix)
            )
            least = loss
    settings = "{units} hidden units, Adam, early stopping"
    return replace(best, settings=settings, iterations=epochs, converged=stale > 0)


def explain_network(fits: Fits) -> Insides:
    """The last fold's, like its settings. Earlier folds in time can be small enough for another."""
    last = fits.predictors[-1].trained
    alike = [
        f.trained
        for f in fits.predictors
        if f.trained.parameters["units"] == last.parameters["units"]
    ]
    found = Network(
        layers=[*last.estimator.hidden.coefficients.shape, len(last.estimator.intercept)],
        solver="Adam" if last.parameters["units"] == LARGE_UNITS else "L-BFGS",
        iterations=[fitted.iterations for fitted in alike],
        converged=[fitted.converged for fitted in alike],
    )
    return Insides(network=found)


NETWORK = Model(
    "Neural network",
    "the neural network",
    "mlp",
    fit_network,
    "wide",
    explain_network,
    tune_network,
    screens=True,
)
