"""`evaluate`: the same report for predictions made elsewhere."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from reporter.analysis.description import describe_given, privacy_of
from reporter.analysis.given_columns import GivenColumns
from reporter.analysis.naive import naive_forecasts
from reporter.analysis.study import Study, check_threshold_options, conclude, find_weak_segments
from reporter.checks import assumed_task, missing_target
from reporter.checks.catalogue import Checklist
from reporter.checks.check import Scored
from reporter.config.settings import Settings
from reporter.data.dataset import Dataset, build_dataset
from reporter.data.privacy import FEWEST_ROWS, Privacy
from reporter.data.table import Table
from reporter.errors import InputError
from reporter.evaluation.contest import hold_contest
from reporter.evaluation.metrics import BALANCED_ACCURACY, DEFAULT_METRIC, MAE, Metric, find_metric
from reporter.evaluation.predictions import Predictions
from reporter.evaluation.resampling import Weights, resampling_units
from reporter.evaluation.textbook import BootstrapBoard, TextbookBoard
from reporter.history.precedent import precedent_for
from reporter.modeling.splits import Split, SplitPlan, possible_splits
from reporter.progress import Progress
from reporter.records import BASELINE, Drivers, RunResult, SegmentScores
from reporter.wording import count, quote, quote_all

MOST_SEGMENTS = 12
BLANK = "(blank)"
_TAKEN_NAMES = (BASELINE, "row", "fold", "truth")


def study_predictions(
    table: Table, settings: Settings, progress: Progress, *, earlier: Sequence[RunResult]
) -> Study:
    dataset, models, sources = _read(table, settings, earlier)
    positive = dataset.target.positive
    progress.stage(
        f"Scoring {count(len(dataset), 'row')} against {quote(dataset.target.name)}"
        + (f", with {quote(positive)} as the positive class" if positive else "")
    )
    rows, seed = np.arange(len(dataset)), settings.evaluation.seed
    independent = dataset.groups is None and dataset.periods is None
    weights = Weights.bootstrap(resampling_units(rows, dataset.groups, dataset.periods), seed)
    metric = _metric(models, settings)
    baseline = GivenColumns(table, dataset, settings.evaluation).baseline(median=metric is MAE)
    guesses = {BASELINE: baseline}
    if dataset.time and (splits := possible_splits(replace(dataset, group=None), SplitPlan())):
        # The first stretch has no past, so it is guessed from the next.
        splits.insert(0, Split(splits[0].test, splits[0].train))
        if sum(len(split.test) for split in splits) == len(dataset):
            guesses |= naive_forecasts(dataset, splits, baseline, median=metric is MAE)
    board = (TextbookBoard if independent else BootstrapBoard)(guesses | models, weights)
    contest = hold_contest(board, metric)

    privacy = privacy_of(table, dataset, settings.data, sources)
    others = [name for name in dataset.features if name not in sources]
    weak = find_weak_segments(dataset, rows, models[contest.winner], others, privacy)
    given = list(models)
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
    checklist.ask(assumed_task.CHECK, dataset)
    checklist.skip_fitting()
    segments = [
        entry
        for name in settings.data.segment
        for entry in _segments(table, table.column(name, "--segment"), scored, privacy, seed)
    ]
    study = conclude(
        table,
        scored,
        checklist,
        settings,
        validation=describe_given(dataset, board),
        drivers=Drivers(weak_segments=scored.weak_segments, segments=segments),
        privacy=privacy,
        earlier=earlier,
    )
    comparisons = [board.compare(*pair, contest.metric) for pair in combinations(given, 2)]
    return replace(study, result=study.result.model_copy(update={"comparisons": comparisons}))


def _read(
    table: Table, settings: Settings, earlier: Sequence[RunResult]
) -> tuple[Dataset, dict[str, Predictions], list[str]]:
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
    precedent = precedent_for(truth, earlier)
    if precedent.task is None and not all(_repeats_values(table, name, truth) for name in columns):
        precedent = replace(precedent, task="regression")
    dataset = build_dataset(table, truth, data, precedent)
    check_threshold_options(dataset, settings.evaluation)

    given = GivenColumns(table, dataset, settings.evaluation)
    if probabilities:
        column = columns[0] if columns else None
        models = {column or "model": given.read_probabilities(probabilities, column)}
    else:
        models = {name: given.read(name) for name in columns}
    named = {f"{n} (column)" if n in _TAKEN_NAMES else n: model for n, model in models.items()}
    option = settings.evaluation.cut_option
    if option and all(model.threshold is None for model in models.values()):
        needs = "scores" if option == "--threshold" else "probabilities"
        raise InputError(
            f"{option} needs {needs} to cut, and {quote_all(list(models))} holds none. Name such "
            "a column with --prediction, or leave the option out."
        )
    return dataset, named, [*columns, *probabilities]


def _repeats_values(table: Table, prediction: str, truth: str) -> bool:
    """Predictions that fall between the truth's few numbers treat it as an amount."""
    return bool(table.frame[prediction].dropna().isin(table.frame[truth].unique()).all())


def _metric(models: dict[str, Predictions], settings: Settings) -> Metric:
    """The usual metric, unless some model gives only labels and all can be ranked by those."""
    given = list(models.values())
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


def _segments(
    table: Table, column: str, scored: Scored, privacy: Privacy, seed: int
) -> list[SegmentScores]:
    dataset = scored.dataset
    labels = table.labels(column)
    levels = labels.loc[dataset.frame.index].astype(object).fillna(BLANK)
    sizes = levels.value_counts()
    if column not in privacy.people and (
        sizes.iloc[0] < FEWEST_ROWS or table.kinds[column] == "text"
    ):
        raise InputError(
            f"--segment {quote(column)} has a different value in nearly every row. "
            "Name a column with a few repeated values, such as a region."
        )
    named = sizes.index[privacy.shares(column, sizes.index, labels) | (sizes.index == BLANK)]
    if len(sizes) > min(len(named), MOST_SEGMENTS):
        named = named[: MOST_SEGMENTS - 1]
        pooled = count(len(sizes) - len(named), "other" if len(named) else "pooled value")
        levels = levels.where(levels.isin(named), f"({pooled})")
    entries = []
    for level in levels.value_counts().index:
        rows = np.flatnonzero(levels == level)
        weights = Weights.bootstrap(resampling_units(rows, dataset.groups, dataset.periods), seed)
        parts = {name: scored.board.models[name].take(rows) for name in scored.labels}
        board = scored.board.like(parts, weights)
        scores = {name: board.estimate(name, scored.contest.metric) for name in parts}
        entries.append(SegmentScores(column=column, level=level, rows=len(rows), scores=scores))
    return entries
