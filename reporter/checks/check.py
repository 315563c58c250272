"""What a check is given, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from reporter.data.arrays import Ints
from reporter.records import CheckOutcome, Finding

Subject = TypeVar("Subject", contravariant=True)


@dataclass(frozen=True)
class Answer:
    """No findings is a pass."""

    findings: list[Finding] = field(default_factory=list)
    not_applicable: str = ""  # the reason
    leave_out: dict[str, str] = field(default_factory=dict)  # column: reason
    keep_together: Ints | None = None
    harmless: bool = False  # its findings only inform, and the check passes


PASSED = Answer()


def found(finding: Finding, *, leave_out: bool = False) -> Answer:
    columns = finding.columns if leave_out else []
    return Answer([finding], leave_out=dict.fromkeys(columns, finding.code))


@dataclass(frozen=True)
class Check(Generic[Subject]):
    code: str
    question: str
    ask: Callable[[Subject], Answer]

    def outcome(self, answer: Answer) -> CheckOutcome:
        return CheckOutcome(
            code=self.code,
            question=self.question,
            status=(
                "not_applicable"
                if answer.not_applicable
                else "failed"
                if answer.findings and not answer.harmless
                else "passed"
            ),
            detail=answer.not_applicable,
        )
