"""The list: new rows with their scores, whether to act on each, and why."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reporter.artifact.kept import KeptModel
from reporter.checks.doubtful_reading import doubts
from reporter.config.settings import Settings
from reporter.data.arrays import Floats, Ints, Mask
from reporter.data.dataset import amounts
from reporter.data.identifiers import identifies
from reporter.data.names import like_id
from reporter.data.table import Table, as_labels, find_columns
from reporter.data.target import find_class
from reporter.errors import InputError
from reporter.evaluation.decision import Choice, choose
from reporter.evaluation.predictions import Predictions
from reporter.modeling.reasons import REASONS
from reporter.records import Estimate, Finding, Scoring
from reporter.scoring.differences import compare, differing
from reporter.scoring.output import MOST_SHEET_ROWS, ScoredList, class_columns, labels
from reporter.wording import count, quote

CHUNK_ROWS = 8192
SHORT_LIST = 2000  # on a longer one, only the rows to act on, or as many of the best, get reasons
MOST_EXPLAINED = 20_000


def check_decision(settings: Settings, classes: int) -> None:
    what = f"has {classes} classes" if classes else "is a number"
    if settings.cut_option and classes != 2:
        raise InputError(
            f"{settings.cut_option} needs a target with two classes, and this one {what}. "
            "Leave it out."
        )
    if settings.decision.capacity and classes > 2:
        raise InputError(
            f"--capacity needs two classes or a number, and this target {what}. Leave it out."
        )


def value_column(table: Table, settings: Settings, rows: Mask) -> Floats | None:
    if settings.decision.column is None:
        return None
    return amounts(table, table.column(settings.decision.column, "--value"), "--value", rows)


def predictions_for(kept: KeptModel, table: Table, settings: Settings) -> Predictions:
    features, scorer = kept.features_of(table), kept.scorer
    chunks = [features.iloc[n : n + CHUNK_ROWS] for n in range(0, len(features), CHUNK_ROWS)]
    with ThreadPoolExecutor(_threads(settings)) as threads:
        output = np.concatenate(list(threads.map(scorer.output, chunks)))
    unknown = np.zeros(len(features), dtype=np.int64)
    predictions = scorer.predictions(output, unknown, unknown)
    if not settings.cut_option:
        return predictions
    return predictions.rescored(output, predictions.kind, settings.threshold)


def _threads(settings: Settings) -> int:
    return settings.evaluation.jobs or os.cpu_count() or 1


def make_list(kept: KeptModel, table: Table, settings: Settings) -> ScoredList:
    ids = [table.column(name, "--id") for name in settings.data.id]
    ids += find_columns([settings.decision.column or ""], list(table.kinds))
    cases = _already_cases(kept, table)
    values = value_column(table, settings, ~cases)
    predictions = predictions_for(kept, table, settings)
    ranked = _Ranked.of(predictions, settings, values, ~cases)
    outputs = _scores(kept, predictions)
    if ranked.act is not None:
        outputs["act"] = labels(ranked.act.astype(int), ["no", "yes"])
    if values is not None and predictions.scores is not None:  # the gain then sets the order
        outputs["gain"] = gains = ranked.choice.nets(predictions.scores)
        outputs["rank"] = np.argsort(np.lexsort((-predictions.scores, -gains))) + 1
    explained = ranked.to_explain() if kept.explainer else np.empty(0, dtype=np.int64)
    reasons: list[Any] = [pd.Categorical([None] * len(cases))] * REASONS
    if kept.explainer:
        sides = ranked.sides(kept.explainer.middle)[explained]
        with ThreadPoolExecutor(_threads(settings)) as threads:
            reasons = kept.explainer.reasons(table, explained, sides, threads.map)
    outputs |= {f"reason_{rank}": column for rank, column in enumerate(reasons, 1)}
    outputs["unusual"] = unusual = kept.domain.unusual(table, kept.scorer.schema, _filled(kept))
    drift = compare(kept.training, table, kept.features)[1]
    unreliable = [each.column for each in drift if each.broken]
    unreliable += kept.domain.far_out(table, kept.scorer.schema)

    columns: dict[str, Any] = {"row": table.frame.index.to_numpy() + 1}
    for name in table.kinds:
        if name in ids or _names_rows(name, kept, table):
            columns[f"{name} (column)" if name in ("row", *outputs) else name] = table.as_typed(
                name
            )
    scoring = Scoring(
        source=table.source.name,
        rows=len(cases),
        flagged=np.sum(predictions.labels == 1) if predictions.task == "binary" else None,
        already_cases=cases.sum(),
        explained=len(explained),
        unusual=np.count_nonzero(unusual.codes >= 0),
        unreliable=list(dict.fromkeys(unreliable)),
        workbook_rows=min(len(ranked.choice.order), max(MOST_SHEET_ROWS, ranked.choice.chosen)),
        **ranked.expected(settings),
    )
    notes = {name: table.notes.get(name, []) for name in kept.features}
    findings = [*_cases_finding(kept, cases), *doubts(notes, len(cases), source=table.source.name)]
    return ScoredList(
        pd.DataFrame(columns | outputs, copy=False),
        predictions,
        ranked.choice,
        scoring,
        findings + differing(kept, table, drift),
        drift,
        bool(kept.doubt or unreliable),
    )


def _filled(kept: KeptModel) -> list[str]:
    backgrounds = kept.explainer.backgrounds[: kept.explainer.most] if kept.explainer else []
    leading = [each.column for each in backgrounds]
    return [c.name for c in kept.training.columns if c.name in leading and not c.missing]


@dataclass(frozen=True)
class _Ranked:
    predictions: Predictions
    choice: Choice
    act: Mask | None

    @classmethod
    def of(
        cls, predictions: Predictions, settings: Settings, values: Floats | None, allowed: Mask
    ) -> "_Ranked":
        scores, two = predictions.scores, predictions.task == "binary"
        if scores is None:
            scores = np.asarray(predictions.labels, dtype=float) * two
        flagged = np.asarray(predictions.labels == 1) if two else None
        merit = scores if scores.ndim == 1 else scores.max(axis=1)
        choice = choose(merit, settings.decision, values, flagged, allowed)
        acts = two or settings.decision.capacity is not None
        return cls(predictions, choice, choice.acts(len(scores)) if acts else None)

    def to_explain(self) -> Ints:
        if len(self.predictions.truth) <= SHORT_LIST:
            return np.arange(len(self.predictions.truth))
        wanted = SHORT_LIST if self.act is None or not self.choice.chosen else self.choice.chosen
        return np.sort(self.choice.order[: min(wanted, MOST_EXPLAINED)])

    def sides(self, middle: float) -> Ints:
        """A row to act on is explained as a case, whatever its score."""
        if self.predictions.task == "multiclass":
            return np.asarray(self.predictions.labels)
        high = np.asarray(self.predictions.scores) > middle
        return np.asarray(high if self.act is None else high | self.act, dtype=np.int64)

    def expected(self, settings: Settings) -> dict[str, Any]:
        """The fields of `Scoring` that tell what acting would bring."""
        if self.act is None:
            return {}
        choice, chances = self.choice, self.predictions.scores
        figures: dict[str, Any] = {"act": choice.chosen}
        if chances is not None and self.predictions.kind == "probability":
            figures["cases"] = Estimate(value=chances[self.act].sum())
            figures["steps"] = choice.steps(chances)
            if choice.worth is not None:
                nets = choice.nets(chances)
                figures["net"] = Estimate(value=nets[self.act].sum())
                if choice.chosen:
                    figures["largest_share"] = nets[self.act].max() / nets[self.act].sum()
                figures["everyone"] = nets[choice.order].sum()
                rate = settings.decision.success_rate or 1
                figures["break_even"] = choice.break_even(chances, rate)
        return figures


def _scores(kept: KeptModel, predictions: Predictions) -> dict[str, Any]:
    scores = predictions.scores
    if predictions.labels is None:
        assert kept.intervals and scores is not None
        return dict(
            zip(
                ("prediction", "low", "high"), (scores, *kept.intervals.around(scores)), strict=True
            )
        )
    outputs: dict[str, Any] = {"prediction": labels(predictions.labels, kept.classes)}
    if predictions.task == "binary" and scores is not None:
        ranks = pd.Series(scores).rank(method="first", ascending=False)
        outputs |= {"score": scores, "rank": ranks.to_numpy(dtype=int)}
    return outputs | class_columns("score", predictions, kept.classes)


def _names_rows(name: str, kept: KeptModel, table: Table) -> bool:
    if name in kept.schema.columns:
        return name in kept.carried
    return like_id(name) or bool(identifies(name, table.frame[name], table.kinds[name]))


def _already_cases(kept: KeptModel, table: Table) -> Mask:
    if len(kept.classes) != 2 or kept.target not in table.kinds:
        return np.zeros(len(table.frame), dtype=bool)
    outcomes = as_labels(table.frame[kept.target])
    found = [
        each
        for each in outcomes.cat.categories
        if find_class(each, kept.classes) == kept.classes[1]
    ]
    return outcomes.isin(found).to_numpy()


def _cases_finding(kept: KeptModel, cases: Mask) -> list[Finding]:
    if not cases.any():
        return []
    rows = count(int(cases.sum()), "new row is", "new rows are")
    return [
        Finding(
            code="already_cases",
            severity="warning",
            priority=2,
            columns=[kept.target],
            title=f"{rows} already {quote(kept.classes[1])}.",
            text="It is too late to act on those. They are scored, but are in no workbook or gain.",
        )
    ]
