"""Rows that could not be used, because the target or the time is blank."""

from reporter.checks.check import Answer, Reply, declare
from reporter.data.dataset import BLANK_TARGET, Dataset
from reporter.data.values.number_columns import name_sentinels
from reporter.records import Finding
from reporter.wording import count, option, percent, quote

WORRYING_SHARE = 0.05


@declare("missing_target", "Is the target blank in some rows?")
def check(dataset: Dataset) -> Reply:
    read = len(dataset) + sum(dataset.dropped.values())
    findings = []
    for reason, rows in dataset.dropped.items():
        column = dataset.target.name if reason == BLANK_TARGET else str(dataset.time)
        sentinels = (
            dataset.schema.columns[column].conventions.sentinels if reason == BLANK_TARGET else ()
        )
        advice = "If those rows differ from the rest, the scores may not hold for them."
        if sentinels:
            advice = (
                f"That includes {name_sentinels(sentinels).lower()}, far below "
                f"all its other values and so taken for a blank. "
                f"If it is real, add {option('--keep', column)}."
            )
        findings.append(
            Finding(
                code="missing_target" if reason == BLANK_TARGET else "missing_time",
                severity="warning" if sentinels or rows / read >= WORRYING_SHARE else "info",
                columns=[column],
                title=f"{count(rows, 'row was', 'rows were')} left out.",
                text=f"{quote(column)} is blank in {percent(rows / read)} of the table. {advice}",
            )
        )
    return Answer(findings)
