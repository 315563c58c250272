"""Scores on public tables, and how often repeated traps are fallen into, each against its target.

python -m benchmarks.accuracy
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import reporter
from benchmarks.shared import DATA, require_shared
from tests import tables

TARGETS = {
    "sonar.all-data": None,
    "winequality-red.csv": None,
    "winequality-white.csv": None,
    "titanic.csv": "Survived",
    "titanic3.csv": "survived",
    "adult.data": None,
    "bank-additional.csv": None,
    "bike-day.csv": None,
    "bike-hour.csv": None,
    "penguins.csv": "species",
    "mammography.csv": None,
    "asah.csv": "outcome",
    "two_class_example.csv": "truth",
    "solubility_test.csv": "solubility",
}
LEAST_AUC = {
    "titanic.csv": 0.84,
    "adult.data": 0.927,
    "bank-additional.csv": 0.915,
    "mammography.csv": 0.93,
}
PUBLISHED_MAE = {"winequality-red.csv": 0.50, "winequality-white.csv": 0.59}


def run_all(jobs):
    return Parallel(-1)(delayed(reporter.run)(data, jobs=1, **options) for data, options in jobs)


def value(result, model, metric):
    return result.models[model].metrics[metric].value


def best_auc(result):
    return value(result, result.verdict.model, "roc_auc")


def mlp_beats_baseline(result):
    metric = result.verdict.metric
    gap = value(result, "mlp", metric) - value(result, "baseline", metric)
    return gap >= 0 if result.metrics[metric].higher_is_better else gap <= 0


def times(status, jobs):
    return sum(result.verdict.status == status for result in run_all(jobs))


def figures():
    """Each as: what, measured, lowest allowed, highest allowed."""
    sonar = run_all((DATA / "sonar.all-data", {"seed": seed}) for seed in range(5))
    yield "Sonar, best AUC, mean of five seeds", np.mean([best_auc(r) for r in sonar]), 0.945, 1
    accuracy = np.mean([value(result, "mlp", "accuracy") for result in sonar])
    yield "Sonar, the network's accuracy, mean of five seeds", accuracy, 0.8, 1

    jobs = ((DATA / name, {"target": target}) for name, target in TARGETS.items())
    results = dict(zip(TARGETS, run_all(jobs), strict=True))
    for name, least in LEAST_AUC.items():
        yield f"{name}, best AUC", best_auc(results[name]), least, 1
    yield "bike-hour.csv, RMSE", results["bike-hour.csv"].verdict.value, 0, 38.5
    for name, published in PUBLISHED_MAE.items():
        error = value(results[name], "linear", "mae")
        yield f"{name}, least squares MAE", error, published - 0.015, published + 0.015
    worse = sum(not mlp_beats_baseline(result) for result in results.values())
    yield f"Of {len(results)} tables, the network is worse than the baseline on", worse, 0, 0

    frame = pd.read_csv(DATA / "sonar.all-data", header=None).add_prefix("band_")
    frame = frame.rename(columns={"band_60": "outcome"})
    shuffles = ((tables.shuffled(frame, seed), {}) for seed in range(40))
    yield "Sonar with shuffled labels, `signal` of 40", times("signal", shuffles), 0, 2
    walks = ((tables.random_walks(seed=seed), {"time": "day"}) for seed in range(40))
    yield "Random walks under `--time`, `signal` of 40", times("signal", walks), 0, 6
    skewed = ((tables.lognormal(seed=seed), {}) for seed in range(20))
    yield "Lognormal targets with real signal, `signal` of 20", times("signal", skewed), 19, 20
    for options, status in [
        ({}, "suspect"),
        ({"group": "patient"}, "no_signal"),
        ({"keep": "patient"}, "signal"),
    ]:
        visits = ((tables.patients(seed), options) for seed in range(10))
        given = "".join(f" under `--{option}`" for option in options)
        yield f"40 patients × 30 visits{given}, `{status}` of 10", times(status, visits), 9, 10


def main():
    require_shared()
    missed = 0
    print("| Figure | Measured | Allowed |\n|---|--:|--:|")
    for what, measured, lowest, highest in figures():
        met = lowest <= measured <= highest
        missed += not met
        row = f"| {what} | {measured:.3g} | {lowest:g} to {highest:g} |"
        print(row + ("" if met else " MISSED"), flush=True)
    return min(missed, 1)


if __name__ == "__main__":
    sys.exit(main())
