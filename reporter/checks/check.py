"""What a check is given, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

from reporter.data.arrays import Ints
from reporter.data.dataset import Dataset
from reporter.evaluation.calibration import Calibration, calibration
from reporter.evaluation.contest import Contest
from reporter.evaluation.predictions import Predictions
from reporter.evaluation.scoreboard import Scoreboard
from reporter.records import FEWEST_OF_A_CLASS, CheckOutcome, Finding, WeakSegment

Subject = TypeVar("Subject", contravariant=True)

FEWEST_ROWS_TO_CALIBRATE = 50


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
    frozen_models: frozenset[str] = frozenset()  # fitted elsewhere, perhaps on these very rows

    @property
    def winner(self) -> Predictions:
        return self.board.models[self.contest.winner]

    @property
    def held_out(self) -> bool:
        """Whether the winner is known not to have seen the rows that tested it."""
        return self.fitted_here and self.contest.winner not in self.frozen_models

    @cached_property
    def calibration(self) -> Calibration | None:
        winner = self.winner
        if winner.kind != "probability" or len(winner.truth) < FEWEST_ROWS_TO_CALIBRATE:
            return None
        if winner.task == "binary" and self.board.smallest_class < FEWEST_OF_A_CLASS:
            return None
        return calibration(winner, self.board.drawn.block)
