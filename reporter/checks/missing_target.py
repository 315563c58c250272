"""Rows that could not be used, because the target or the time is blank, or the weight zero."""

from reporter.checks.check import Answer, Reply, declare
from reporter.data.dataset import BLANK_TARGET, BLANK_TIME, NO_WEIGHT, Dataset
from reporter.records import Finding
from reporter.wording import count, percent, quote

WORRYING_SHARE = 0.05


@declare("missing_target", "Is the target blank in some rows?")
def check(dataset: Dataset) -> Reply:
    read = len(dataset) + sum(dataset.dropped.values())
    findings = []
    for reason, rows in dataset.dropped.items():
        code, column, state = {
            BLANK_TARGET: ("missing_target", dataset.target.name, "blank"),
            BLANK_TIME: ("missing_time", str(dataset.time), "blank"),
            NO_WEIGHT: ("zero_weight", str(dataset.weight), "zero"),
        }[reason]
        findings.append(
            Finding(
                code=code,
                severity="warning" if rows / read >= WORRYING_SHARE else "info",
                columns=[column],
                title=f"{count(rows, 'row was', 'rows were')} left out.",
                text=f"{quote(column)} is {state} in {percent(rows / read)} of the table. If "
                "those rows differ from the rest, the scores may not hold for them.",
            )
        )
    return Answer(findings)
