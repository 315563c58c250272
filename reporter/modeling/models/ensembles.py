"""Bagging, the random forest and boosting, with settings that follow the table's size."""

import math
from functools import partial

import numpy as np
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

from reporter.data.dataset import Dataset
from reporter.evaluation.curves import thinned
from reporter.modeling.model import LARGE_TABLE, Fits, Model, Training, standardised, usual_kind
from reporter.modeling.predictor import Predictor, TrainedEstimator
from reporter.records import Curve, Insides, OutOfBag

FOREST_TREES = 100
BAGGED_TREES = 40
MOST_ROWS_PER_TREE = 10_000
# Past this many columns, a split looks at a random part of them.
MOST_COLUMNS_PER_SPLIT = 100
MOST_OUT_OF_BAG_ROWS = 4000
# A single row is out of about 37% of the bags. With far fewer, the error is that of a few trees.
FEWEST_BAGS_MISSED = 0.1


def fit_bagging(training: Training) -> TrainedEstimator:
    """A forest whose splits may use every column is bootstrap aggregation of trees."""
    return _fit_trees(training, BAGGED_TREES, training.columns)


def fit_forest(training: Training) -> TrainedEstimator:
    columns = math.sqrt(training.columns) if training.classes else training.columns / 3
    return _fit_trees(training, FOREST_TREES, int(np.clip(columns, 1, MOST_COLUMNS_PER_SPLIT)))


def _fit_trees(training: Training, trees: int, columns: int) -> TrainedEstimator:
    target, centre, scale = standardised(training)
    rows, leaf = training.rows, 1 if training.classes else 2
    if training.large:
        rows = int(np.clip(rows // 4, LARGE_TABLE, MOST_ROWS_PER_TREE))
        leaf = 3 if rows == LARGE_TABLE else 5
    forest_class = RandomForestClassifier if training.classes else RandomForestRegressor
    estimator = forest_class(
        trees,
        max_features=columns,
        max_samples=rows,
        min_samples_leaf=leaf,
        # Every node stores a share for each class.
        max_leaf_nodes=20_000 // training.classes if training.classes > 10 else None,
        random_state=training.seed,
    )
    settings = (
        "{trees} trees, each on {rows:,} drawn rows; {columns:,} of {inputs:,} columns at each "
        "split; smallest leaf {min_leaf}"
    )
    sizes = {"trees": trees, "rows": rows, "columns": columns, "inputs": training.columns}
    estimator.fit(training.inputs, target)
    return TrainedEstimator(
        estimator, settings, usual_kind(training), {**sizes, "min_leaf": leaf}, centre, scale
    )


def fit_boosting(training: Training) -> TrainedEstimator:
    target, centre, scale = standardised(training)
    trees_per_round = training.classes if training.classes > 2 else 1
    rounds = int(np.clip((600 if training.large else 200) // trees_per_round, 20, 200))
    rounds = rounds if training.large else min(rounds, 60)
    leaves = 31 if training.large else 12 if training.rows > 1000 else 6
    booster_class = (
        HistGradientBoostingClassifier if training.classes else HistGradientBoostingRegressor
    )
    estimator = booster_class(
        learning_rate=0.15,
        max_iter=rounds,
        max_leaf_nodes=leaves,
        min_samples_leaf=int(np.clip(training.rows // 10, 2, 20)),
        l2_regularization=1,
        max_bins=255 if training.large or training.unordered.any() else 32,
        categorical_features=training.unordered if training.unordered.any() else None,
        early_stopping=False,
        n_iter_no_change=5,
        tol=1e-4,
        random_state=training.seed,
    )
    inputs = training.inputs
    if training.large and training.inner:
        split = training.inner[0]
        # The validation rows may hold no class that the others lack.
        test = split.test[np.isin(target[split.test], target[split.train]) | (not training.classes)]
        estimator.set_params(early_stopping=True).fit(
            inputs[split.train], target[split.train], X_val=inputs[test], y_val=target[test]
        )
    else:
        estimator.fit(inputs, target)
    settings = "{rounds} rounds at rate {rate}, trees of up to {leaves} leaves"
    settings += ", stopped early" if estimator.n_iter_ < rounds else ""
    parameters = {"rounds": estimator.n_iter_, "rate": estimator.learning_rate, "leaves": leaves}
    return TrainedEstimator(estimator, settings, usual_kind(training), parameters, centre, scale)


def explain_out_of_bag(fits: Fits) -> Insides:
    error = "misclassification rate" if fits.dataset.target.classes else "RMSE"
    curve, note = _out_of_bag(fits.predictors[0], fits.dataset)
    return Insides(out_of_bag=[OutOfBag(model=fits.name, error=error, curve=curve, note=note)])


def _out_of_bag(fold: Predictor, dataset: Dataset) -> tuple[Curve | None, str]:
    """A row is out of a bag only if its whole group is: else a copy would give it away."""
    if dataset.periods is not None:
        return None, "No out-of-bag error: trees would have seen rows that come later in time."
    classes = bool(dataset.target.classes)
    forest, trained_on = fold.trained.estimator, fold.trained_on
    group = trained_on if dataset.groups is None else dataset.groups[trained_on]
    sample = np.arange(0, len(trained_on), 1 + len(trained_on) // MOST_OUT_OF_BAG_ROWS)
    missed = np.array(
        [~np.isin(group[sample], group[bag], kind="table") for bag in forest.estimators_samples_]
    )
    if missed.mean() < FEWEST_BAGS_MISSED:
        return None, "No out-of-bag error: nearly every tree has seen some row of each group."

    rows = dataset.take(trained_on[sample])
    inputs, truth = fold.encoder.transform(rows.features_frame(), fold.layout), rows.target.values
    votes = np.zeros((len(truth), len(forest.classes_) if classes else 1))
    counts, errors = missed.cumsum(axis=0), []
    for tree, unseen, voters in zip(forest.estimators_, missed, counts, strict=True):
        votes[unseen] += tree.tree_.value[tree.tree_.apply(inputs[unseen]), 0]
        voted = voters > 0
        if classes:
            errors.append(np.mean(forest.classes_[votes[voted].argmax(axis=1)] != truth[voted]))
        else:
            values = votes[voted, 0] / voters[voted] * fold.trained.scale + fold.trained.centre
            errors.append(np.sqrt(np.mean((values - truth[voted]) ** 2)))
    trees = np.flatnonzero(counts.any(axis=1))
    note = "A row counts as unseen only by trees that drew none of its copies or its group."
    return thinned(trees + 1, np.array(errors)[trees]), "" if dataset.groups is None else note


_trees = partial(Model, layout="compact", stepwise=True)
_bagged = partial(_trees, explain=explain_out_of_bag, memorises=True)
BAGGING = _bagged("Bagging", "bagging", "bagging", fit_bagging, by_default=False)
FOREST = _bagged("Random forest", "the random forest", "forest", fit_forest)
BOOSTING = _trees("Boosting", "boosting", "boosting", fit_boosting, fallback=True)
