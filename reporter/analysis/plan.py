"""Everything that can be settled or refused before any work. `init` stops here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from reporter.analysis.from_columns import ExternalColumns, predicts_values, with_absent_classes
from reporter.checks.catalogue import DATA_CHECKS, TARGET_CHECKS, Checklist
from reporter.config.settings import Settings
from reporter.data.dataset import Dataset, build_dataset
from reporter.data.privacy import FEWEST_ROWS, Privacy
from reporter.data.reading import read_table
from reporter.data.table import Payload, Table
from reporter.errors import InputError
from reporter.evaluation.metrics import Metric, find_metric
from reporter.history.comparability import precedent_for
from reporter.history.store import History
from reporter.modeling.model import Model
from reporter.modeling.models import choose_models
from reporter.modeling.splits import Split, SplitPlan, groups_span_time, make_splits, usual_folds
from reporter.progress import Progress
from reporter.wording import count, listing, quote, quote_all

FEWEST_USABLE_ROWS = 10


@dataclass(frozen=True)
class Plan:
    settings: Settings
    table: Table
    dataset: Dataset
    checklist: Checklist  # with the answers of the data checks
    privacy: Privacy
    segments: list[str]
    metric: Metric
    split_plan: SplitPlan
    # Predictions come from these columns, or else from fitting the models in the splits.
    external: ExternalColumns | None
    models: list[Model]
    splits: list[Split]
    new_rows: Table | None


def make_plan(
    table: Table,
    settings: Settings,
    history: History,
    progress: Progress,
    estimators: Mapping[str, Any] | None = None,
    new: Payload | None = None,
) -> Plan:
    data, options, checklist = settings.data, settings.evaluation, Checklist()
    dataset = _dataset(table, settings, history, progress)
    dataset = checklist.check_data(dataset, TARGET_CHECKS if data.evaluates else DATA_CHECKS)
    split_plan = SplitPlan(options.folds or usual_folds(dataset), options.holdout, options.seed)
    metric, external = find_metric(options.metric, dataset.target.task), None
    models, splits, new_rows = [], [], None
    if data.evaluates:
        external = ExternalColumns(table, dataset, settings)
        metric = external.suitable(metric)
    else:
        _require_usable(dataset, checklist, options.threshold)
        folder = settings.folder or Path.cwd()
        models = choose_models(options, estimators or {}, dataset, folder, metric)
        splits = make_splits(dataset, split_plan)
        new_rows = _read_new_rows(new, dataset, settings) if new else None
    shown = [dataset.target.name, *(external.sources if external else ())]
    people = [table.column(data.group, "--group")] if data.group else []
    privacy = Privacy.of(table.frame, table.kinds, shown).hiding(dataset.ids, people=people)
    segments = [_segment(table, name, privacy) for name in data.segment]
    return Plan(
        settings,
        table,
        dataset,
        checklist,
        privacy,
        segments,
        metric,
        split_plan,
        external,
        models,
        splits,
        new_rows,
    )


def _dataset(table: Table, settings: Settings, history: History, progress: Progress) -> Dataset:
    data = settings.data
    if data.evaluates and not (data.truth and (data.prediction or data.probability)):
        raise InputError(
            "Name the true outcome with --truth, and each model's column with --prediction."
        )
    named, option = data.truth or data.target, "--truth" if data.truth else "--target"
    target = list(table.kinds)[-1] if named is None else table.column(named, option)
    precedent = precedent_for(target, history.runs)
    if data.probability and data.task is None:
        data = data.model_copy(update={"task": "classification"})
    elif precedent.task is None and predicts_values(table, data, target):
        precedent = replace(precedent, task="regression")
    dataset = build_dataset(table, target, data, precedent)
    dataset = with_absent_classes(table, dataset, data)
    if not data.evaluates and groups_span_time(dataset):
        progress.say(f"Every {quote(str(dataset.group))} goes on through time, so each is a series")
        series = dataset.series if dataset.group in dataset.series else (*data.series, data.group)
        data = data.model_copy(update={"group": None, "series": series})
        dataset = build_dataset(table, target, data, precedent)
    task, cut = dataset.target.task, settings.evaluation.cut_option
    if cut and task != "binary":
        raise InputError(
            f"{cut} needs a target with two classes, and this is {task}. Leave it out."
        )
    what = {
        "binary": f"two classes, with {quote(str(dataset.target.positive))} as the positive one",
        "multiclass": f"{len(dataset.target.classes)} classes",
        "regression": "a number",
    }[task]
    assumed = " (the last column; --target names another)" if named is None else ""
    progress.say(f"Predicting {quote(target)}{assumed}: {what}, from {count(len(dataset), 'row')}")
    return dataset


def _require_usable(dataset: Dataset, checklist: Checklist, threshold: float | None) -> None:
    target = quote(dataset.target.name)
    if threshold is not None and not 0 < threshold < 1:
        raise InputError(f"--threshold must lie between 0 and 1, such as 0.3, not {threshold:g}.")
    if len(dataset) < FEWEST_USABLE_ROWS:
        raise InputError(
            f"Only {count(len(dataset), 'row')} can be used, and testing a model takes at least "
            f"{FEWEST_USABLE_ROWS}. Use a larger table."
        )
    if dataset.target.classes and np.count_nonzero(np.bincount(dataset.target.values) > 1) < 2:
        raise InputError(
            f"The target {target} needs two classes with at least two rows each, to learn from "
            "one and test on another. Use more rows, or name another with --target."
        )
    if not (dataset.features or dataset.excluded):
        raise InputError(
            f"The table has no column but the target, {target}. "
            "If its cells were not told apart, give --delimiter."
        )
    if not dataset.features:
        reasons = [f"{quote(n)} ({why.replace('_', ' ')})" for n, why in dataset.excluded.items()]
        leaks = [f"{f.title} {f.text}" for f in checklist.findings if f.severity == "critical"]
        raise InputError(
            f"No column is left to predict {target} from. Use a table with more columns of "
            "numbers, dates, categories or sentences.",
            " ".join([f"Left out: {listing(reasons)}.", *leaks]),
        )


def _read_new_rows(payload: Payload, dataset: Dataset, settings: Settings) -> Table:
    # By name, since a position may be another column's there.
    options = settings.data.model_copy(update={"sheet": None, "keep": tuple(dataset.kept)})
    new = read_table(payload, options, dataset.schema.using(dataset.features))
    if absent := [name for name in dataset.ids if name not in new.kinds]:
        raise InputError(f"--predict: {payload.name} lacks the --id {quote_all(absent)}. Add it.")
    if absent := [name for name in dataset.features if name not in new.kinds]:
        them = "them" if absent[1:] else "it"
        raise InputError(
            f"--predict: {payload.name} lacks {quote_all(absent)}, which the models use. Add "
            f"{them} there, or leave {them} out of the models with --ignore."
        )
    return new


def _segment(table: Table, reference: str, privacy: Privacy) -> str:
    name = table.column(reference, "--segment")
    commonest = table.frame[name].value_counts(dropna=False).iloc[0]
    if name not in privacy.people and (commonest < FEWEST_ROWS or table.kinds[name] == "text"):
        raise InputError(
            f"--segment {quote(name)} has a different value in nearly every row. "
            "Name a column with a few repeated values, such as a region."
        )
    return name
