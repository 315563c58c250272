"""Which rows have come since earlier runs, and which of them have their outcomes.

Rows that came together are a cohort. It is compared with the settled rows once most of its
outcomes are known, since the first to arrive are mostly cases, and then it settles too.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reporter.data.arrays import Ints, Mask
from reporter.data.dataset import Dataset
from reporter.data.row_keys import contents, row_keys
from reporter.data.table import Table
from reporter.history.row_index import RowIndex
from reporter.history.store import History

SETTLED, LEFT_OVER = 0, 1  # cohorts; the second was still pending at the first run
FEWEST_ROWS = 30
MOST_KNOWN, ALL_BUT_KNOWN = 0.6, 0.9


@dataclass(frozen=True)
class Cohorts:
    """Masks over the table's rows. Where new rows cannot be told from old, none is set."""

    index: RowIndex
    traced: bool
    arrived: Mask  # since the last run
    due: Mask  # the cohorts to compare now, with their pending rows

    @property
    def settled(self) -> Mask:
        return np.asarray(self.index.cohorts == SETTLED)

    @property
    def pending(self) -> int:
        waiting = (self.index.cohorts > LEFT_OVER) & ~self.due & ~self.index.labelled
        return int(waiting.sum())

    def remembered(self, *, reported: bool) -> RowIndex:
        """News is told once. Without any, a cohort waits for the rest of its outcomes."""
        known = _by_cohort(self.index.cohorts, self.index.labelled)
        done = self.due & (reported | (known >= ALL_BUT_KNOWN))
        return replace(self.index, cohorts=np.where(done, SETTLED, self.index.cohorts))


def trace(table: Table, dataset: Dataset, names: list[str], history: History) -> Cohorts:
    """`names` are the columns that name each row."""
    labelled = table.frame[dataset.target.name].notna().to_numpy()
    basis = names or contents(dataset)
    keys, nobody = row_keys(table, basis, by_identity=bool(names)), np.zeros_like(labelled)
    first = np.where(_among_pending(table, dataset, labelled), LEFT_OVER, SETTLED).astype(np.int32)
    afresh = Cohorts(RowIndex(basis, bool(names), keys, first, labelled), False, nobody, nobody)
    if history.previous is None or history.previous.data.target != dataset.target.name:
        return afresh
    if (before := history.rows) is None or not set(before.basis) <= set(table.kinds):
        return afresh
    if (before.basis, before.by_identity) != (basis, bool(names)):
        keys = row_keys(table, before.basis, by_identity=before.by_identity)
    place = pd.Index(before.keys).get_indexer(pd.Index(keys))
    arrived = place < 0
    cohorts = np.where(arrived, max(before.cohorts.max(), LEFT_OVER) + 1, before.cohorts[place])
    vanished = np.bincount(place[~arrived], minlength=len(before.keys)) == 0
    # A window that moves on loses rows at one end and gains them at the other.
    moves_on = _end_of(arrived) * _end_of(vanished) < 0
    edited = not (before.by_identity or moves_on) and vanished.sum() > 0.2 * arrived.sum()
    if edited or np.count_nonzero(labelled & (cohorts == SETTLED)) < FEWEST_ROWS:
        return afresh
    answered = _by_cohort(cohorts, labelled & (arrived | ~before.labelled[place])) > 0
    ripe = (cohorts != SETTLED) & (_by_cohort(cohorts, labelled) >= MOST_KNOWN)
    # One that was large enough to compare, and gets no more outcomes, has had its turn.
    stalled = ripe & ~answered & (np.bincount(cohorts, labelled)[cohorts] >= FEWEST_ROWS)
    due = ripe & ~stalled
    due &= (due & answered).any() and (due & labelled).sum() >= FEWEST_ROWS
    index = replace(afresh.index, cohorts=np.where(stalled, SETTLED, cohorts).astype(np.int32))
    return Cohorts(index, True, arrived, due)


def _by_cohort(cohorts: Ints, rows: Mask) -> Ints:
    """For each row, the share of its cohort that is among these."""
    return np.asarray((np.bincount(cohorts, rows) / np.maximum(np.bincount(cohorts), 1))[cohorts])


def _among_pending(table: Table, dataset: Dataset, labelled: Mask) -> Mask:
    """The pending rows, and the early outcomes that lie among them in time or in the table."""
    blank = pd.Series(~labelled)
    if dataset.time:
        blank = blank.take(np.argsort(table.frame[dataset.time].to_numpy(), kind="stable"))
    around = blank.rolling(FEWEST_ROWS + 1, min_periods=1, center=True).mean().sort_index()
    return np.asarray(~labelled | (around >= 0.5))


def _end_of(rows: Mask) -> int:
    """-1 if they stand together at the start, 1 if at the end, or else 0."""
    size = max(int(rows.sum()), 1)
    return int(rows[-size:].mean() > 0.9) - int(rows[:size].mean() > 0.9)
