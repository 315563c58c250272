"""The checks in the order they run, and the running of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from reporter.checks import (
    ambiguous_dates,
    assumed_task,
    computed_target,
    constant_column,
    dominant_column,
    duplicate_rows,
    failed_model,
    fitted_estimator,
    follow_up_time,
    grouped_rows,
    heavy_tail,
    identifier,
    idle_threshold,
    imbalance,
    leak_sibling,
    missing_target,
    mostly_blank,
    mostly_zero,
    not_converged,
    overfitting,
    poor_calibration,
    rare_class,
    reversed_scores,
    small_sample,
    suspected_leak,
    target_leak,
    time_order,
    unread_text,
    weak_segment,
)
from reporter.checks.check import Answer, Check, Scored
from reporter.checks.trial import Trial
from reporter.data.dataset import Dataset
from reporter.records import CheckOutcome, Finding

Subject = TypeVar("Subject")

# Before fitting. Each sees the table as the ones before it left it.
SCREENS: tuple[Check[Dataset], ...] = (
    missing_target.CHECK,
    assumed_task.CHECK,
    constant_column.CHECK,
    ambiguous_dates.CHECK,
    identifier.CHECK,
    unread_text.CHECK,
    target_leak.CHECK,
    mostly_blank.CHECK,
    duplicate_rows.CHECK,
)
# After fitting, by scoring the winner again.
AUDITS: tuple[Check[Trial], ...] = (
    grouped_rows.CHECK,
    suspected_leak.CHECK,
    follow_up_time.CHECK,
    leak_sibling.CHECK,
    computed_target.CHECK,
    time_order.CHECK,
    dominant_column.CHECK,
    failed_model.CHECK,
    fitted_estimator.CHECK,
    overfitting.CHECK,
    not_converged.CHECK,
)
# From predictions alone, so they serve `evaluate` too.
REVIEWS: tuple[Check[Scored], ...] = (
    reversed_scores.CHECK,
    rare_class.CHECK,
    mostly_zero.CHECK,
    heavy_tail.CHECK,
    idle_threshold.CHECK,
    imbalance.CHECK,
    small_sample.CHECK,
    weak_segment.CHECK,
    poor_calibration.CHECK,
)

_HOUSEKEEPING = ("identifier", "constant_column", "mostly_blank", "overfitting", "not_converged")


@dataclass
class Checklist:
    findings: list[Finding] = field(default_factory=list)
    outcomes: list[CheckOutcome] = field(default_factory=list)

    def ask(self, check: Check[Subject], subject: Subject) -> Answer:
        answer = check.ask(subject)
        self.findings += answer.findings
        self.outcomes.append(check.outcome(answer))
        return answer

    def screen(self, dataset: Dataset) -> Dataset:
        for check in SCREENS:
            answer = self.ask(check, dataset)
            dataset = dataset.without(answer.leave_out)
            if answer.keep_together is not None:
                dataset = dataset.grouped(answer.keep_together)
        return dataset

    def audit(self, trial: Trial) -> None:
        for check in AUDITS:
            trial.findings.extend(self.ask(check, trial).findings)

    def review(self, scored: Scored) -> None:
        for check in REVIEWS:
            self.ask(check, scored)

    def skip_fitting(self) -> None:
        """Marks the screens and audits that were not asked as not applicable."""
        asked = {outcome.code for outcome in self.outcomes}
        answer = Answer(not_applicable="No model was fitted here.")
        checks: list[Check[Any]] = [*SCREENS, *AUDITS]
        self.outcomes += [check.outcome(answer) for check in checks if check.code not in asked]


def by_importance(findings: Iterable[Finding]) -> list[Finding]:
    """By severity; then those with a second score, leaks first, and housekeeping last."""
    return sorted(
        findings,
        key=lambda finding: (
            ("critical", "warning", "info").index(finding.severity),
            finding.alternative is None,
            finding.code != "suspected_leak",
            finding.code in _HOUSEKEEPING,
        ),
    )
