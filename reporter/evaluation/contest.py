"""Picks the winner, corrects its score for the luck of winning, and asks if it beats guessing."""

import math
from dataclasses import dataclass

import numpy as np

from reporter.data.arrays import Floats
from reporter.errors import InputError
from reporter.evaluation.metrics import MAE, RANK_CORRELATION, ROC_AUC, Metric
from reporter.evaluation.scoreboard import Scoreboard, central_range
from reporter.evaluation.skill import HEAVY_TAIL_SHARE, RANK_SKILL, Skill, skill_for, tail_share
from reporter.records import BASELINE, FEWEST_OF_A_CLASS, Estimate

# The rival of a time split: "the same as recently". It is scored, but is not a reported model.
RECENT = "\0recent"
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Contest:
    metric: Metric
    winner: str
    headline: Estimate
    ties: list[str]
    skill: Skill
    skill_value: float
    skill_range: tuple[float, float]
    beats_baseline: bool
    beats_recent: bool
    tail_share: float

    @property
    def has_signal(self) -> bool:
        return self.beats_baseline and self.beats_recent

    @property
    def heavy_tail(self) -> bool:
        return self.tail_share >= HEAVY_TAIL_SHARE


class _Race:
    """The overall winner on one metric, and the winner of each draw."""

    def __init__(self, board: Scoreboard, metric: Metric) -> None:
        self.board, self.metric = board, metric
        self.contenders = [
            name
            for name in board.models
            if name not in (BASELINE, RECENT) and not math.isnan(board.value(name, metric))
        ]
        if not self.contenders:
            raise InputError(
                f"No model has a defined {metric.label} on these rows. Choose another --metric, "
                "or a split that tests more rows of each kind."
            )
        self.winner = max(
            self.contenders,
            key=lambda name: round(board.value(name, metric), 12) * metric.direction,
        )
        self.picks = board.picks(self.contenders, metric)

    def score(self, metric: Metric) -> tuple[float, Floats]:
        """The winner's score less the penalty for picking it, and the draws around that."""
        own = self.board.value(self.winner, metric)
        if self.picks is None:
            return own, self.board.draws(self.winner, metric)
        by_model = np.array([self.board.draws(name, metric) for name in self.contenders])
        draws = by_model[self.picks, np.arange(len(self.picks))]
        if np.isnan(draws).all():
            return own, draws
        mean = float(np.nanmean(draws))
        penalty = max((own - mean) * metric.direction, 0)
        value = float(np.clip(own - penalty * metric.direction, *metric.limits))
        return value, draws + (value - mean)

    def reported(self, metric: Metric) -> tuple[float, Floats]:
        """Luck can explain all of a lead over guessing, but no more. Not for testing that lead."""
        value, draws = self.score(metric)
        own, guess = (self.board.value(name, metric) for name in (self.winner, BASELINE))
        if metric.one_sided or math.isnan(guess):
            return value, draws
        floored = float(np.median([value, own, guess]))
        return floored, draws + (floored - value)

    def headline(self, metric: Metric) -> Estimate:
        if self.picks is None:
            return self.board.estimate(self.winner, metric)
        return self.board.summarise(*self.reported(metric), metric)

    def beats(self, rival: str, metric: Metric) -> bool:
        if self.picks is None:
            return self.board.lead(self.winner, rival, metric)[0] > _ROUNDING
        gaps = self.score(metric)[1] - self.board.draws(rival, metric)
        scale = max(abs(self.board.value(rival, metric)), _ROUNDING)
        return central_range(gaps * metric.direction)[0] > _ROUNDING * scale

    def ties(self) -> list[str]:
        """Those that cannot be told from the winner, and any that score above one of them."""
        merit = {
            name: self.board.value(name, self.metric) * self.metric.direction
            for name in self.contenders
            if name != self.winner
        }
        close = [n for n in merit if not self.board.lead(self.winner, n, self.metric)[0] > 0]
        return [name for name in merit if any(merit[name] >= merit[other] for other in close)]


def hold_contest(board: Scoreboard, metric: Metric) -> Contest:
    race = _Race(board, metric)
    skill = skill_for(board.models[race.winner])
    judge = skill.metric if metric.one_sided else metric
    beats_baseline = race.beats(BASELINE, judge)
    target_tail = tail_share(board.models[BASELINE])
    tail = max(target_tail, tail_share(board.models[race.winner]))
    if (target_tail if beats_baseline else tail) >= HEAVY_TAIL_SHARE:
        # A few rows rule the squared errors, so the order of the rows gets a say too.
        judge, skill = MAE, RANK_SKILL
        by_rank = _Race(board, RANK_CORRELATION)
        if not beats_baseline and by_rank.beats(BASELINE, RANK_CORRELATION):
            race, beats_baseline = by_rank, True
    skill_value, skill_draws = race.reported(skill.metric)
    return Contest(
        metric=metric,
        winner=race.winner,
        headline=race.headline(metric),
        ties=race.ties(),
        skill=skill,
        skill_value=skill.rescale(skill_value),
        skill_range=central_range(skill.rescale(skill_draws)),
        beats_baseline=beats_baseline and _clear_of_luck(board, race.winner),
        beats_recent=RECENT not in board.models or race.beats(RECENT, judge),
        tail_share=tail,
    )


def _clear_of_luck(board: Scoreboard, winner: str) -> bool:
    """Draws cannot show the luck in a handful of rows, so those must pass a rank test as well."""
    predictions = board.models[winner]
    if not predictions.classes:
        return True
    second, largest = (int(rows) for rows in np.sort(predictions.class_rows())[-2:])
    if second >= FEWEST_OF_A_CLASS:
        return True
    if not second:
        return False
    metric = ROC_AUC if ROC_AUC.supports(predictions) else None
    area = (
        board.value(winner, metric) if metric else (1 + skill_for(predictions).of(predictions)) / 2
    )
    chance_error = math.sqrt((second + largest + 1) / (12 * second * largest))
    return area - 0.5 > 3 * chance_error
