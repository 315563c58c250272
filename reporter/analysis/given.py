"""`evaluate`: the same report for predictions made elsewhere."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from reporter.analysis.description import describe_given, discreet_columns
from reporter.analysis.given_columns import GivenColumns
from reporter.analysis.study import Study, check_threshold_options, conclude, find_weak_segments
from reporter.checks import missing_target
from reporter.checks.catalogue import Checklist
from reporter.checks.check import Scored
from reporter.config.settings import Settings
from reporter.data.dataset import Dataset, build_dataset
from reporter.data.table import Table
from reporter.errors import InputError
from reporter.evaluation.contest import hold_contest
from reporter.evaluation.metrics import BALANCED_ACCURACY, DEFAULT_METRIC, Metric, find_metric
from reporter.evaluation.predictions import Predictions
from reporter.evaluation.resampling import Weights, resampling_units
from reporter.evaluation.textbook import BootstrapBoard, TextbookBoard
from reporter.progress import Progress
from reporter.records import BASELINE, Drivers, RunResult, SegmentScores
from reporter.wording import count, quote

MOST_SEGMENTS = 12
_TAKEN_NAMES = (BASELINE, "row", "fold", "truth")


def study_predictions(
    table: Table, settings: Settings, progress: Progress, *, previous: RunResult | None
) -> Study:
    dataset, models, sources = _read(table, settings)
    positive = dataset.target.positive
    progress.stage(
        f"Scoring {count(len(dataset), 'row')} against {quote(dataset.target.name)}"
        + (f", with {quote(positive)} as the positive class" if positive else "")
    )
    rows, seed = np.arange(len(dataset)), settings.evaluation.seed
    independent = dataset.groups is None and dataset.periods is None
    weights = Weights.bootstrap(resampling_units(rows, dataset.groups, dataset.periods), seed)
    board = (TextbookBoard if independent else BootstrapBoard)(models, weights)
    contest = hold_contest(board, _metric(models, settings))

    discreet = discreet_columns(dataset) - set(sources)
    others = [name for name in dataset.features if name not in {*sources, *discreet}]
    weak = find_weak_segments(dataset, rows, models[contest.winner], others)
    given = [name for name in models if name != BASELINE]
    scored = Scored(
        dataset,
        rows,
        board,
        contest,
        labels={BASELINE: "Baseline"} | {name: name for name in given},
        users_models=frozenset(given),
        weak_segments=weak if contest.has_signal else [],
        fitted_here=False,
    )
    checklist = Checklist()
    checklist.ask(missing_target.CHECK, dataset)
    checklist.skip_fitting()
    segments = [
        entry
        for name in settings.data.segment
        for entry in _segments(table, table.column(name, "--segment"), scored, seed)
    ]
    study = conclude(
        table,
        scored,
        checklist,
        settings,
        validation=describe_given(dataset, board),
        drivers=Drivers(weak_segments=scored.weak_segments, segments=segments),
        discreet=discreet,
        previous=previous,
    )
    comparisons = [board.compare(*pair, contest.metric) for pair in combinations(given, 2)]
    return replace(study, result=study.result.model_copy(update={"comparisons": comparisons}))


def _read(table: Table, settings: Settings) -> tuple[Dataset, dict[str, Predictions], list[str]]:
    """The rows, each model's predictions, and the columns that those came from."""
    data = settings.data
    if data.truth is None or not (data.prediction or data.probability):
        raise InputError(
            "Name the true outcome with --truth, and each model's column with --prediction."
        )
    truth = table.column(data.truth, "--truth")
    columns = list(dict.fromkeys(table.column(name, "--prediction") for name in data.prediction))
    probabilities = [table.column(name, "--probability") for name in data.probability]
    if truth in (*columns, *probabilities):
        raise InputError(f"{quote(truth)} is the truth, so it cannot be a prediction too.")
    if probabilities and len(columns) > 1:
        raise InputError("--probability columns belong to one model. Give one --prediction.")
    if probabilities and data.task is None:
        data = data.model_copy(update={"task": "classification"})
    dataset = build_dataset(table, truth, data)
    check_threshold_options(dataset, settings.evaluation)

    given = GivenColumns(table, dataset, settings.evaluation)
    if probabilities:
        column = columns[0] if columns else None
        models = {column or "model": given.read_probabilities(probabilities, column)}
    else:
        models = {name: given.read(name) for name in columns}
    named = {f"{n} (column)" if n in _TAKEN_NAMES else n: model for n, model in models.items()}
    return dataset, {BASELINE: given.baseline()} | named, [*columns, *probabilities]


def _metric(models: dict[str, Predictions], settings: Settings) -> Metric:
    """The usual metric, unless some model gives only labels and all can be ranked by those."""
    given = [model for name, model in models.items() if name != BASELINE]
    task = given[0].task
    if settings.evaluation.metric:
        metric = find_metric(settings.evaluation.metric, task)
        if not any(map(metric.supports, given)):
            remedy = "Give --threshold, or choose" if metric.needs == "labels" else "Choose"
            raise InputError(
                f"--metric {metric.name} needs {metric.needs}, which these predictions are not. "
                f"{remedy} another metric."
            )
        return metric
    usual = DEFAULT_METRIC[task]
    by_labels = not all(map(usual.supports, given)) and all(map(BALANCED_ACCURACY.supports, given))
    return BALANCED_ACCURACY if by_labels else usual


def _segments(table: Table, column: str, scored: Scored, seed: int) -> list[SegmentScores]:
    dataset = scored.dataset
    levels = table.labels(column).loc[dataset.frame.index].astype(object).fillna("(blank)")
    sizes = levels.value_counts()
    if sizes.iloc[0] < 5 or table.kinds[column] == "text":
        raise InputError(
            f"--segment {quote(column)} has a different value in nearly every row. "
            "Name a column with a few repeated values, such as a region."
        )
    if len(sizes) > MOST_SEGMENTS:
        rest = f"({len(sizes) - MOST_SEGMENTS + 1:,} others)"
        levels = levels.where(levels.isin(sizes.index[: MOST_SEGMENTS - 1]), rest)
    entries = []
    for level in levels.value_counts().index:
        rows = np.flatnonzero(levels == level)
        weights = Weights.bootstrap(resampling_units(rows, dataset.groups, dataset.periods), seed)
        parts = {name: model.take(rows) for name, model in scored.board.models.items()}
        board = scored.board.like(parts, weights)
        scores = {name: board.estimate(name, scored.contest.metric) for name in parts}
        entries.append(SegmentScores(column=column, level=level, rows=len(rows), scores=scores))
    return entries
