"""A target of a few whole numbers, which could be codes for classes or points on a scale."""

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.data.dataset import Dataset
from reporter.data.target import may_be_codes
from reporter.records import Finding
from reporter.wording import quote


@declare("assumed_task", "Could the target be either classes or a number?")
def check(dataset: Dataset) -> Reply:
    target = dataset.target
    if not dataset.task_assumed or dataset.kinds[target.name] != "number":
        return PASSED
    if not may_be_codes(values := dataset.frame[target.name].to_numpy()):
        return PASSED
    taken, other = "an amount", "codes for classes, add --task classification"
    if target.classes:
        taken, other = "classes", "amounts or points on a scale, add --task regression"
    finding = Finding(
        code="assumed_task",
        is_choice=True,
        severity="info",
        columns=[target.name],
        title=f"{quote(target.name)} was read as {taken}.",
        text=f"It holds only {len(set(values))} whole numbers. If they are {other}.",
    )
    return Answer([finding], harmless=True)
