"""Everything that can be settled or refused before any work. `init` stops here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from reporter.analysis.from_columns import ExternalColumns, predicts_values, with_absent_classes
from reporter.analysis.given_model import GivenModel, given_model
from reporter.artifact.encoding import NOT_PLAIN
from reporter.artifact.kept import KeptModel, require_columns
from reporter.artifact.model_file import check_destination, load_model
from reporter.checks.catalogue import DATA_CHECKS, TARGET_CHECKS, Checklist
from reporter.config.settings import DataSettings, Settings
from reporter.data.bands import is_ordered
from reporter.data.dataset import Dataset, build_dataset
from reporter.data.privacy import FEWEST_ROWS, Privacy
from reporter.data.reading import read_table
from reporter.data.table import Payload, Table, find_columns
from reporter.data.target import Precedent, find_class
from reporter.errors import InputError
from reporter.evaluation.metrics import Metric, find_metric
from reporter.history.comparability import precedent_for
from reporter.history.store import History
from reporter.modeling.model import Model
from reporter.modeling.models import choose_models
from reporter.modeling.splits import Split, SplitPlan, groups_span_time, make_splits, usual_folds
from reporter.progress import Progress
from reporter.scoring.listing import check_decision, value_column
from reporter.wording import count, listing, quote, quote_all

FEWEST_USABLE_ROWS = 10
MOST_SEGMENTS = 12


@dataclass(frozen=True)
class Inputs:
    data: Payload
    new: Payload | None = None
    test: Payload | None = None
    model: Any = None  # to evaluate: a kept one, or any fitted estimator
    estimators: Mapping[str, Any] = field(default_factory=dict)  # to fit


@dataclass(frozen=True)
class Tested:
    """The rows that scores are measured on: those of --test, or else the table's own."""

    table: Table
    dataset: Dataset


@dataclass(frozen=True)
class Plan:
    settings: Settings
    table: Table
    dataset: Dataset
    tested: Tested
    checklist: Checklist  # with the answers of the data checks
    privacy: Privacy
    segments: list[str]
    metric: Metric
    split_plan: SplitPlan
    # Predictions come from columns and a given model, or else from fitting models in the splits.
    external: ExternalColumns | None = None
    given: GivenModel | None = None
    models: list[Model] = field(default_factory=list)
    splits: list[Split] = field(default_factory=list)
    new_rows: Table | None = None

    @property
    def has_test_file(self) -> bool:
        return self.tested.table is not self.table


def kept_model(data: DataSettings) -> KeptModel | None:
    return load_model(Path(data.model)) if data.model else None


def make_plan(inputs: Inputs, settings: Settings, history: History, progress: Progress) -> Plan:
    data, options, checklist = settings.data, settings.evaluation, Checklist()
    kept = inputs.model if isinstance(inputs.model, KeptModel) else None
    table = read_table(inputs.data, data, kept.schema_with_truth(data.truth) if kept else None)
    dataset = _dataset(table, settings, inputs.model, history, progress)
    check_decision(settings, len(dataset.target.classes))
    dataset = checklist.check_data(dataset, TARGET_CHECKS if data.evaluates else DATA_CHECKS)
    split_plan = SplitPlan(options.folds or usual_folds(dataset), options.holdout, options.seed)
    metric, tested = find_metric(options.metric, dataset.target.task), Tested(table, dataset)
    parts: dict[str, Any] = {}
    if data.evaluates:
        _refuse_fitting_options(data)
        given = (
            None if inputs.model is None else given_model(inputs.model, inputs.data, table, dataset)
        )
        external = ExternalColumns(table, dataset, settings, given)
        metric, parts = external.suitable(metric), {"external": external, "given": given}
    else:
        _require_usable(dataset, checklist, options.threshold)
        parts["models"] = choose_models(settings, inputs.estimators, dataset, metric)
        parts["splits"] = make_splits(dataset, split_plan)
        _check_keeping(data.save_model, parts["models"], progress)
        if inputs.test:
            tested = _read_test(inputs.test, table, dataset, settings)
        if inputs.new:
            parts["new_rows"] = _read_new_rows(inputs.new, table, dataset, settings)
    value_column(tested.table, settings, tested.table.frame.index.isin(tested.dataset.frame.index))
    _check_floor(options.min_score, metric)
    shown = [dataset.target.name, *(parts["external"].sources if data.evaluates else ())]
    people = [table.column(data.group, "--group")] if data.group else []
    privacy = Privacy.of(table.frame, table.kinds, shown).hiding(dataset.ids, people=people)
    segments = [_segment(tested.table, name, privacy) for name in data.segment]
    return Plan(
        settings, table, dataset, tested, checklist, privacy, segments, metric, split_plan, **parts
    )


