"""Columns with hardly any values."""

from reporter.checks.check import PASSED, Reply, declare
from reporter.data.dataset import Dataset
from reporter.records import Finding
from reporter.wording import listing, percent, quote

MOSTLY = 0.75


@declare("mostly_blank", "Is a column mostly blank?")
def check(dataset: Dataset) -> Reply:
    shares = dataset.frame[dataset.doubtable].isna().mean()
    blank = {str(name): share for name, share in shares.items() if share >= MOSTLY}
    if not blank:
        return PASSED
    columns = listing([f"{quote(name)} ({percent(share)})" for name, share in blank.items()], 4)
    return Finding(
        code="mostly_blank",
        priority=-1,
        severity="info",
        columns=list(blank),
        title="Some columns are mostly blank." if len(blank) > 1 else "A column is mostly blank.",
        text=f"The models treated a blank in {columns} as a fact about the row. If values are "
        "filled in only after the outcome is known, add --ignore.",
    )
