"""A neural network with one hidden layer, held back from overfitting by rows it does not see."""

from copy import deepcopy
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from reporter.data.arrays import Floats, Numbers
from reporter.modeling.model import Fits, Model, Training, standardised, usual_kind
from reporter.modeling.predictor import TrainedEstimator
from reporter.records import Insides, Network

SMALL_UNITS, LARGE_UNITS = 24, 64
PENALTIES = (300.0, 30.0, 6.0, 1.0, 0.2)  # strongest first
TUNING_ITERATIONS, MOST_ITERATIONS = 30, 80
MOST_TUNING_SPLITS = 2
MOST_EPOCHS, PATIENCE = 40, 3
# The loss is still falling if the last step cut it by this share.
STILL_FALLING = 0.01


def fit_network(training: Training) -> TrainedEstimator:
    target, centre, scale = standardised(training)
    target = target if training.classes else target.astype(np.float32)
    train = _train_by_epochs if training.large and training.inner else _train_with_penalty
    network, settings, iterations, converged = train(training, target)
    parameters = {"units": network.hidden_layer_sizes[0], "penalty": network.alpha}
    trained = TrainedEstimator(network, settings, usual_kind(training), parameters, centre, scale)
    return replace(trained, iterations=iterations, converged=converged)


def _network(training: Training, units: int, **options: Any) -> Any:
    network_class = MLPClassifier if training.classes else MLPRegressor
    return network_class(hidden_layer_sizes=(units,), random_state=training.seed, **options)


def _train_with_penalty(training: Training, target: Numbers) -> tuple[Any, str, int, bool]:
    """From the middle penalty, steps either way for as long as that helps on held-out rows."""

    def fit(rows: Any, penalty: float, iterations: int) -> Any:
        network = _network(
            training, SMALL_UNITS, solver="lbfgs", alpha=penalty, max_iter=iterations
        )
        return network.fit(training.inputs[rows], target[rows])

    @cache
    def loss(place: int) -> float:
        networks = ((fit(s.train, PENALTIES[place], TUNING_ITERATIONS), s.test) for s in splits)
        return sum(
            _loss(network, training.inputs[test], target[test]) for network, test in networks
        )

    splits, place = training.inner[-MOST_TUNING_SPLITS:], len(PENALTIES) // 2
    for step in (1, -1):
        while 0 <= place + step < len(PENALTIES) and loss(place + step) < loss(place):
            place += step
    chosen = PENALTIES[place]
    network = fit(slice(None), chosen, MOST_ITERATIONS)
    iterations, before = network.n_iter_, network.loss_
    if iterations >= MOST_ITERATIONS:
        network.set_params(warm_start=True, max_iter=10).fit(training.inputs, target)
        iterations += network.n_iter_
    settings = "{units} hidden units, L-BFGS, weight penalty {penalty:g}"
    return network, settings, iterations, network.loss_ >= (1 - STILL_FALLING) * before


def _train_by_epochs(training: Training, target: Numbers) -> tuple[Any, str, int, bool]:
    """scikit-learn's own early stopping would hold out random rows, parting copies and groups."""
    split = training.inner[0]
    inputs, held_out = training.inputs[split.train], training.inputs[split.test]
    batch = int(np.clip(len(inputs) // 100, 64, 512))
    network = _network(training, LARGE_UNITS, batch_size=batch, learning_rate_init=0.004)
    # A seed would give every epoch the same order.
    network.set_params(random_state=np.random.RandomState(training.seed))
    options = {"classes": np.unique(target)} if training.classes else {}
    best, least, stale, epochs = network, np.inf, 0, 0
    while epochs < MOST_EPOCHS and stale < PATIENCE:
        network.partial_fit(inputs, target[split.train], **options)
        loss = _loss(network, held_out, target[split.test])
        epochs, stale = epochs + 1, 0 if loss < 0.997 * least else stale + 1
        if loss < least:
            best, least = deepcopy(network), loss
    settings = "{units} hidden units, Adam, early stopping"
    return best, settings, epochs, stale > 0


def _loss(network: Any, inputs: Floats, truth: Numbers) -> float:
    """Squared error of the values or probabilities, which one confident mistake does not rule."""
    if isinstance(network, MLPRegressor):
        return float(np.sum((network.predict(inputs) - truth) ** 2))
    probabilities = network.predict_proba(inputs)[:, : len(network.classes_)]
    return float(np.sum((probabilities - (truth[:, None] == network.classes_)) ** 2))


def explain_network(fits: Fits) -> Insides:
    """The last fold's, like its settings. Earlier folds in time can be small enough for another."""
    estimator = fits.predictors[-1].trained.estimator
    alike = [f.trained for f in fits.predictors if f.trained.estimator.solver == estimator.solver]
    found = Network(
        layers=[len(estimator.coefs_[0]), *(layer.shape[1] for layer in estimator.coefs_)],
        solver={"lbfgs": "L-BFGS", "adam": "Adam"}[estimator.solver],
        iterations=[fitted.iterations for fitted in alike],
        converged=[fitted.converged for fitted in alike],
    )
    return Insides(network=found)


NETWORK = Model("Neural network", "the neural network", "mlp", fit_network, "wide", explain_network)
