"""The checks in the order they run, and the running of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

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
from reporter.checks.check import Answer, Check
from reporter.checks.refitter import Refitter
from reporter.data.dataset import Dataset
from reporter.evaluation.evaluation import Evaluation
from reporter.records import CheckOutcome, Finding

Subject = TypeVar("Subject")
_NOT_FITTED = Answer(not_applicable="No model was fitted here.")

# Before fitting. Each sees the table as the ones before it left it.
DATA_CHECKS: tuple[Check[Dataset], ...] = (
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
# Those that still matter when nothing is fitted.
TARGET_CHECKS = (missing_target.CHECK, assumed_task.CHECK)
# After fitting, by scoring the winner again.
MODEL_CHECKS: tuple[Check[Refitter], ...] = (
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
PREDICTION_CHECKS: tuple[Check[Evaluation], ...] = (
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


@dataclass
class Checklist:
    findings: list[Finding] = field(default_factory=list)
    outcomes: list[CheckOutcome] = field(default_factory=list)

    def ask(self, check: Check[Subject], subject: Subject | None) -> Answer:
        answer = _NOT_FITTED if subject is None else check.ask(subject)
        self.findings += answer.findings
        self.outcomes.append(check.outcome(answer))
        return answer

    def check_data(self, dataset: Dataset, checks: Iterable[Check[Dataset]]) -> Dataset:
        """Those of DATA_CHECKS that are not given are marked as not applicable."""
        for check in DATA_CHECKS:
            answer = self.ask(check, dataset if check in checks else None)
            dataset = dataset.without(answer.leave_out)
            if answer.keep_together is not None:
                dataset = dataset.grouped(answer.keep_together)
        return dataset

    def check_models(self, refitter: Refitter | None) -> None:
        for check in MODEL_CHECKS:
            findings = self.ask(check, refitter).findings
            if refitter:
                refitter.findings.extend(findings)

    def check_predictions(self, evaluation: Evaluation) -> None:
        for check in PREDICTION_CHECKS:
            self.ask(check, evaluation)


def by_importance(findings: Iterable[Finding]) -> list[Finding]:
    """By severity; then those with a second score; then by their own priority."""
    return sorted(
        findings,
        key=lambda finding: (
            ("critical", "warning", "info").index(finding.severity),
            finding.alternative is None,
            -finding.priority,
        ),
    )
