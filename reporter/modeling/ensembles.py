"""Bagging, the random forest and boosting, with settings that follow the table's size."""

import math

import numpy as np
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

from reporter.modeling.model import LARGE_TABLE, Fitted, Training, standardised, usual_kind

FOREST_TREES = 100
BAGGED_TREES = 40
MOST_ROWS_PER_TREE = 10_000
# Past this many columns, a split looks at a random part of them.
MOST_COLUMNS_PER_SPLIT = 100


def fit_bagging(training: Training) -> Fitted:
    """A forest whose splits may use every column is bootstrap aggregation of trees."""
    return _fit_trees(training, BAGGED_TREES, training.columns)


def fit_forest(training: Training) -> Fitted:
    columns = math.sqrt(training.columns) if training.classes else training.columns / 3
    return _fit_trees(training, FOREST_TREES, int(np.clip(columns, 1, MOST_COLUMNS_PER_SPLIT)))


def _fit_trees(training: Training, trees: int, columns: int) -> Fitted:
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
        f"{trees} trees, each on {rows:,} drawn rows; {columns:,} of {training.columns:,} "
        f"columns at each split; smallest leaf {leaf}"
    )
    estimator.fit(training.inputs, target)
    return Fitted(estimator, settings, usual_kind(training), centre=centre, scale=scale)


def fit_boosting(training: Training) -> Fitted:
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
    settings = f"{estimator.n_iter_} rounds at rate 0.15, trees of up to {leaves} leaves"
    settings += ", stopped early" if estimator.n_iter_ < rounds else ""
    return Fitted(estimator, settings, usual_kind(training), centre=centre, scale=scale)
