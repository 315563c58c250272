"""The rival that a forecast must beat: "the same as recently"."""

import numpy as np

from reporter.data.arrays import Ints
from reporter.data.dataset import Dataset
from reporter.evaluation.predictions import Predictions
from reporter.modeling.fitting import CrossValidation
from reporter.records import BASELINE

RECENT_PERIODS = 5


def same_as_recently(dataset: Dataset, periods: Ints, fitted: CrossValidation) -> Predictions:
    """For each tested stretch, the mean or the class shares of the last periods before it."""
    baseline = fitted.models[BASELINE].held_out
    guesses = []
    for split in fitted.splits:
        past = periods[split.train]
        recent = dataset.target.values[split.train[past > past.max() - RECENT_PERIODS]]
        if not baseline.classes:
            guesses.append(recent.mean())
            continue
        # One more row, spread over the classes, so that none is called impossible.
        rows = np.bincount(recent, minlength=baseline.classes) + 1 / baseline.classes
        shares = rows / rows.sum()
        guesses.append(shares[1] if baseline.classes == 2 else shares)
    return Predictions.from_output(
        np.array(guesses)[baseline.fold],
        baseline.kind,
        truth=baseline.truth,
        fold=baseline.fold,
        classes=baseline.classes,
        threshold=baseline.threshold,
    )
