"""The model that scores new rows."""

from dataclasses import replace

import numpy as np

from reporter.data.dataset import Dataset
from reporter.data.privacy import Note
from reporter.modeling.cross_validation import CrossValidation, Fitter
from reporter.modeling.predictor import Ensemble

# On a larger table a refit is as good as the mean of the folds' models, and predicts sooner.
MOST_AVERAGED_ROWS = 20_000
AVERAGED_FOLDS = range(5, 11)


def final_model(
    dataset: Dataset, folds: CrossValidation, name: str, fitter: Fitter
) -> Ensemble | Note:
    winner = folds.models[name]
    shares = winner.shares or {name: 1.0}
    parts = [folds.models[member] for member in shares]
    averaged = len(folds.splits) in AVERAGED_FOLDS and len(dataset) <= MOST_AVERAGED_ROWS
    if averaged and not (folds.in_time_order or winner.model.custom):
        members = [replace(p, calibrator=None) for part in parts for p in part.predictors]
    elif isinstance(refitted := fitter.fit(dataset, [part.model for part in parts]), Note):
        return refitted
    else:
        members = refitted
    each = len(members) // len(shares)
    first, weights = members[0], np.repeat(list(shares.values()), each) / each
    return Ensemble(
        first.schema, first.classes, first.threshold, members, weights, calibrator=winner.calibrator
    )
