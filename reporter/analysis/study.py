"""What an analysis gives back, and the steps that both kinds of analysis share."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from platform import python_version

import numpy as np
import pandas as pd

from reporter.analysis import details
from reporter.analysis.added_rows import row_sample, score_added_rows
from reporter.analysis.description import describe_data
from reporter.analysis.tables import predictions_table
from reporter.checks.catalogue import Checklist, by_importance
from reporter.checks.check import Scored
from reporter.config.command import command_line
from reporter.config.settings import EvaluationSettings, Settings
from reporter.data.arrays import Ints
from reporter.data.dataset import Dataset
from reporter.data.privacy import Privacy
from reporter.data.table import Table
from reporter.errors import InputError
from reporter.evaluation.contest import NAIVE
from reporter.evaluation.metrics import metrics_for
from reporter.evaluation.predictions import Predictions
from reporter.evaluation.segments import weak_segments
from reporter.records import (
    Drivers,
    MetricInfo,
    NaiveForecast,
    Reproduction,
    RunResult,
    Validation,
    WeakSegment,
)
from reporter.verdict import reach_verdict

MOST_SEGMENT_ROWS = 100_000
MOST_SEGMENT_COLUMNS = 60
_LIBRARIES = ("model-reporter", "scikit-learn", "pandas", "numpy", "scipy")


@dataclass(frozen=True)
class Study:
    result: RunResult
    predictions: pd.DataFrame
    scored: pd.DataFrame | None = None  # the rows given to --predict


def check_threshold_options(dataset: Dataset, settings: EvaluationSettings) -> None:
    options = {"--threshold": settings.threshold, "--cost-ratio": settings.cost_ratio}
    for option, value in options.items():
        if value is not None and dataset.target.task != "binary":
            raise InputError(
                f"{option} needs a target with two classes, and this is {dataset.target.task}. "
                "Leave it out."
            )


def probability_threshold(settings: EvaluationSettings) -> float:
    """A cost ratio gives the cut at which flagging and not flagging cost the same.

    It follows from the ratio alone, so it cannot be tuned to the rows it is scored on.
    """
    if settings.cost_ratio is not None:
        return round(1 / (1 + settings.cost_ratio), 6)
    return 0.5 if settings.threshold is None else settings.threshold


def find_weak_segments(
    dataset: Dataset, rows: Ints, winner: Predictions, columns: list[str], privacy: Privacy
) -> list[WeakSegment]:
    step = 1 + len(rows) // MOST_SEGMENT_ROWS
    rows = rows[::step]
    units = rows if dataset.groups is None else dataset.groups[rows]
    columns = [name for name in columns if name not in privacy.hidden]
    frame = dataset.frame[columns[:MOST_SEGMENT_COLUMNS]].take(rows)
    return [
        segment.model_copy(update={"rows": segment.rows * step})
        for segment in weak_segments(
            frame, winner.take(np.arange(0, len(winner.truth), step)), units, privacy
        )
    ]


def conclude(
    table: Table,
    scored: Scored,
    checklist: Checklist,
    settings: Settings,
    *,
    validation: Validation,
    drivers: Drivers,
    privacy: Privacy,
    earlier: Sequence[RunResult],
) -> Study:
    """Reviews the predictions, reaches the verdict and writes it all down."""
    checklist.review(scored)
    findings = by_importance(checklist.findings)
    task = scored.dataset.target.task
    classification = details.classification(scored, settings.evaluation)
    hashes, sample = row_sample(scored.dataset)
    result = RunResult(
        name=settings.name,
        title=settings.report.title,
        created=datetime.now().astimezone().replace(microsecond=0),
        task=task,
        data=describe_data(table, scored.dataset, settings.data, privacy, sample),
        validation=validation,
        verdict=reach_verdict(scored, findings, classification),
        metrics={
            metric.name: MetricInfo(
                label=metric.label, meaning=metric.meaning, higher_is_better=metric.higher_is_better
            )
            for metric in metrics_for(task)
        },
        models={name: details.model_result(scored, name) for name in scored.labels},
        naive_forecasts=[
            NaiveForecast(
                label=name.removeprefix(NAIVE),
                score=scored.board.estimate(name, scored.contest.metric),
            )
            for name in scored.board.models
            if name.startswith(NAIVE)
        ],
        findings=findings,
        checks=checklist.outcomes,
        classification=classification,
        regression=details.regression(scored, privacy, settings.evaluation.seed),
        drivers=drivers,
        added_rows=score_added_rows(
            scored, hashes, earlier[-1] if earlier else None, settings.evaluation.seed
        ),
        reproduction=Reproduction(
            command=command_line(settings),
            seed=settings.evaluation.seed,
            versions={"python": python_version()} | {name: version(name) for name in _LIBRARIES},
        ),
    )
    return Study(result, predictions_table(scored))
