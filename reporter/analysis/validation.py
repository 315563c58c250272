"""Predictions become an `Evaluation`, with the words for how they were tested."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reporter.analysis.naive import naive_forecasts, with_later_rows
from reporter.analysis.plan import Plan
from reporter.evaluation.analytic import AnalyticIntervals, BootstrapIntervals
from reporter.evaluation.bootstrap import DRAWS, Weights
from reporter.evaluation.evaluation import Candidate, Evaluation
from reporter.evaluation.intervals import FEWEST_BLOCKS, Intervals
from reporter.evaluation.predictions import Predictions
from reporter.evaluation.selection import select_winner
from reporter.modeling.splits import Split, SplitPlan, possible_splits
from reporter.records import BASELINE, FEWEST_OF_A_CLASS, Scheme, Validation
from reporter.wording import count, percent, quote, quote_all


def evaluation_of(
    plan: Plan, predictions: dict[str, Predictions], candidates: Mapping[str, Candidate]
) -> Evaluation:
    dataset, splits, seed = plan.tested.dataset, plan.splits, plan.split_plan.seed
    rows, timeline = np.arange(len(dataset)), dataset
    method: type[Intervals] = Intervals
    if plan.has_test_file:
        if dataset.time:
            timeline, between = with_later_rows(plan.dataset, dataset)
            splits = [between]
    elif splits:
        rows = np.sort(np.concatenate([split.test for split in splits]))
    else:
        plain = not (dataset.group or dataset.time or dataset.weight)
        method = AnalyticIntervals if plain else BootstrapIntervals
        if dataset.time and (later := possible_splits(replace(dataset, group=None), SplitPlan())):
            # The first stretch has no past, so it is guessed from the next.
            splits = [Split(later[0].test, later[0].train), *later]
    if dataset.time and splits:
        median = plan.metric.median_guesses_best
        predictions = predictions | naive_forecasts(
            timeline, splits, predictions[BASELINE], median=median
        )
    intervals = method(predictions, Weights.of_rows(dataset, rows, seed))
    selection, validation = select_winner(intervals, plan.metric), _validation(plan, intervals)
    floor, priced = plan.settings.evaluation.min_score, plan.settings.decision.value is not None
    return Evaluation(
        dataset, rows, dict(candidates), intervals, selection, validation, seed, floor, priced
    )


def _validation(plan: Plan, intervals: Intervals) -> Validation:
    dataset, (scheme, text) = plan.dataset, _scheme(plan)
    too_few = "periods" if dataset.time else "groups" if dataset.group else None
    if dataset.weight:
        text += (
            f" Each row counts by its {quote(dataset.weight)}, in "
            f"{'fitting and ' * bool(plan.splits)}"
            "every score; counts of rows are scaled so that they still add up to the rows tested."
        )
    return Validation(
        scheme=scheme,
        folds=1 if plan.has_test_file else len(plan.splits) or 1,
        holdout=plan.split_plan.holdout if plan.splits else None,
        group=dataset.group,
        time=dataset.time,
        series=list(dataset.series),
        weight=dataset.weight,
        test_sha256=plan.tested.table.source.sha256 if plan.has_test_file else None,
        rows_tested=len(intervals.drawn.block),
        text=text,
        interval_text=_interval_text(plan, intervals),
        too_few=too_few if intervals.too_few_blocks else None,
    )


def _scheme(plan: Plan) -> tuple[Scheme, str]:
    dataset, folds, holdout = plan.dataset, len(plan.splits), plan.split_plan.holdout
    if not folds:
        return "given", (
            "The predictions were made elsewhere. The scores hold for new rows only if the models "
            "had not seen these."
        )
    if plan.has_test_file:
        return "test", (
            f"The models learned from {plan.table.source.name} and were scored on "
            f"{plan.tested.table.source.name}. The blend, calibration, importance and the checks' "
            "second scores come from cross-validation within the first."
        )
    apart = ""
    if dataset.group:
        apart = f" No value of {quote(dataset.group)} is in both training and test rows."
    elif dataset.groups is not None and not dataset.time:
        apart = " Copies of a row were kept together."
    if frozen := [model.label for model in plan.models if model.frozen]:
        apart += f" That does not hold for {quote_all(frozen)}, fitted elsewhere."
    if dataset.time:
        stretches = count(folds, "later stretch was", "later stretches were")
        series = f" Each {quote_all(dataset.series)} is a series of its own." * bool(dataset.series)
        return "time", (
            f"Rows were put in order of {quote(dataset.time)}, and {stretches} tested by models "
            f"trained only on what came before.{series} Models see only the table's own columns: "
            f"no earlier outcomes were added as lags.{apart}"
        )
    stratified = ", stratified by class" if dataset.target.classes else ""
    text = (
        f"One random split{stratified}, with {percent(holdout)} of the rows tested."
        if holdout
        else f"Shuffled {folds}-fold cross-validation{stratified}: every row was predicted by "
        "models fitted without it."
    )
    return "group" if dataset.group else "holdout" if holdout else "kfold", text + apart


def _interval_text(plan: Plan, intervals: Intervals) -> str:
    dataset = plan.dataset
    units = "stretches of time" if dataset.time else "whole groups" if dataset.group else "rows"
    if intervals.too_few_blocks:
        return f"There are no intervals: they need at least {FEWEST_BLOCKS} {units}."
    text = intervals.describe(f"{DRAWS:,} bootstrap draws of {units}")
    if intervals.smallest_class < FEWEST_OF_A_CLASS:
        text += (
            f" Scores that rest on fewer than {FEWEST_OF_A_CLASS} tested rows, overall or of one "
            "class, have no interval, since it would miss the truth too often."
        )
    return text
