"""Compares a table's columns with those that a model learned from."""

from dataclasses import replace
from typing import TYPE_CHECKING

from reporter.data.privacy import Privacy
from reporter.data.profile import summarise
from reporter.data.table import Table
from reporter.history.drift import ColumnPair, drift_between
from reporter.records import ColumnSummary, Drift, Finding
from reporter.wording import count, listing, quote

if TYPE_CHECKING:
    from reporter.artifact.kept import KeptModel, TrainingProfile

UNFAMILIAR_SHARE = 0.25


def compare(
    learned: "TrainingProfile",
    table: Table,
    names: list[str],
    people: tuple[str, ...] = (),
    target: str = "",
) -> tuple[list[ColumnSummary], list[Drift]]:
    part = replace(table, frame=table.frame[names], schema=table.schema.only(names))
    summaries = summarise(part, Privacy(table.frame, learned.hidden, people))
    known, rows = {column.name: column for column in learned.columns}, len(table.frame)
    pairs = [ColumnPair(known[s.name], s, learned.rows, rows) for s in summaries if s.name in known]
    return summaries, drift_between(pairs, target)


def differing(kept: "KeptModel", table: Table, drift: list[Drift]) -> list[Finding]:
    """Drift needs many rows to show. Values that were never seen show in a few."""
    differences = in_words(drift)
    for name in kept.features:
        rows = int(kept.domain.out_of_domain(name, table.frame[name], kept.schema).sum())
        if rows >= UNFAMILIAR_SHARE * len(table.frame):
            differences.setdefault(name, f"{count(rows, 'row')} with values unlike any before")
    consequence = "so the model's tested scores may not hold there"
    return as_findings(differences, "The new rows differ from the old.", table, consequence)


def in_words(drift: list[Drift]) -> dict[str, str]:
    return {entry.column: entry.text[0].lower() + entry.text[1:-1] for entry in drift}


def as_findings(
    differences: dict[str, str], title: str, table: Table, consequence: str
) -> list[Finding]:
    columns = listing([f"{quote(name)} ({how})" for name, how in differences.items()], 3)
    finding = Finding(
        code="new_rows_differ",
        severity="warning",
        columns=list(differences),
        title=title,
        text=f"In {table.source.name}, {columns} {'are' if len(differences) > 1 else 'is'} unlike "
        f"the table that the model learned from, {consequence}.",
    )
    return [finding] if differences else []
