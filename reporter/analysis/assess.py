"""Checks an evaluation, reaches the verdict and writes it all down, once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from importlib.metadata import version
from platform import python_version

import numpy as np
import pandas as pd

from reporter.analysis import details, from_models, payoff
from reporter.analysis.drivers import drivers
from reporter.analysis.keep import keep, learned_from
from reporter.analysis.new_rows import NewRows, score_new_rows
from reporter.analysis.news import News
from reporter.analysis.plan import MOST_SEGMENTS, Plan
from reporter.analysis.two_tables import compare_tables, shared_rows
from reporter.artifact.kept import KeptModel
from reporter.checks.catalogue import by_importance
from reporter.checks.refitter import Refitter
from reporter.config.command import command_line
from reporter.data.bands import Parts, parts_of
from reporter.data.privacy import Privacy
from reporter.data.profile import summarise
from reporter.data.table import Table
from reporter.evaluation.curves import histogram
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.metrics import metrics_for
from reporter.evaluation.periods import by_period
from reporter.evaluation.selection import NAIVE
from reporter.history.arrivals import Seen, trace
from reporter.history.follow_up import follow_up
from reporter.history.row_keys import rows_digest
from reporter.history.store import History
from reporter.progress import Progress
from reporter.records import (
    BASELINE,
    READING_RULES,
    DataSummary,
    Insides,
    NaiveForecast,
    Reproduction,
    RunResult,
    RunSummary,
    Source,
    misses_floor,
)
from reporter.runtime import Workers
from reporter.scoring.output import ScoredList, class_columns, labels
from reporter.verdict import reach_verdict
from reporter.verdict.action import Outlook, with_action

# With more in all, predictions.csv has the winner's alone, rounded.
MOST_PROBABILITIES, FEW_PLACES = 5_000_000, 5
_LIBRARIES = ("model-reporter", "scikit-learn", "lightgbm", "pandas", "numpy", "scipy")


@dataclass
class ModelOnDemand:
    """The winner may need a last fit, which waits until somebody wants it."""

    make: Callable[[Workers], KeptModel] | None
    kept: KeptModel | None = None

    def get(self, workers: Workers) -> KeptModel:
        if self.kept is None:
            assert self.make
            self.kept, self.make = self.make(workers), None
        return self.kept


@dataclass(frozen=True)
class RunOutput:
    result: RunResult
    predictions: pd.DataFrame
    listed: ScoredList | None
    model: ModelOnDemand | None  # if one was fitted here, and beats guessing
    seen: Seen


def assess(
    plan: Plan,
    evaluation: Evaluation,
    refitter: Refitter | None,
    history: History,
    workers: Workers,
    progress: Progress,
) -> RunOutput:
    """`refitter` is there if the models were fitted here."""
    settings, checklist, metric = plan.settings, plan.checklist, evaluation.selection.metric
    checklist.check_models(refitter)
    privacy = plan.privacy.hiding([], people=[n for f in checklist.findings for n in f.subjects])
    tested_privacy = replace(privacy, frame=plan.tested.table.frame)
    data, task = _describe_data(plan, privacy), plan.dataset.target.task
    learned = plan.given.kept.training if plan.given and plan.given.kept else None
    learned = learned_from(plan, data.columns, privacy) if refitter else learned
    evaluation = replace(
        evaluation,
        segments={
            name: _segments(plan, evaluation, name, tested_privacy) for name in plan.segments
        },
        shared_rows=shared_rows(plan, learned),
        periods=by_period(evaluation, plan.tested.table),
    )
    news = News(plan, evaluation, history, trace(plan.table, plan.dataset, history), privacy)
    found = drivers(plan, evaluation, refitter, privacy, workers)
    checklist.check_predictions(replace(evaluation, weak_segments=found.weak_segments))
    other_table, differences = compare_tables(plan, learned, privacy)
    choice, terms = payoff.tested_choice(plan, evaluation), payoff.terms_of(settings)
    classification = details.classification(evaluation, settings, choice if terms else None)
    verdict = reach_verdict(
        evaluation, by_importance(checklist.findings), classification, settings.report.unit
    )

    model, new, below = None, NewRows(), misses_floor(checklist.findings)
    doubt = verdict.headline if verdict.status == "suspect" else below.title if below else ""
    if refitter and learned and evaluation.selection.has_signal:
        model = ModelOnDemand(partial(keep, refitter.at_rest(), doubt, learned))
    if refitter:
        new = score_new_rows(plan, partial(model.get, workers) if model else None, progress)
    scoring = payoff.with_intervals(new.listed, evaluation, choice) if new.listed else None
    decision = payoff.decision(evaluation, choice, terms)
    findings = by_importance([*new.findings, *differences, *checklist.findings])
    outlook = Outlook(terms, decision, scoring, classification, settings.report)
    summary = RunSummary(
        name=settings.name,
        title=settings.report.title,
        created=datetime.now().astimezone().replace(microsecond=0),
        task=task,
        data=data,
        validation=evaluation.validation,
        verdict=with_action(verdict, outlook, evaluation, findings),
        metrics={each.name: each.info(task) for each in metrics_for(task, metric)},
        models={
            name: details.model_result(
                evaluation, name, from_models.training(refitter, name) if refitter else {}
            )
            for name in evaluation.candidates
        },
        findings=findings,
        classification=classification,
        added_rows=news.added_rows(),
        reproduction=Reproduction(
            command=command_line(settings),
            seed=evaluation.seed,
            versions={"python": python_version()} | {name: version(name) for name in _LIBRARIES},
        ),
    )
    failures = refitter.cross_validation.failures if refitter else {}
    change, seen = news.change(summary, data, new.listed)
    result = RunResult(
        **dict(summary) | {"change": change},
        periods=evaluation.periods,
        follow_up=follow_up(
            summary, plan.table, plan.dataset, seen.basis if seen.by_identity else [], history
        ),
        naive_forecasts=[
            NaiveForecast(label=name.removeprefix(NAIVE), score=evaluation.score(name))
            for name in evaluation.intervals.models
            if name.startswith(NAIVE)
        ],
        failed_models={name: why.public for name, why in failures.items()},
        comparisons=evaluation.intervals.comparisons(
            [n for n in summary.models if n != BASELINE], metric
        ),
        checks=checklist.outcomes,
        regression=details.regression(evaluation, tested_privacy),
        drivers=found,
        insides=from_models.insides(refitter, privacy) if refitter else Insides(),
        scoring=scoring,
        terms=terms,
        decision=decision,
        other_table=other_table,
        noun=settings.report.noun,
        unit=settings.report.unit,
    )
    return RunOutput(result, _predictions_table(evaluation), new.listed, model, seen)


def _segments(plan: Plan, evaluation: Evaluation, name: str, privacy: Privacy) -> Parts:
    values, order = (
        evaluation.dataset.frame[name].take(evaluation.rows),
        plan.table.orders.get(name, ()),
    )
    return parts_of(values, privacy, MOST_SEGMENTS, order)


def _source(table: Table) -> Source:
    return table.source.model_copy(update={"rows_digest": rows_digest(table)})


def _describe_data(plan: Plan, privacy: Privacy) -> DataSummary:
    dataset, target, named = plan.dataset, plan.dataset.target, plan.settings.data
    ignored = [name for name, why in dataset.excluded.items() if why == "ignored"]
    return DataSummary(
        source=_source(plan.table),
        scored_source=plan.new_rows and _source(plan.new_rows),
        rows_read=len(plan.table.frame),
        rows_used=len(dataset),
        dropped=dataset.dropped,
        reading_rules=READING_RULES,
        target=target.name,
        target_assumed=named.target is None and not named.evaluates,
        classes=list(target.classes) or None,
        class_rows=target.class_rows.tolist() if target.classes else None,
        positive=target.positive,
        target_histogram=None if target.classes else histogram(target.values, dataset.weights),
        features=list((plan.given.dataset if plan.given else dataset).features),
        excluded=dataset.excluded,
        columns=summarise(plan.table, privacy.hiding(ignored)),
    )


def _predictions_table(evaluation: Evaluation) -> pd.DataFrame:
    dataset, winner = evaluation.dataset, evaluation.winner
    classes = dataset.target.classes
    columns: dict[str, object] = {
        "row": dataset.frame.index[evaluation.rows] + 1,
        "fold": winner.fold + 1,
        "truth": labels(winner.truth, classes) if classes else winner.truth,
    }
    for name in evaluation.candidates:
        model = evaluation.intervals.models[name]
        if model.labels is not None and (model.scores is None or model.task == "multiclass"):
            columns[name] = labels(model.labels, classes)
        else:
            columns[name] = model.scores
        if len(winner.truth) * len(classes) * len(evaluation.candidates) <= MOST_PROBABILITIES:
            columns |= class_columns(name, model, classes)
        elif name == evaluation.selection.winner:
            own = class_columns(name, model, classes)
            columns |= {key: values.round(FEW_PLACES) for key, values in own.items()}
    if dataset.weight:
        columns.setdefault("weight", np.asarray(dataset.frame[dataset.weight])[evaluation.rows])
    return pd.DataFrame(columns, copy=False)
