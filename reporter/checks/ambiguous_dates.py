"""Dates that could have the day or the month first."""

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.data.dataset import Dataset
from reporter.records import Finding
from reporter.wording import quote_all


@declare("ambiguous_dates", "Could dates be read in two ways?")
def check(dataset: Dataset) -> Reply:
    if "date" not in dataset.kinds.values():
        return Answer(not_applicable="There is no date column.")
    if not (
        columns := [name for name in dataset.features if name in dataset.schema.ambiguous_dates]
    ):
        return PASSED
    finding = Finding(
        code="ambiguous_dates",
        severity="warning",
        columns=columns,
        title="Some dates can be read in two ways.",
        text=f"In {quote_all(columns)} either the day or the month could come first, so the dates "
        "were left out and time order was not checked.",
        remedy="Add --dayfirst or --monthfirst.",
    )
    return Answer([finding], leave_out=True)
