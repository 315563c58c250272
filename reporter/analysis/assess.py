"""Checks an evaluation, reaches the verdict and writes it all down, once."""

from dataclasses import dataclass, replace
from datetime import datetime
from importlib.metadata import version
from platform import python_version

import pandas as pd

from reporter.analysis import details, from_models
from reporter.analysis.added_rows import row_sample, score_added_rows
from reporter.analysis.plan import Plan
from reporter.analysis.score import ScoredRows, score_new_rows
from reporter.analysis.tables import predictions_table
from reporter.checks.catalogue import by_importance
from reporter.checks.refitter import Refitter
from reporter.config.command import command_line
from reporter.data.privacy import Privacy
from reporter.data.profile import summarise
from reporter.evaluation.curves import histogram
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.metrics import metrics_for
from reporter.evaluation.segments import weak_segments
from reporter.evaluation.selection import NAIVE
from reporter.history.change import describe_change
from reporter.history.drift import find_drift
from reporter.history.store import History
from reporter.history.upgrades import in_shares, in_the_data
from reporter.progress import Progress
from reporter.records import (
    BASELINE,
    READING_RULES,
    DataSummary,
    Drivers,
    Insides,
    NaiveForecast,
    Reproduction,
    RowSample,
    RunResult,
    RunSummary,
    SegmentScores,
)
from reporter.verdict import reach_verdict

_LIBRARIES = ("model-reporter", "scikit-learn", "lightgbm", "pandas", "numpy", "scipy")


@dataclass(frozen=True)
class RunOutput:
    result: RunResult
    predictions: pd.DataFrame
    scored: pd.DataFrame | None  # the rows given to --predict


def assess(
    plan: Plan,
    evaluation: Evaluation,
    refitter: Refitter | None,
    history: History,
    progress: Progress,
) -> RunOutput:
    """`refitter` is there if the models were fitted here."""
    settings, checklist, metric = plan.settings, plan.checklist, evaluation.selection.metric
    checklist.check_models(refitter)
    privacy = plan.privacy.hiding([], people=[n for f in checklist.findings for n in f.subjects])
    drivers = _drivers(plan, evaluation, refitter, privacy)
    checklist.check_predictions(replace(evaluation, weak_segments=drivers.weak_segments))
    hashes, sample = row_sample(plan.dataset)
    data, task = _describe_data(plan, privacy, sample), plan.dataset.target.task
    new = ScoredRows()
    if refitter and plan.new_rows:
        new = score_new_rows(plan.new_rows, refitter, data, privacy, progress)
    findings = by_importance([*new.findings, *checklist.findings])
    classification = details.classification(evaluation, settings.evaluation)
    summary = RunSummary(
        name=settings.name,
        title=settings.report.title,
        created=datetime.now().astimezone().replace(microsecond=0),
        task=task,
        data=data,
        validation=evaluation.validation,
        verdict=reach_verdict(evaluation, findings, classification),
        metrics={each.name: each.info(task) for each in metrics_for(task, metric)},
        models={
            name: details.model_result(
                evaluation, name, from_models.training(refitter, name) if refitter else {}
            )
            for name in evaluation.candidates
        },
        findings=findings,
        classification=classification,
        added_rows=score_added_rows(evaluation, hashes, history.previous),
        reproduction=Reproduction(
            command=command_line(settings),
            seed=evaluation.seed,
            versions={"python": python_version()} | {name: version(name) for name in _LIBRARIES},
        ),
    )
    drift = []
    if previous := history.previous:
        drift = in_the_data(find_drift(data, evaluation.validation, previous), data, previous.data)
    if plan.table.schema.columns[data.target].conventions.percent:
        history = in_shares(history)
    failures = refitter.cross_validation.failures if refitter else {}
    result = RunResult(
        **dict(summary) | {"change": describe_change(summary, history.runs, drift)},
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
        regression=details.regression(evaluation, privacy),
        drivers=drivers,
        insides=from_models.insides(refitter, privacy) if refitter else Insides(),
        scoring=new.scoring,
    )
    return RunOutput(result, predictions_table(evaluation), new.table)


def _drivers(
    plan: Plan, evaluation: Evaluation, refitter: Refitter | None, privacy: Privacy
) -> Drivers:
    measured = from_models.drivers(refitter, privacy) if refitter else Drivers()
    columns = [entry.column for entry in measured.importance]
    if plan.external:
        columns = [name for name in plan.dataset.features if name not in plan.external.sources]
    weak = weak_segments(evaluation, columns, privacy) if evaluation.selection.has_signal else []
    segments = [
        SegmentScores(
            column=column,
            level=level,
            rows=len(part.rows),
            scores={name: part.score(name) for name in part.candidates},
        )
        for column in plan.segments
        for level, part in evaluation.by(column, privacy).items()
    ]
    return Drivers(**dict(measured) | {"weak_segments": weak, "segments": segments})


def _describe_data(plan: Plan, privacy: Privacy, sample: RowSample) -> DataSummary:
    dataset, target, named = plan.dataset, plan.dataset.target, plan.settings.data
    ignored = [name for name, why in dataset.excluded.items() if why == "ignored"]
    return DataSummary(
        source=plan.table.source,
        rows_read=len(plan.table.frame),
        rows_used=len(dataset),
        dropped=dataset.dropped,
        reading_rules=READING_RULES,
        target=target.name,
        target_assumed=named.target is None and named.truth is None,
        classes=list(target.classes) or None,
        class_rows=target.class_rows.tolist() if target.classes else None,
        positive=target.positive,
        target_histogram=None if target.classes else histogram(target.values),
        features=list(dataset.features),
        excluded=dataset.excluded,
        columns=summarise(plan.table, privacy.hiding(ignored)),
        row_sample=sample,
    )
