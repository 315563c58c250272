"""Dated rows, where shuffled folds let a model learn from the future."""

from dataclasses import replace

import numpy as np

from reporter.checks.check import Answer, Check, found
from reporter.checks.trial import CANNOT_RETEST, NO_SIGNAL, Retest, Trial, alternative
from reporter.data.dataset import Dataset, period_numbers
from reporter.modeling.splits import FEWEST_PERIODS
from reporter.records import Finding
from reporter.wording import option, quote

SHARE_LOST = 1 / 3
MOST_TRIED = 3


def _ask(trial: Trial) -> Answer:
    dataset = trial.dataset
    if dataset.time:
        return Answer(not_applicable="Models were tested only on later rows.")
    columns = [
        name
        for name, kind in dataset.kinds.items()
        if kind == "date" and name not in dataset.kept | dataset.ambiguous_dates
        if dataset.frame[name].count() >= len(dataset) / 2
        if dataset.frame[name].nunique() >= FEWEST_PERIODS
    ]
    if not columns:
        return Answer(not_applicable="There is no date column in doubt.")
    if not trial.scored.contest.has_signal:
        return Answer(not_applicable=NO_SIGNAL)
    retests = {
        name: retest
        for name in columns[:MOST_TRIED]
        if (retest := trial.retest(trial.sample, _in_order(trial.sample, name)))
    }
    if not retests:
        return Answer(not_applicable=CANNOT_RETEST)
    name = max(retests, key=lambda name: retests[name].share_lost)
    retest, column = retests[name], quote(name)
    suspect = _fails_in_time(trial, name, retest)
    scores = trial.both_scores(retest, "with rows shuffled", "when trained on the past only")
    finding = Finding(
        code="time_order",
        severity="critical" if suspect else "warning" if retest.clearly_lower else "info",
        columns=[name],
        title="It does much worse on the future." if suspect else "The rows have dates.",
        text=f"Going by {column}, {scores}. To judge it as a forecast, "
        f"add {option('--time', name)}. "
        f"If time does not matter, add {option('--keep', name)}.",
        alternative=alternative("Trained on the past only", retest),
    )
    return found(finding)


def _in_order(dataset: Dataset, name: str) -> Dataset:
    dated = dataset.take(np.flatnonzero(dataset.frame[name].notna()))
    return replace(dated, time=name, periods=period_numbers(dated.frame[name]))


def _fails_in_time(trial: Trial, name: str, retest: Retest) -> bool:
    if retest.share_lost < SHARE_LOST or not retest.clearly_lower:
        return False
    # Early splits train on few rows, which costs skill in any order. A random order shows how much.
    dated = _in_order(trial.sample, name)
    assert dated.periods is not None
    periods = np.random.default_rng(trial.plan.seed).permutation(dated.periods)
    control = trial.retest(trial.sample, replace(dated, periods=periods))
    return control is None or retest.share_lost - max(control.share_lost, 0) >= SHARE_LOST / 2


CHECK = Check("time_order", "Could the models learn from the future?", _ask)
