"""Rows that could not be used, because the target or the time is blank."""

from reporter.checks.check import Answer, Check
from reporter.data.dataset import BLANK_TARGET, Dataset
from reporter.records import Finding
from reporter.wording import count, listing, option, percent, quote

WORRYING_SHARE = 0.05


def _ask(dataset: Dataset) -> Answer:
    read = len(dataset) + sum(dataset.dropped.values())
    findings = []
    for reason, rows in dataset.dropped.items():
        column = dataset.target.name if reason == BLANK_TARGET else str(dataset.time)
        sentinels = dataset.target_sentinels if reason == BLANK_TARGET else ()
        advice = "The scores hold for rows like the rest."
        if sentinels:
            advice = (
                f"That includes {listing([f'{value:g}' for value in sentinels])}, far below "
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


CHECK = Check("missing_target", "Is the target blank in some rows?", _ask)
