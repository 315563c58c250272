"""Earlier runs in the terms of today's table. A new way of reading a file is not news."""

from base64 import b64decode
from dataclasses import replace
from typing import TypeVar

import numpy as np

from reporter.data.dataset import Dataset
from reporter.data.row_keys import contents, row_keys
from reporter.data.table import Table
from reporter.history.row_index import RowIndex
from reporter.history.store import History
from reporter.records import READING_RULES, DataSummary, Estimate, RunSummary

Run = TypeVar("Run", bound=RunSummary)


def in_todays_terms(history: History, table: Table, dataset: Dataset) -> History:
    if table.schema.columns[dataset.target.name].conventions.percent:
        runs = [_in_shares(run) if run.data.reading_rules == 1 else run for run in history.runs]
        history = replace(history, runs=runs)
    if (previous := history.previous) is None:
        return history
    rows = history.rows or _from_sample(previous.data, table, dataset)
    return replace(history, rows=rows, reread=_reread(previous.data, table))


def _in_shares(run: Run) -> Run:
    """Errors in a target of percentages were once a hundred times as large."""

    def scaled(**figures: float | None) -> dict[str, float | None]:
        return {key: value and value / 100 for key, value in figures.items()}

    names = [name for name, info in run.metrics.items() if info.in_target_units]
    names += [name for name in ("rmse", "mae") if name in run.metrics]  # before runs said so
    models = {}
    for label, model in run.models.items():
        errors = {n: Estimate(**scaled(**dict(e))) for n, e in model.metrics.items() if n in names}
        models[label] = model.model_copy(update={"metrics": model.metrics | errors})
    verdict = run.verdict
    if verdict.metric in names:
        update = scaled(baseline=verdict.baseline, **dict(verdict.estimate))
        verdict = verdict.model_copy(update=update)
    return run.model_copy(update={"models": models, "verdict": verdict})


def _reread(then: DataSummary, table: Table) -> frozenset[str]:
    """Across a change of rules, only columns that neither run had to interpret are compared."""
    if then.reading_rules == READING_RULES:
        return frozenset()
    # Each kind of skipped row has a note, so one more or fewer means that other rows are data.
    before, now = ((s.encoding, s.header, len(s.notes)) for s in (then.source, table.source))
    if before != now:
        return frozenset([*table.kinds, *(column.name for column in then.columns)])
    other = (c.name for c in then.columns if c.notes or table.kinds.get(c.name, c.kind) != c.kind)
    return frozenset([*other, *(name for name, notes in table.notes.items() if notes)])


def _from_sample(then: DataSummary, table: Table, dataset: Dataset) -> RowIndex | None:
    """A run of 0.1.0 has hashes of whole labelled rows, or of a sample of them."""
    sample, columns = then.row_sample, [*then.features, then.target]
    if sample is None or not set(columns) <= set(dataset.kinds):
        return None
    stored, hashes = (
        np.frombuffer(b64decode(sample.hashes), "<u4"),
        dataset.row_hashes(columns) >> 32,
    )
    labelled = table.frame[dataset.target.name].notna().to_numpy()
    # Rows that changed, or that this release reads otherwise, would pass for new ones.
    if np.isin(stored, hashes).mean() < 0.995 or labelled.sum() != len(dataset):
        return None
    old = ~labelled
    old[labelled] = (hashes > sample.cutoff) | np.isin(hashes, stored)
    keys = row_keys(table, contents(dataset), by_identity=False)[old]
    return RowIndex(
        contents(dataset), False, keys, (~labelled[old]).astype(np.int32), labelled[old]
    )
