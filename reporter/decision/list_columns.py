"""The table's own columns that go on the list, which gets mailed: only those that are asked for."""

from collections.abc import Sequence
from itertools import chain, islice

import pandas as pd

from reporter.artifact.kept import KeptModel
from reporter.data.contacts import is_sensitive
from reporter.data.identifiers import identifies
from reporter.data.names import like_id
from reporter.data.table import Table
from reporter.decision.output import ScoredList
from reporter.history.store import History
from reporter.records import Finding
from reporter.wording import option, quote_all


def carried_columns(
    kept: KeptModel, table: Table, asked: Sequence[str], *, has_id: bool
) -> list[str]:
    """In the table's order. Without an --id, one found identifier says whose each row is."""
    wanted = {*kept.carried, *asked}
    if not has_id and kept.identifiers is not None:
        unknown = (name for name in table.kinds if name not in kept.schema.columns)
        new = (name for name in unknown if identifies(name, table.frame[name], table.kinds[name]))
        found = chain(kept.identifiers, sorted(new, key=lambda name: not like_id(name)))
        usable = (n for n in found if n in table.kinds and not is_sensitive(n, table.as_typed(n)))
        wanted |= set(islice(usable, 1))
    return [name for name in table.kinds if name in wanted]


def lost_columns(listed: ScoredList, table: Table, history: History) -> list[Finding]:
    """Earlier releases copied every ignored column and identifier."""
    previous = history.previous
    if not (previous and previous.scoring and previous.scoring.carried is None):
        return []
    try:
        had = pd.read_csv(history.folders[-1] / "scored.csv", nrows=0).columns
    except (OSError, ValueError):
        return []
    if not (lost := [name for name in had if name in table.kinds and name not in listed.table]):
        return []
    finding = Finding(
        code="list_lost_columns",
        severity="info",
        is_choice=True,
        columns=lost,
        title=f"The list no longer has {quote_all(lost, 12)}.",
        text="It gets passed on, so it has only the columns that are asked for.",
        remedy=f"To bring one back, add {option('--show', lost[0])}, or list it under show in the "
        "job's [data].",
    )
    return [finding]
