"""Out-of-bag error against the number of trees, from the first fold's ensemble."""

import numpy as np

from reporter.data.dataset import Dataset
from reporter.evaluation.curves import thinned
from reporter.modeling.fitting import Validated
from reporter.records import OutOfBag

MOST_ROWS = 4000
# A single row is out of about 37% of the bags. With far fewer, the error is that of a few trees.
FEWEST_BAGS_MISSED = 0.1


def out_of_bag(validated: Validated, dataset: Dataset) -> OutOfBag:
    """A row is out of a bag only if its whole group is: else a copy would give it away."""
    fold, classes = validated.folds[0], bool(dataset.target.classes)
    empty = OutOfBag(
        model=validated.model.name,
        error="misclassification rate" if classes else "RMSE",
        curve=None,
    )
    if dataset.periods is not None:
        note = "Left out: trees would have seen rows that come later in time."
        return empty.model_copy(update={"note": note})

    forest, trained_on = fold.fitted.estimator, fold.trained_on
    group = trained_on if dataset.groups is None else dataset.groups[trained_on]
    scored = np.arange(0, len(trained_on), 1 + len(trained_on) // MOST_ROWS)
    missed = np.array(
        [~np.isin(group[scored], group[bag], kind="table") for bag in forest.estimators_samples_]
    )
    if missed.mean() < FEWEST_BAGS_MISSED:
        note = "Left out: nearly every tree has seen some row of each group."
        return empty.model_copy(update={"note": note})

    rows = dataset.take(trained_on[scored])
    inputs, truth = (
        fold.preparation.transform(rows.features_frame(), fold.layout),
        rows.target.values,
    )
    votes = np.zeros((len(truth), len(forest.classes_) if classes else 1))
    counts, errors = missed.cumsum(axis=0), []
    for tree, unseen, voters in zip(forest.estimators_, missed, counts, strict=True):
        votes[unseen] += tree.tree_.value[tree.tree_.apply(inputs[unseen]), 0]
        voted = voters > 0
        if classes:
            errors.append(np.mean(forest.classes_[votes[voted].argmax(axis=1)] != truth[voted]))
        else:
            values = votes[voted, 0] / voters[voted] * fold.fitted.scale + fold.fitted.centre
            errors.append(np.sqrt(np.mean((values - truth[voted]) ** 2)))
    trees = np.flatnonzero(counts.any(axis=1))
    note = "A row counts as unseen only by trees that drew none of its copies or its group."
    return empty.model_copy(
        update={
            "curve": thinned(trees + 1, np.array(errors)[trees]),
            "note": "" if dataset.groups is None else note,
        }
    )
