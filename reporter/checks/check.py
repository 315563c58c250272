"""What a check is given, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from reporter.data.arrays import Ints
from reporter.data.dataset import Dataset
from reporter.evaluation.contest import Contest
from reporter.evaluation.predictions import Predictions
from reporter.evaluation.scoreboard import Scoreboard
from reporter.records import CheckOutcome, Finding, WeakSegment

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


@dataclass(frozen=True)
class Scored:
    """Predictions that have been scored, whoever made them."""

    dataset: Dataset
    rows: Ints  # the tested positions in the dataset
    board: Scoreboard
    contest: Contest
    labels: dict[str, str]  # of the models
    users_models: frozenset[str]  # named by the user, not from the catalogue
    weak_segments: list[WeakSegment]
    fitted_here: bool
    holdout: float | None = None

    @property
    def winner(self) -> Predictions:
        return self.board.models[self.contest.winner]
