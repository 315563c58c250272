"""How often a quiet week brings news, and how often real news is caught.

python -m benchmarks.change [WEEKS_OF_EACH_KIND]
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special

from reporter.config.options import settings_from_options
from reporter.pipeline import produce
from reporter.progress import Progress

MOST_FALSE, LEAST_CAUGHT = 0.05, 0.95
WEEKS_OF_A_JOB = 10
QUICK = {"target": "y", "models": ["logistic"]}
GIVEN = {"truth": "y", "prediction": ["live", "challenger"]}


def customers(rng, rows, rate=0.26):
    y = rng.random(rows) < rate
    frame = pd.DataFrame(rng.normal(size=(rows, 8)) + 0.5 * np.outer(y, [1, 1, 1, 0, 0, 0, 0, 0]))
    frame = frame.add_prefix("x").assign(spend=rng.lognormal(4, 1, rows)).round(3)
    return frame.assign(plan=rng.choice(list("abcde"), rows), y=y * 1)


def patients(rng, people):
    """Eight visits each, which share most of their values and their risk."""
    person = np.repeat(np.arange(people), 8)
    values = rng.normal(size=(people, 6))[person] + 0.4 * rng.normal(size=(len(person), 6))
    risk = special.expit(1.5 * values[:, 0] + rng.normal(size=people)[person] - 1)
    frame = pd.DataFrame(values.round(3)).add_prefix("x")
    names = np.char.add("P", rng.integers(10**9, size=people).astype(str))[person]
    return frame.assign(patient=names, y=(rng.random(len(person)) < risk) * 1)


def log(rng, rows, live=0.8, week=0):
    y = rng.random(rows) < 0.26
    live, challenger = (
        special.expit(np.sqrt(2) * special.ndtri(area) * y + rng.normal(size=rows) - 1.6)
        for area in (live, 0.83)
    )
    days = pd.Timestamp("2025-01-06") + pd.to_timedelta(7 * week + rng.integers(7, size=rows), "D")
    return pd.DataFrame({"day": days, "live": live, "challenger": challenger, "y": y * 1})


def growing(source, first, weekly, rng):
    parts = [source(rng, size) for size in (first, *[weekly] * WEEKS_OF_A_JOB)]
    return [pd.concat(parts[: week + 1]) for week in range(len(parts))]


def replaced(source, size, rng):
    return [source(rng, size) for _ in range(WEEKS_OF_A_JOB + 1)]


def in_time(rng):
    parts = [log(rng, 600, week=week) for week in range(7 + WEEKS_OF_A_JOB)]
    return [pd.concat(parts[:week]) for week in range(7, len(parts) + 1)]


def then(first, added, rng):
    old = first(rng)
    return [old, pd.concat([old, added(rng)])]


def any_news(result):
    change = result.change
    return bool(change.status != "steady" or change.outcome_moved or change.drifted)


QUIET = {
    "A growing export": (partial(growing, customers, 2000, 300), QUICK),
    "A new sample each week": (partial(replaced, customers, 1000), QUICK),
    "A growing export of groups": (
        partial(growing, patients, 120, 20),
        QUICK | {"group": "patient"},
    ),
    "40 other groups each week": (partial(replaced, patients, 40), QUICK | {"group": "patient"}),
    "A growing log of two given columns": (partial(growing, log, 3000, 600), GIVEN),
    "A new log each week": (partial(replaced, log, 1200), GIVEN),
    "A growing log under `--time`": (in_time, GIVEN | {"time": "day"}),
}
REAL = {
    "The outcome rises from 26% to 45% in 300 new rows": (
        partial(then, partial(customers, rows=3000), partial(customers, rows=300, rate=0.45)),
        QUICK,
        lambda result: result.change.outcome.status == "up",
    ),
    "One of two columns falls from AUC 0.80 to 0.65 in 1,200 new rows": (
        partial(then, partial(log, rows=6000), partial(log, rows=1200, live=0.65)),
        GIVEN,
        lambda result: result.change.status == "worse" and "live" in result.change.headline,
    ),
    "A column of 300 new rows arrives in cents": (
        partial(
            then,
            partial(customers, rows=3000),
            lambda rng: customers(rng, 300).eval("spend = 100 * spend"),
        ),
        QUICK,
        lambda result: [each.column for each in result.change.broken] == ["spend"],
    ),
}


def job(tables, options, judge, seed):
    """What `judge` says of each run after the first."""
    with tempfile.TemporaryDirectory() as folder:
        source, results = Path(folder, "table.csv"), []
        usual = {"source": source, "output": folder, "pdf": False, "jobs": 1}
        for frame in tables(np.random.default_rng(seed)):
            frame.to_csv(source, index=False)
            os.utime(source, (0, 0))  # or the reader would wait for more
            results.append(produce(settings_from_options(usual | options), Progress()).result)
    return [judge(result) for result in results[1:]]


def main(weeks="200"):
    parallel, passed = Parallel(-1), True
    kinds = [
        (name, (*kind, any_news), int(weeks) // WEEKS_OF_A_JOB) for name, kind in QUIET.items()
    ]
    kinds += [(name, kind, int(weeks) // 2) for name, kind in REAL.items()]
    print("| Week | Weeks | With news |\n|---|--:|--:|")
    for name, kind, jobs in kinds:
        news = np.concatenate(parallel(delayed(job)(*kind, seed) for seed in range(jobs)))
        met = news.mean() <= MOST_FALSE if name in QUIET else news.mean() >= LEAST_CAUGHT
        print(f"| {name} | {len(news)} | {news.mean():.1%} |{'' if met else ' MISSED'}", flush=True)
        passed &= met
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
