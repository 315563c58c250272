"""Earlier runs in this release's terms. A new way of reading a file is not news about the data."""

from dataclasses import replace
from typing import TypeVar

from reporter.history.store import History
from reporter.records import READING_RULES, DataSummary, Drift, Estimate, RunSummary

Run = TypeVar("Run", bound=RunSummary)


def in_shares(history: History) -> History:
    """For a target of percentages, whose errors were once a hundred times as large."""
    runs = [_in_shares(run) if run.data.reading_rules == 1 else run for run in history.runs]
    return replace(history, runs=runs)


def _in_shares(run: Run) -> Run:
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


def in_the_data(drift: list[Drift], now: DataSummary, then: DataSummary) -> list[Drift]:
    """Across a change of rules, only columns that neither run had to interpret are compared."""
    if then.reading_rules == READING_RULES:
        return drift
    if (now.source.encoding, now.source.header) != (then.source.encoding, then.source.header):
        return []
    noted = {column.name for data in (now, then) for column in data.columns if column.notes}
    kinds = {column.name: column.kind for column in then.columns}
    noted |= {
        column.name for column in now.columns if kinds.get(column.name, column.kind) != column.kind
    }
    return [each for each in drift if each.column not in noted]