def _dataset(
    table: Table, settings: Settings, model: Any, history: History, progress: Progress
) -> Dataset:
    data, kept = settings.data, model if isinstance(model, KeptModel) else None
    named, option = data.truth or data.target, "--truth" if data.evaluates else "--target"
    named = named or (kept.target if kept else None)
    if data.evaluates and not (
        named and (data.prediction or data.probability or model is not None)
    ):
        raise InputError(
            "Name the true outcome with --truth, and each model's column with --prediction."
        )
    target = list(table.kinds)[-1] if named is None else table.column(named, option)
    precedent = precedent_for(target, history.runs)
    if kept:
        precedent = Precedent(classes=_classes_of(kept, data.positive))
    if data.task is None and (data.probability or hasattr(model, "classes_")):
        data = data.model_copy(update={"task": "classification"})
    elif precedent.task is None and (model is not None or predicts_values(table, data, target)):
        precedent = replace(precedent, task="regression")
    dataset = with_absent_classes(table, build_dataset(table, target, data, precedent), data)
    if not data.evaluates and groups_span_time(dataset):
        progress.say(f"Every {quote(str(dataset.group))} goes on through time, so each is a series")
        series = dataset.series if dataset.group in dataset.series else (*data.series, data.group)
        data = data.model_copy(update={"group": None, "series": series})
        dataset = build_dataset(table, target, data, precedent)
    what = {
        "binary": f"two classes, with {quote(str(dataset.target.positive))} as the positive one",
        "multiclass": f"{len(dataset.target.classes)} classes",
        "regression": "a number",
    }[dataset.target.task]
    assumed = " (the last column; --target names another)" if named is None else ""
    progress.say(f"Predicting {quote(target)}{assumed}: {what}, from {count(len(dataset), 'row')}")
    return replace(dataset, task_assumed=False) if model is not None else dataset


def _classes_of(kept: KeptModel, positive: str | None) -> tuple[str, ...]:
    if positive is not None and kept.classes[1:] != (find_class(positive, kept.classes),):
        raise InputError(
            "--positive cannot change the class that a kept model scores. Leave it out."
        )
    return kept.classes


def _refuse_fitting_options(data: DataSettings) -> None:
    for option, value in (("test", data.test), ("save_model", data.save_model)):
        if value:
            raise InputError(f"{option} needs models to fit, and this job evaluates. Leave it out.")


def _check_keeping(path: Path | None, models: list[Model], progress: Progress) -> None:
    if path is None:
        return
    check_destination(path)
    if all(model.custom for model in models[1:]):
        raise InputError(f"--save-model: {NOT_PLAIN}")
    if own := [model.label for model in models if model.custom]:
        progress.say(f"Warning: if {quote_all(own)} wins, no model can be kept.")


def _check_floor(floor: float | None, metric: Metric) -> None:
    low, high = metric.limits
    if floor is not None and not low <= floor <= high:
        raise InputError(
            f"--min-score {floor:g} is out of reach of {metric.label}, which runs from {low:g} to "
            f"{high:g}. Give a figure on that scale, or choose another --metric."
        )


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


def _read_like(
    payload: Payload, table: Table, dataset: Dataset, settings: Settings, needed: list[str]
) -> Table:
    # Options go by name, since a position may be another column's there.
    by_name = {"keep": tuple(dataset.kept), "id": dataset.ids, "category": (), "text": ()}
    options = settings.data.model_copy(update={"sheet": None, **by_name})
    used = [*dataset.features, *find_columns(needed, list(table.kinds))]
    other = read_table(payload, options, dataset.schema.using(used))
    require_columns(other, dataset.features)
    return other


def _read_new_rows(payload: Payload, table: Table, dataset: Dataset, settings: Settings) -> Table:
    new = _read_like(payload, table, dataset, settings, [settings.decision.column or ""])
    if absent := [name for name in dataset.ids if name not in new.kinds]:
        raise InputError(f"--predict: {payload.name} lacks the --id {quote_all(absent)}. Add it.")
    value_column(new, settings, np.zeros(len(new.frame), dtype=bool))
    return new


def _read_test(payload: Payload, table: Table, dataset: Dataset, settings: Settings) -> Tested:
    roles = {"group": dataset.group, "time": dataset.time, "weight": dataset.weight}
    needed = [*filter(None, roles.values()), *settings.data.segment, settings.decision.column or ""]
    target = dataset.target
    test = _read_like(
        payload, table, dataset, settings, needed + [target.name] * (not target.classes)
    )
    options = DataSettings.model_validate(roles | {"series": dataset.series})
    known = Precedent(classes=target.classes)
    rows = build_dataset(test, test.column(target.name, "--test"), options, known)
    if len(rows) < FEWEST_USABLE_ROWS:
        raise InputError(
            f"--test: only {count(len(rows), 'row')} of {payload.name} can be used, and testing a "
            f"model takes at least {FEWEST_USABLE_ROWS}. Use a larger table."
        )
    rows = replace(rows, features=dataset.features, excluded=dataset.excluded)
    return Tested(test, replace(rows, series=dataset.series))


def _segment(table: Table, reference: str, privacy: Privacy) -> str:
    name = table.column(reference, "--segment")
    values = table.frame[name]
    if name in privacy.people or (is_ordered(values, MOST_SEGMENTS) and name not in privacy.hidden):
        return name
    if values.value_counts(dropna=False).iloc[0] < FEWEST_ROWS or table.kinds[name] == "text":
        raise InputError(
            f"--segment {quote(name)} has a different value in nearly every row. "
            "Name a column with a few repeated values, such as a region."
        )
    return name
