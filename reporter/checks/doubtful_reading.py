"""Choices made in reading that could change the result."""

from collections.abc import Mapping, Sequence

from reporter.checks.check import Answer, Reply, declare
from reporter.data.dataset import Dataset
from reporter.data.privacy import Note
from reporter.data.values.context import AS_LABELS
from reporter.records import Finding
from reporter.wording import quote, quote_all, shell_word

NOTABLE_SHARE = 0.05
MOST_FINDINGS = 3


@declare("doubtful_reading", "Could a choice made in reading change the result?")
def check(dataset: Dataset) -> Reply:
    rows = len(dataset) + sum(dataset.dropped.values())
    return Answer(doubts(dataset.notes, rows, dataset.target.name))


def doubts(
    notes: Mapping[str, Sequence[Note]], rows: int, target: str | None = None, source: str = ""
) -> list[Finding]:
    """Columns that met the same kind of choice share a finding, once there are many."""
    choices = [
        (name, note)
        for name, each in notes.items()
        for note in each
        if note.remedy and note.rows >= (1 if name == target else NOTABLE_SHARE * rows)
    ]
    choices.sort(key=lambda choice: (choice[0] != target, choice[1].respells, -choice[1].rows))
    alike: dict[object, list[tuple[str, Note]]] = {}
    for place, (name, note) in enumerate(choices):
        key = (note.remedy, note.respells, name == target) if choices[MOST_FINDINGS:] else place
        alike.setdefault(key, []).append((name, note))
    return [_finding(each, source) for each in alike.values()]


def _finding(choices: list[tuple[str, Note]], source: str) -> Finding:
    (name, note), columns = choices[0], list(dict.fromkeys(name for name, _ in choices))
    text = note.public
    # A second table's columns have the kinds that the model learned them in.
    remedy = note.remedy.replace(AS_LABELS, "").strip() if source else note.remedy
    if columns[1:]:
        text += f" The like was done in {quote_all(columns[1:], 4)}: see reporter inspect."
    return Finding(
        code="doubtful_reading",
        severity="info" if note.respells else "warning",
        is_choice=True,
        priority=1,
        columns=columns,
        title=f"Check how {quote(name)} was read{f' in {source}' if source else ''}.",
        text=text,
        remedy=remedy.replace("{column}", shell_word(name)),
    )
