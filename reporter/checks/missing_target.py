"""Rows that could not be used, because the target or the time is blank."""

from reporter.checks.check import Answer, Reply, declare
from reporter.data.dataset import BLANK_TARGET, Dataset
from reporter.records import Finding
from reporter.wording import count, percent, quote

WORRYING_SHARE = 0.05


@declare("missing_target", "Is the target blank in some rows?")
def check(dataset: Dataset) -> Reply:
    read = len(dataset) + sum(dataset.dropped.values())
    findings = []
    for reason, rows in dataset.dropped.items():
        column = dataset.target.name if reason == BLANK_TARGET else str(dataset.time)
        findings.append(
            Finding(
                code="missing_target" if reason == BLANK_TARGET else "missing_time",
                severity="warning" if rows / read >= WORRYING_SHARE else "info",
                columns=[column],
                title=f"{count(rows, 'row was', 'rows were')} left out.",
                text=f"{quote(column)} is blank in {percent(rows / read)} of the table. If "
                "those rows differ from the rest, the scores may not hold for them.",
            )
        )
    return Answer(findings)
