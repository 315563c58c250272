"""A decision tree with stopping rules, pruned for cost-complexity."""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from reporter.data.arrays import Floats, Ints, Numbers
from reporter.modeling.model import Fitted, Training, standardised, usual_kind
from reporter.records import Curve

MOST_DEPTH = 12
# Penalties per leaf, as shares of the root's impurity, from the smallest tree to the largest.
PENALTIES = np.geomspace(1, 1e-5, 31)


def fit_tree(training: Training) -> Fitted:
    target, centre, scale = standardised(training)
    leaf = int(np.clip(training.rows // 30, 1, max(5, training.rows // 1000)))
    tree_class = DecisionTreeClassifier if training.classes else DecisionTreeRegressor
    options = {"max_depth": MOST_DEPTH, "min_samples_leaf": leaf, "random_state": training.seed}
    settings = f"Depth at most {MOST_DEPTH}, leaves of at least {leaf} rows"

    losses, leaves = [], []
    for split in training.inner:
        grown = tree_class(**options).fit(training.inputs[split.train], target[split.train])
        stop, sizes = _prunings(grown.tree_)
        nodes = stop[grown.apply(training.inputs[split.test])]
        losses.append(_losses(grown, nodes, target[split.test]))
        leaves.append(sizes)

    alpha, curve = 0.0, None
    if losses:
        loss = np.concatenate(losses)
        mean = loss.mean(axis=0)
        error = (loss - loss[:, [mean.argmin()]]).std(axis=0) / np.sqrt(len(loss))
        smallest_as_good = int(np.argmax(mean <= mean.min() + error))
        alpha = PENALTIES[smallest_as_good] * _impurity(target, training.classes)
        size, first = np.unique(np.mean(leaves, axis=0).round(), return_index=True)
        shown = mean if training.classes else np.sqrt(mean) * scale
        curve = Curve(x=size.tolist(), y=shown[first].tolist())
        settings += ", pruned by the one-standard-error rule"
    estimator = tree_class(ccp_alpha=alpha, **options).fit(training.inputs, target)
    return Fitted(
        estimator, settings, usual_kind(training), pruning=curve, centre=centre, scale=scale
    )


def _impurity(target: Numbers, classes: int) -> float:
    return float(1 - np.sum((np.bincount(target) / len(target)) ** 2) if classes else target.var())


def _prunings(tree: Any) -> tuple[Ints, Floats]:
    """For each penalty, where rows that reach each node stop, and the number of leaves.

    One pass over one grown tree, where `ccp_alpha` would need a refit for each penalty.
    """
    left, right = tree.children_left, tree.children_right
    risk = tree.impurity * tree.weighted_n_node_samples / tree.weighted_n_node_samples[0]
    as_leaf = risk[:, None] + PENALTIES * risk[0]
    cost, leaves = as_leaf.copy(), np.ones_like(as_leaf)
    branches = np.flatnonzero(left >= 0)  # parents come before their children
    for node in branches[::-1]:
        as_branch = cost[left[node]] + cost[right[node]]
        worth_it = as_branch < as_leaf[node]
        cost[node] = np.where(worth_it, as_branch, as_leaf[node])
        leaves[node] = np.where(worth_it, leaves[left[node]] + leaves[right[node]], 1)

    stop = np.repeat(np.arange(tree.node_count)[:, None], len(PENALTIES), axis=1)
    for node in branches:
        stopped = (stop[node] != node) | (leaves[node] == 1)
        for child in (left[node], right[node]):
            stop[child, stopped] = stop[node, stopped]
    return stop, leaves[0]


def _losses(grown: Any, nodes: Ints, truth: Numbers) -> Floats:
    """Squared errors, or wrong labels with every class counting alike, so a rare one matters."""
    value = grown.tree_.value[:, 0, :]
    if not hasattr(grown, "classes_"):
        return np.asarray((value[nodes, 0] - truth[:, None]) ** 2)
    labels = grown.classes_[(value / value[0]).argmax(axis=1)]
    rows = np.bincount(truth)
    weights = len(truth) / np.count_nonzero(rows) / rows[truth]
    return np.asarray((labels[nodes] != truth[:, None]) * weights[:, None])
