"""Does a list earn what it promises, do ranges hold, and are reasons the true ones?

python -m benchmarks.lists [TABLES]
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special

import reporter
from benchmarks.shared import SHARED, require_shared

VALUE, COST, RATE = 300, 30, 0.3
LEAST_COVERAGE, MOST_BIAS, LEAST_RIGHT_REASONS = 0.9, 0.03, 0.8


def customers(rng, rows, effects):
    """A table, and each column's true push on the log-odds."""
    frame = pd.DataFrame(rng.normal(size=(rows, 5)).round(3), columns=list("abcde"))
    frame["plan"] = rng.choice(["basic", "plus", "full"], rows)
    pushes = frame[list("abc")] * effects[:3]
    pushes["d"] = effects[3] * (frame["d"].abs() - np.sqrt(2 / np.pi))
    pushes["plan"] = effects[4] * frame["plan"].map({"basic": 1, "plus": 0, "full": -1})
    return frame.assign(y=(rng.random(rows) < special.expit(pushes.sum(axis=1) - 1.3)) * 1), pushes


def one_list(seed):
    rng = np.random.default_rng(seed)
    effects = rng.uniform(0.2, 1.1, 5)
    old, _ = customers(rng, int(rng.choice([300, 600, 1500])), effects)
    new, pushes = customers(rng, int(rng.choice([200, 1000, 3000])), effects)
    prices = {"value": VALUE, "action_cost": COST, "success_rate": RATE}
    prices["capacity"] = len(new) // 10 if seed % 3 == 0 else None
    truth = new.pop("y")
    try:
        result = reporter.run(old, "y", predict=new, jobs=1, **prices)
    except reporter.InputError:  # no signal, and so no promise
        return {}
    act, scoring = result.scored["act"] == "yes", result.scoring
    first = result.scored["reason_1"].astype(str).str.split().str[0]
    earned = (truth * VALUE * RATE - COST)[act].sum()
    return {
        "promised": scoring.net.value,
        "earned": earned,
        "net held": scoring.net.low <= earned <= scoring.net.high,
        "cases held": scoring.cases.low <= truth[act].sum() <= scoring.cases.high,
        "first reason": (first == pushes.idxmax(axis="columns"))[act].mean(),
        "rows": len(old),
    }


def ranges(path):
    train, test = pd.read_csv(path), pd.read_csv(str(path).replace("-train", "-test"))
    scored = reporter.run(train, "y", predict=test, jobs=1).scored
    held = test["y"].between(scored["low"], scored["high"])
    fifths = pd.qcut(scored["prediction"].rank(method="first"), 5)
    return held.mean(), held.groupby(fifths).mean().min()


def main(tables="200"):
    require_shared()
    parallel = Parallel(-1)
    runs = pd.DataFrame(parallel(map(delayed(one_list), range(int(tables))))).dropna().astype(float)
    bias = runs["promised"].sum() / runs["earned"].sum() - 1
    figures = [
        (
            f"Net gain within its interval, of {len(runs)}",
            runs["net held"].mean(),
            LEAST_COVERAGE,
            1,
        ),
        ("Cases within their interval", runs["cases held"].mean(), LEAST_COVERAGE, 1),
        ("Promised above earned", bias, -1, MOST_BIAS),
        ("First reason right", runs["first reason"].mean(), LEAST_RIGHT_REASONS, 1),
    ]
    for rows, right in runs.groupby("rows")["first reason"].mean().items():
        figures.append((f"  after learning from {rows:,.0f} rows", right, 0, 1))
    paths = sorted((SHARED / "suite").glob("*-train.csv"))
    paths = [path for path in paths if pd.read_csv(path)["y"].dtype.kind in "if"]
    for path, (held, worst) in zip(paths, parallel(map(delayed(ranges), paths)), strict=True):
        name = path.name.removesuffix("-train.csv")
        figures += [
            (f"Ranges that hold, {name}", held, 0.85, 0.94),
            ("  worst fifth", worst, 0.8, 1),
        ]
    missed = [not least <= share <= most for _, share, least, most in figures]
    for (what, share, *_), miss in zip(figures, missed, strict=True):
        print(f"{what}: {share:.1%}{' MISSED' * miss}")
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
