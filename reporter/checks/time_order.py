"""Dated rows, where shuffled folds let a model learn from the future."""

from dataclasses import replace

import numpy as np

from reporter.checks.check import Answer, Check
from reporter.checks.trial import CANNOT_RETEST, NO_SIGNAL, Retest, Trial, alternative
from reporter.data.dataset import Dataset, period_numbers
from reporter.modeling.splits import FEWEST_PERIODS
from reporter.records import Finding, Severity
from reporter.wording import option, quote

SHARE_LOST = 1 / 3
NOTABLE = 0.1
MOST_TRIED = 3
RANDOM_ORDERS, FEW_ROWS = 3, 2000  # on more rows, one order is as good as another
_TITLES = {
    "critical": "It does much worse on the future.",
    "warning": "It does worse on the future.",
    "info": "The order of the dates makes no clear difference.",
}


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
    lost = _lost_to_time(trial, name, retest)
    suspect = retest.share_lost >= SHARE_LOST and lost >= SHARE_LOST / 2
    severity: Severity = "critical" if suspect else "warning" if lost > NOTABLE else "info"
    scores = trial.both_scores(retest, "with rows shuffled", "when trained on the past only")
    advice = f"To judge it as a forecast, add {option('--time', name)}."
    if severity != "info":
        advice += f" If time does not matter, add {option('--keep', name)}."
    finding = Finding(
        code="time_order",
        severity=severity,
        columns=[name],
        title=_TITLES[severity],
        text=f"Going by {column}, {scores}. {advice}",
        alternative=alternative("Trained on the past only", retest),
    )
    return Answer([finding], harmless=severity == "info")


def _in_order(dataset: Dataset, name: str) -> Dataset:
    dated = dataset.take(np.flatnonzero(dataset.frame[name].notna()))
    return replace(dated, time=name, periods=period_numbers(dated.frame[name]))


def _lost_to_time(trial: Trial, name: str, retest: Retest) -> float:
    """Early splits train on few rows, which costs skill in any order, as random orders show."""
    if retest.share_lost <= NOTABLE or not retest.clearly_lower:
        return 0
    dated = _in_order(trial.sample, name)
    assert dated.periods is not None
    rng = np.random.default_rng(trial.plan.seed)
    orders = RANDOM_ORDERS if len(dated) < FEW_ROWS else 1
    shuffles = (replace(dated, periods=rng.permutation(dated.periods)) for _ in range(orders))
    controls = filter(None, (trial.retest(trial.sample, shuffled) for shuffled in shuffles))
    return retest.share_lost - max([0, *(control.share_lost for control in controls)])


CHECK = Check("time_order", "Could the models learn from the future?", _ask)
