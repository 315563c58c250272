"""A broken column stays broken until its faulty rows are mended or gone, or it is vouched for."""

import numpy as np

from reporter.data.arrays import Mask
from reporter.data.table import Table
from reporter.monitoring.shift import HOLDS
from reporter.records import ColumnSummary, Drift, Symptom


def with_symptom(drift: Drift, table: Table, sound: Mask | ColumnSummary) -> Drift:
    """`sound` are the rows that it was held against, or the last run's summary of them."""
    if not drift.broken or drift.moves[0].measure == "presence":
        return drift
    move, faulty = drift.moves[0], _faulty(drift, table)
    if not isinstance(sound, ColumnSummary):
        usual = float(faulty[sound].mean())
    elif move.measure == "scale" and sound.cdf:
        usual = move.share_beyond(sound.cdf)
    else:
        usual = float(move.before) if move.measure == "blanks" else 0
    symptom = Symptom(usual=usual, excess=faulty.sum() - usual * len(faulty))
    return drift.model_copy(update={"symptom": symptom})


def is_unmended(drift: Drift, table: Table) -> bool:
    """Whether at least half of its faulty rows are left."""
    if drift.symptom is None or drift.column not in table.kinds:
        return False
    faulty, usual = _faulty(drift, table), drift.symptom.usual
    least = min(drift.symptom.excess, (1 - usual) * len(faulty)) / 2
    return bool(faulty.sum() - usual * len(faulty) >= least > 0)


def _faulty(drift: Drift, table: Table) -> Mask:
    move, values, kind = drift.moves[0], table.frame[drift.column], table.kinds[drift.column]
    if move.measure == "blanks":
        return values.isna().to_numpy()
    if move.measure == "kind" or kind != "number":
        return np.full(len(values), HOLDS[kind] != move.before)
    sizes, cut = values.abs().to_numpy(), move.midway
    return np.asarray(sizes > cut if float(move.now) > cut else sizes < cut)
