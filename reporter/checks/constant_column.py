"""Columns that are the same in every row, or wholly blank."""

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.data.dataset import Dataset
from reporter.records import Finding
from reporter.wording import quote_all


@declare("constant_column", "Is a column the same in every row?")
def check(dataset: Dataset) -> Reply:
    def is_constant(name: str) -> bool:
        values = dataset.frame[name]
        # One value among blanks is a flag, and says something.
        return bool(values.isna().all() or (values == values.iloc[0]).all())

    if not (columns := [name for name in dataset.features if is_constant(name)]):
        return PASSED
    several = len(columns) > 1
    finding = Finding(
        code="constant_column",
        priority=-1,
        severity="info",
        columns=columns,
        title="Columns that never vary were left out." if several else "A column never varies.",
        text=f"{quote_all(columns)} {'are' if several else 'is'} blank or the same in every row, "
        f"so the models did not use {'them' if several else 'it'}.",
    )
    return Answer([finding], leave_out=True)
