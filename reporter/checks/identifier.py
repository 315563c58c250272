"""Columns that name a row rather than describe it."""

import pandas as pd

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.data.dataset import Dataset
from reporter.data.identifiers import LONG_NUMBER, identifies
from reporter.records import Finding
from reporter.wording import listing, quote

# Long numbers that follow the target this closely, by rank, are amounts after all.
MEASURED = 0.4


@declare("identifier", "Is a column an identifier?")
def check(dataset: Dataset) -> Reply:
    reasons = {
        name: reason
        for name in dataset.doubtable
        if (reason := identifies(name, dataset.frame[name], dataset.kinds[name]))
        and name not in (dataset.time, *dataset.texts)
        and not (reason == LONG_NUMBER and _follows_target(name, dataset))
    }
    if not reasons:
        return PASSED
    several = len(reasons) > 1
    kinds = {dataset.kinds[name] for name in reasons}
    advice = " If a number here is a measurement, add --keep with its name." * ("number" in kinds)
    advice += " To learn from a column's words, add --text with its name." * ("text" in kinds)
    finding = Finding(
        code="identifier",
        is_choice=True,
        priority=-1,
        severity="info",
        columns=list(reasons),
        title="Identifiers were left out." if several else "An identifier was left out.",
        text=f"{listing([f'{quote(name)} ({why})' for name, why in reasons.items()], 4)} "
        f"{'have' if several else 'has'} a different value in most rows, so the models did not use "
        f"{'them' if several else 'it'}.{advice}",
    )
    return Answer([finding], leave_out=True, harmless=True)


def _follows_target(name: str, dataset: Dataset) -> bool:
    values = dataset.frame[name]
    target = pd.Series(dataset.target.values, values.index)
    return bool(abs(values.rank().corr(target.rank())) >= MEASURED)
