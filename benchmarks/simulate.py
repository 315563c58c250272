"""Does the headline interval hold the truth, and is noise called noise?

Runs the real pipeline on generated tables. The truth is the score that the winner, refitted on
the whole table, gets on fresh rows from the same source.

    python -m benchmarks.simulate [TABLES_OF_EACH_KIND]
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import reporter
from reporter.config.settings import DataSettings
from reporter.data.dataset import build_dataset
from reporter.data.payload import Payload
from reporter.data.reading import read_table
from reporter.evaluation.metrics import DEFAULT_METRIC
from reporter.evaluation.predictions import Predictions
from reporter.modeling.catalogue import MODELS
from reporter.modeling.fitting import Fitter
from reporter.modeling.workers import open_workers

ROWS = {"two classes": (150, 400), "rare class": (400, 600), "regression": (150, 400)}
FRESH_ROWS = 20_000
LEAST_COVERAGE, MOST_FALSE_SIGNAL = 0.92, 0.05


def generate(kind, seed, *, noise=False):
    """A table and fresh rows. Strength, size, width and curvature all vary with the seed."""
    rng = np.random.default_rng([seed, list(ROWS).index(kind), noise])
    rows, width = rng.integers(*ROWS[kind]), rng.integers(4, 13)
    values = rng.normal(size=(rows + FRESH_ROWS, width)).round(3)
    region = rng.integers(4, size=len(values))
    straight = values @ (rng.normal(size=width) * (rng.random(width) < 0.5)) + 0.5 * (region == 0)
    curved = values[:, 0] * values[:, 1] + np.abs(values[:, 2])
    signal = straight + rng.uniform(0, 1.5) * curved
    strength = 0 if noise else rng.uniform(0.2, 1.6)
    outcome = strength * (signal - signal.mean()) / signal.std() + rng.normal(size=len(values))
    if kind != "regression":
        outcome = outcome > np.quantile(outcome, 0.94 if kind == "rare class" else 0.5)
    frame = pd.DataFrame(values).add_prefix("x")
    frame = frame.assign(region=np.array(list("NESW"))[region], y=outcome.astype(float).round(3))
    return frame[:rows], frame[rows:]


def true_score(frame, fresh, result):
    options = DataSettings()
    table = read_table(Payload(frame, "table", "table", None), options)
    new = read_table(Payload(fresh, "fresh", "fresh", None), options, like=table).frame
    dataset = build_dataset(table, "y", options)
    model = next(model for model in MODELS if model.name == result.verdict.model)
    with open_workers(1, None, cells=frame.size, own_models=False) as workers:
        output = Fitter(workers, 0, 0.5).refit(dataset, model, new[list(dataset.features)])
    truth = new["y"].to_numpy(dtype=int if output.classes else float)
    scored = Predictions(truth, output.fold, output.classes, output.kind, output.scores)
    return DEFAULT_METRIC[result.task].value(scored)


def with_signal(kind, seed):
    frame, fresh = generate(kind, seed)
    result = reporter.run(frame, "y", jobs=1)
    verdict = result.verdict
    truth = true_score(frame, fresh, result)
    return {"truth": truth, **verdict.model_dump(include={"value", "low", "high", "status"})}


def called_signal(kind, seed):
    return reporter.run(generate(kind, seed, noise=True)[0], "y", jobs=1).verdict.status == "signal"


def main(tables=200):
    parallel, passed = Parallel(-1), True
    print("| Kind | Tables | Interval holds the truth | Mean width | Bias | Noise called signal |")
    print("|---|--:|--:|--:|--:|--:|")
    for kind in ROWS:
        runs = pd.DataFrame(parallel(delayed(with_signal)(kind, seed) for seed in range(tables)))
        false = np.mean(parallel(delayed(called_signal)(kind, seed) for seed in range(tables)))
        # A table with no interval counts as a miss.
        coverage = runs["truth"].between(runs["low"], runs["high"]).mean()
        width, bias = (runs["high"] - runs["low"]).mean(), (runs["value"] - runs["truth"]).mean()
        print(
            f"| {kind} | {tables} | {coverage:.1%} | {width:.3f} | {bias:+.3f} | {false:.1%} |",
            flush=True,
        )
        passed &= coverage >= LEAST_COVERAGE and false <= MOST_FALSE_SIGNAL
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
