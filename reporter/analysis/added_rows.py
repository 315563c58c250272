"""Scores the rows that the previous run did not have, whose collapse the headline would hide."""

from base64 import b64decode, b64encode

import numpy as np
import pandas as pd

from reporter.data.arrays import Ints, Mask
from reporter.data.dataset import Dataset
from reporter.evaluation.evaluation import Evaluation
from reporter.records import READING_RULES, AddedRows, Estimate, RowSample, RunResult

MOST_HASHES = 16_384
FEWEST_ROWS = 30
_HASH = np.dtype("<u4")


def row_sample(dataset: Dataset) -> tuple[Ints, RowSample]:
    """Each row's hash, and the smallest of them: every run thus samples the same rows."""
    hashes = dataset.row_hashes([*dataset.features, dataset.target.name]) >> 32
    distinct = np.sort(pd.unique(hashes))
    cutoff = distinct[MOST_HASHES - 1] if len(distinct) > MOST_HASHES else np.iinfo(_HASH).max
    stored = b64encode(distinct[:MOST_HASHES].astype(_HASH).tobytes()).decode()
    return hashes, RowSample(cutoff=int(cutoff), hashes=stored)


def score_added_rows(
    evaluation: Evaluation, hashes: Ints, previous: RunResult | None
) -> AddedRows | None:
    if previous is None or (sample := previous.data.row_sample) is None:
        return None
    if previous.data.reading_rules != READING_RULES:  # the same rows may now hash otherwise
        return None
    tested = hashes[evaluation.rows]
    known = np.isin(tested, np.frombuffer(b64decode(sample.hashes), _HASH))
    added = (tested <= sample.cutoff) & ~known
    if min(added.sum(), known.sum()) < FEWEST_ROWS:
        return None

    def estimate(rows: Mask) -> Estimate:
        winner = evaluation.selection.winner
        return evaluation.subset(rows, [winner]).score(winner)

    return AddedRows(
        rows=round(len(tested) * added.sum() / (added.sum() + known.sum())),
        score=estimate(added),
        old_score=estimate(known),
    )
