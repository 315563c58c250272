"""What model checks work with: the fitted winner, and a way to score it again on changed terms."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from reporter.data.arrays import Ints
from reporter.data.clocks import find_clocks
from reporter.data.dataset import Dataset
from reporter.data.splits import Split, SplitPlan, sample_rows
from reporter.evaluation.design import design_of
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.intervals import Intervals
from reporter.evaluation.predictions import Predictions
from reporter.evaluation.skill import RANK_SKILL
from reporter.modeling.final import FittedModels
from reporter.modeling.model import Model
from reporter.modeling.stacking import calibrated
from reporter.records import Alternative, Estimate, Finding
from reporter.wording import number, places_apart, score

MOST_ROWS = 20_000
NOTABLE_LOSS = 0.1  # as a share of the skill
# A near-perfect score loses little of its skill even when its errors multiply.
SMALLEST_LOSS, SHORTFALL_GROWS, SHORTFALL_SOARS = 0.05, 1.5, 3
LEADING_COLUMNS = 3
SAME = 0.01  # two scores within this share of each other
CANNOT_RETEST = "The winner could not be scored that way."


@dataclass(frozen=True)
class Retest:
    score: Estimate  # in the verdict's metric
    skill: float
    usual_skill: float  # on the same rows, tested the usual way
    clearly_lower: bool  # the loss is beyond noise
    lower: bool  # than the usual score that it is shown beside; else there is nothing to doubt
    stand_in: str | None  # its phrase
    usual_score: Estimate  # of the stand-in, or else the headline

    @property
    def share_lost(self) -> float:
        return 1 - self.skill / self.usual_skill if self.usual_skill > 0 else 0

    @property
    def shortfall_growth(self) -> float:
        """The shortfall is what the skill lacks of 1."""
        return (1 - self.skill) / max(1 - self.usual_skill, 1e-9)

    @property
    def errors_multiply(self) -> bool:
        return self.shortfall_growth >= SHORTFALL_GROWS and self.share_lost >= SMALLEST_LOSS

    @property
    def reads_otherwise(self) -> bool:
        """Where a few extreme rows rule the metric, a loss of skill may not show in it."""
        return score(self.score) != score(self.usual_score)

    @property
    def notable(self) -> bool:
        return (
            self.share_lost >= NOTABLE_LOSS
            or self.errors_multiply
            or self.shortfall_growth >= SHORTFALL_SOARS
        )


@dataclass(frozen=True)
class Refitter(FittedModels):
    evaluation: Evaluation
    plan: SplitPlan
    test: Dataset | None = None  # the --test file's rows, which no retest touches
    findings: list[Finding] = field(default_factory=list)  # of the model checks so far
    _without: dict[tuple[str, ...], Retest | None] = field(default_factory=dict)

    @property
    def stand_in(self) -> Model | None:
        """The model whose own score goes beside a second one, where the headline would mislead."""
        return None if self.surrogate is self.winner and not self.test else self.surrogate.model

    @cached_property
    def sample(self) -> Dataset:
        """The rows that retests use: all of them, or whole groups from a large table."""
        return self.sample_of(self.dataset)

    @cached_property
    def splits(self) -> list[Split]:
        """Of the sample."""
        return design_of(self.sample).splits(self.plan)

    def sample_of(self, dataset: Dataset) -> Dataset:
        return dataset.take(sample_rows(dataset, MOST_ROWS, self.plan.seed))

    def open_columns(self) -> list[str]:
        """Columns by importance, less those that are vouched for or already doubted."""
        ranked = self.importance.columns if self.importance else []
        return [entry.column for entry in ranked if entry.column not in self.settled()]

    def open_numbers(self) -> list[str]:
        """Less those that tell the time or the series, which are known beforehand."""
        known = {self.dataset.time, *self.dataset.series, *self.clocks}
        return [
            n for n in self.open_columns() if self.dataset.kinds[n] == "number" and n not in known
        ]

    @cached_property
    def clocks(self) -> list[str]:
        return find_clocks(self.dataset)

    def settled(self) -> frozenset[str]:
        doubted = (f.columns for f in self.findings if f.alternative and f.severity != "info")
        return self.dataset.kept.union(*doubted)

    def without(self, *columns: str) -> Retest | None:
        if columns not in self._without:
            self._without[columns] = self.retest(self.sample, silenced(self.sample, *columns))
        return self._without[columns]

    def retest(self, usual: Dataset, changed: Dataset) -> Retest | None:
        """Scores the examined model on `changed`, beside its score on the same rows of `usual`."""
        model, whole = self.surrogate.model, len(usual) == len(self.dataset)
        known = self.evaluation.rows, self.evaluation.intervals.models[model.name]
        # A frozen model cannot learn from the changed rows.
        if model.frozen or (before := known if whole else self._usual(usual)) is None:
            return None
        retest = self._best(usual, before, changed, [model])
        if retest is None or not retest.notable:
            return retest
        # The fall may be the winner's own weakness, where another model would take its place.
        others = [v.model for v in self.cross_validation.models.values() if v.model.fallback]
        opinion = self._best(usual, before, changed, [m for m in others if m is not model])
        return max(filter(None, [retest, opinion]), key=lambda retest: retest.skill)

    def _usual(self, usual: Dataset) -> tuple[Ints, Predictions] | None:
        if usual is not self.sample:
            return self._held_out(usual, [self.surrogate.model])
        return self._on_sample

    @cached_property
    def _on_sample(self) -> tuple[Ints, Predictions] | None:
        return self._held_out(self.sample, [self.surrogate.model])

    def _best(
        self,
        usual: Dataset,
        before: tuple[Ints, Predictions],
        changed: Dataset,
        models: list[Model],
    ) -> Retest | None:
        if (after := self._held_out(changed, models)) is None:
            return None
        before_rows, after_rows = usual.frame.index[before[0]], changed.frame.index[after[0]]
        selection = self.evaluation.selection
        own = self._intervals(changed, after[0], {"changed": after[1]})
        shared = after_rows.isin(before_rows)
        if not shared.any():
            return None
        pair = {
            "usual": before[1].take(before_rows.isin(after_rows)),
            "changed": after[1].take(shared),
        }
        # If the change made no difference, rows would be as independent as they were taken to be.
        paired = self._intervals(usual, before[0][before_rows.isin(after_rows)], pair)
        skills = {name: selection.skill.of(predictions) for name, predictions in pair.items()}
        if np.isnan(list(skills.values())).any():
            return None
        where = " in cross-validation" if self.test else ""
        second = own.estimate("changed", selection.metric)
        first = self.evaluation.score(self.stand_in.name) if self.stand_in else selection.headline
        return Retest(
            score=second,
            lower=selection.skill is RANK_SKILL  # a few rows then rule the metric
            or first.value is None
            or second.value is None
            or (first.value - second.value) * selection.metric.direction > SAME * abs(first.value),
            skill=skills["changed"],
            usual_skill=skills["usual"],
            clearly_lower=paired.lead("usual", "changed", selection.skill.metric)[0] > 0,
            stand_in=f"{self.stand_in.phrase}{where}" if self.stand_in else None,
            usual_score=first,
        )

    def _held_out(self, dataset: Dataset, models: list[Model]) -> tuple[Ints, Predictions] | None:
        """Of the model with the most skill."""
        if not (models and (splits := design_of(dataset).splits(self.plan))):
            return None
        folds, candidates = self.fitter.cross_validate(dataset, splits, models), []
        for name, validated in folds.models.items():
            if self.cross_validation.models[name].calibrator:
                validated = calibrated(folds, validated, self.fitter.options.threshold)
            candidates.append(self.evaluation.relabel(validated.held_out, dataset, folds.rows))
        best = max(candidates, key=self.evaluation.selection.skill.of, default=None)
        return None if best is None else (folds.rows, best)

    def _intervals(self, dataset: Dataset, rows: Ints, models: dict[str, Predictions]) -> Intervals:
        return Intervals(models, design_of(dataset).draws(rows, self.plan.seed))

    def both_scores(self, retest: Retest, usual: str, changed: str) -> str:
        """'AUC is 0.99 with it and 0.87 without'."""
        before, after = score(retest.usual_score), score(retest.score)
        label, skill = self.evaluation.selection.metric.label, self.evaluation.selection.skill
        if not retest.reads_otherwise:  # the loss was judged by the skill, so it shows there
            skills = (retest.usual_skill, retest.skill)
            first, second = (skill.chance + each * (1 - skill.chance) for each in skills)
            places = places_apart(Estimate(value=1), first, second)
            before, after = number(first, places), number(second, places)
            label = skill.metric.label
        label = f"for {retest.stand_in}, {label}" if retest.stand_in else label
        return f"{label} is {before} {usual} and {after} {changed}"


def silenced(dataset: Dataset, *columns: str) -> Dataset:
    """The columns are made constant, since the user's pipeline may ask for them by name."""
    frame = dataset.frame.copy(deep=False)
    for name in columns:
        frame[name] = frame[name].dropna().array.take([0]).repeat(len(frame))
    return replace(dataset, frame=frame)


def alternative(label: str, retest: Retest) -> Alternative:
    if retest.stand_in is None:
        return Alternative(label=label, score=retest.score)
    phrase, usual = retest.stand_in, retest.usual_score
    return Alternative(label=label, score=retest.score, stand_in=phrase, usual=usual)
