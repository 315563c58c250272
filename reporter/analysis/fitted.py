"""`run`: screens the table, fits the models, and audits the winner."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from reporter.analysis.description import describe_splits, privacy_of
from reporter.analysis.naive import naive_forecasts
from reporter.analysis.new_rows import read_new_rows, score_new_rows
from reporter.analysis.study import (
    Study,
    check_threshold_options,
    conclude,
    find_weak_segments,
    probability_threshold,
)
from reporter.checks.catalogue import Checklist
from reporter.checks.check import Scored
from reporter.checks.trial import Trial
from reporter.config.settings import Settings
from reporter.data.dataset import Dataset, build_dataset
from reporter.data.payload import Payload
from reporter.data.privacy import Privacy
from reporter.data.table import Table
from reporter.errors import InputError
from reporter.evaluation.contest import hold_contest
from reporter.evaluation.metrics import DEFAULT_METRIC, MAE, Metric, find_metric
from reporter.evaluation.resampling import Weights, resampling_units
from reporter.evaluation.scoreboard import Scoreboard
from reporter.history.precedent import precedent_for
from reporter.modeling.catalogue import choose_models
from reporter.modeling.effects import describe_effect
from reporter.modeling.fitting import CrossValidation, Fitter
from reporter.modeling.importance import shuffle_columns
from reporter.modeling.insides import look_inside
from reporter.modeling.splits import SplitPlan, groups_span_time, make_splits, usual_folds
from reporter.modeling.workers import open_workers
from reporter.progress import Progress
from reporter.records import BASELINE, Drivers, ModelResult, RunResult
from reporter.wording import count, listing, quote, quote_all

FEWEST_ROWS = 10
EFFECTS_DESCRIBED = 5


def study_models(
    table: Table,
    settings: Settings,
    progress: Progress,
    *,
    estimators: Mapping[str, Any],
    new: Payload | None,
    earlier: Sequence[RunResult],
) -> Study:
    options, checklist = settings.evaluation, Checklist()
    dataset = _usable(checklist.screen(_dataset(table, settings, progress, earlier)), checklist)
    task = dataset.target.task
    metric = find_metric(options.metric, task) if options.metric else DEFAULT_METRIC[task]
    models = choose_models(options, estimators, dataset, settings.folder or Path.cwd(), metric)
    plan = SplitPlan(options.folds or usual_folds(dataset), options.holdout, options.seed)
    splits = make_splits(dataset, plan)
    new_table = new and read_new_rows(new, table, dataset, settings.data)

    cells, own = len(dataset) * len(dataset.features), any(model.own for model in models)
    with open_workers(options.jobs, options.scheduler, cells=cells, own_models=own) as workers:
        fitter = Fitter(workers, options.seed, probability_threshold(options))
        fits = f"Fitting {len(models)} models in {count(len(splits), 'fold')}"
        progress.stage(fits, len(models) * len(splits))
        fitted = fitter.cross_validate(dataset, splits, models, progress)

        progress.stage("Checking the result")
        trial = _trial(dataset, fitted, metric, fitter, plan)
        for name, failure in fitted.failures.items():
            progress.detail(f"The model {quote(name)} failed. {failure.in_full}")
        checklist.audit(trial)
        doubts = [finding for finding in checklist.findings if finding.severity != "info"]
        entities = [name for f in doubts if f.code == "grouped_rows" for name in f.columns]
        privacy = privacy_of(table, dataset, settings.data).hiding([], people=entities)
        drivers = _drivers(trial, privacy)
        study = conclude(
            table,
            replace(trial.scored, weak_segments=drivers.weak_segments),
            checklist,
            settings,
            validation=describe_splits(dataset, plan, len(splits), trial.scored.board),
            drivers=drivers,
            privacy=privacy,
            earlier=earlier,
        )
        about_fits = {
            "models": _with_training(study.result, fitted, metric),
            "failed_models": {name: why.public for name, why in fitted.failures.items()},
            "insides": look_inside(dataset, fitted, privacy),
        }
        study = replace(study, result=study.result.model_copy(update=about_fits))
        if new_table:
            progress.stage(f"Scoring {new_table.source.name}")
            study = score_new_rows(study, new_table, trial, privacy, progress)
    return study


def _dataset(
    table: Table, settings: Settings, progress: Progress, earlier: Sequence[RunResult]
) -> Dataset:
    named = settings.data.target
    target = list(table.kinds)[-1] if named is None else table.column(named, "--target")
    data, precedent = settings.data, precedent_for(target, earlier)
    dataset = build_dataset(table, target, data, precedent)
    if groups_span_time(dataset):
        progress.say(f"Every {quote(str(dataset.group))} goes on through time, so each is a series")
        series = dataset.series if dataset.group in dataset.series else (*data.series, data.group)
        data = data.model_copy(update={"group": None, "series": series})
        dataset = build_dataset(table, target, data, precedent)
    check_threshold_options(dataset, settings.evaluation)
    threshold = settings.evaluation.threshold
    if threshold is not None and not 0 < threshold < 1:
        raise InputError(f"--threshold must lie between 0 and 1, such as 0.3, not {threshold:g}.")
    what = {
        "binary": f"two classes, with {quote(str(dataset.target.positive))} as the positive one",
        "multiclass": f"{len(dataset.target.classes)} classes",
        "regression": "a number",
    }[dataset.target.task]
    assumed = " (the last column; --target names another)" if named is None else ""
    progress.say(f"Predicting {quote(target)}{assumed}: {what}, from {count(len(dataset), 'row')}")
    return dataset


def _usable(dataset: Dataset, checklist: Checklist) -> Dataset:
    target = dataset.target
    if len(dataset) < FEWEST_ROWS:
        raise InputError(
            f"Only {count(len(dataset), 'row')} can be used, and testing a model takes at least "
            f"{FEWEST_ROWS}. Use a larger table."
        )
    if target.classes and np.count_nonzero(np.bincount(target.values) > 1) < 2:
        raise InputError(
            f"The target {quote(target.name)} needs two classes with at least two rows each, to "
            "learn from one and test on another. Use more rows, or name another with --target."
        )
    if not dataset.features:
        reasons = [f"{quote(n)} ({why.replace('_', ' ')})" for n, why in dataset.excluded.items()]
        leaks = "".join(
            f" {f.title} {f.text}" for f in checklist.findings if f.code == "target_leak"
        )
        if not reasons:
            raise InputError(
                f"The table has no column but the target, {quote(target.name)}. "
                "If its cells were not told apart, give --delimiter."
            )
        raise InputError(
            f"No column is left to predict {quote(target.name)} from. Use a table with more "
            "columns of numbers, dates or categories. Free text cannot be used.",
            f"Left out: {listing(reasons)}.{leaks}",
        )
    return dataset


def _trial(
    dataset: Dataset, fitted: CrossValidation, metric: Metric, fitter: Fitter, plan: SplitPlan
) -> Trial:
    if BASELINE not in fitted.models or len(fitted.models) < 2:
        raise InputError(
            f"No model could be fitted: {quote_all(list(fitted.failures))} failed. Mend the "
            "cause, or choose other --models.",
            " ".join(f"{quote(name)}: {why.in_full}" for name, why in fitted.failures.items()),
        )
    predictions = {name: validated.held_out for name, validated in fitted.models.items()}
    if dataset.periods is not None:
        baseline = predictions[BASELINE]
        predictions |= naive_forecasts(dataset, fitted.splits, baseline, median=metric is MAE)
    units = resampling_units(fitted.rows, dataset.groups, dataset.periods)
    board = Scoreboard(predictions, Weights.bootstrap(units, plan.seed))
    contest = hold_contest(board, metric)
    scored = Scored(
        dataset,
        fitted.rows,
        board,
        contest,
        labels={name: validated.model.label for name, validated in fitted.models.items()},
        users_models=frozenset(name for name, v in fitted.models.items() if v.model.own),
        weak_segments=[],
        fitted_here=True,
        holdout=plan.holdout,
        frozen_models=frozenset(name for name, v in fitted.models.items() if v.model.frozen),
    )
    shuffled = None
    if contest.has_signal:
        winner = fitted.models[contest.winner]
        shuffled = shuffle_columns(dataset, fitted.splits, winner, fitter, contest)
    return Trial(scored, fitted, shuffled, fitter, plan)


def _drivers(trial: Trial, privacy: Privacy) -> Drivers:
    if (shuffled := trial.shuffled) is None:
        return Drivers(note="No model is recommended, so what drives one was not measured.")
    dataset, scored = trial.dataset, trial.scored
    features = dataset.take(trial.fitted.splits[-1].test[:5000]).features_frame()
    importance = list(shuffled.importance)
    for place, entry in enumerate(importance[:EFFECTS_DESCRIBED]):
        if entry.value > entry.spread and entry.column not in privacy.hidden:
            effect = describe_effect(
                trial.winner.folds[-1], features, entry.column, dataset.target, privacy
            )
            importance[place] = entry.model_copy(update={"effect": effect})
    columns = [entry.column for entry in importance]
    return Drivers(
        importance_metric=shuffled.metric.name,
        importance=importance,
        note=shuffled.note,
        weak_segments=find_weak_segments(dataset, scored.rows, scored.winner, columns, privacy),
    )


def _with_training(
    result: RunResult, fitted: CrossValidation, metric: Metric
) -> dict[str, ModelResult]:
    models = {}
    for name, validated in fitted.models.items():
        score, last = metric.value(validated.training), validated.folds[-1]
        sampled = len(last.trained_on) < len(fitted.splits[-1].train) and name != BASELINE
        models[name] = result.models[name].model_copy(
            update={
                "training_score": None if np.isnan(score) else score,
                "settings": last.fitted.settings,
                "sampled_rows": len(last.trained_on) if sampled else None,
            }
        )
    return models
