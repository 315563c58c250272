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
LEAST_COVERAGE, MOST_BIAS, LEAST_RIGHT_REASONS = 0.9, 0.03, 0.85


def customers(rng, rows, effects):
    """A table, and each column's true push on the log-odds."""
    frame = pd.DataFrame(rng.normal(size=(rows, 5)).round(3), columns=list("abcde"))
    frame["plan"] = rng.choice(["basic", "plus", "full"], rows)
    pushes = frame[list("abc")] * effects[:3]
    pushes["d"] = effects[3] * (frame["d"].abs() - np.sqrt(2 / np.pi))
    pushes["plan"] = effects[4] * frame["plan"].map({"basic": 1, "plus": 0, "full": -1})
    return frame.assign(y=(rng.random(rows) < special.expit(pushes.sum(axis=1) - 1.3)) * 1), pushes


def with_rare_causes(rng, frame, pushes, effects):
    """Ten more columns, of which two are flags that few rows have and that decide those."""
    frame = frame.join(pd.DataFrame(rng.normal(size=(len(frame), 8)).round(3)).add_prefix("n"))
    for name, share, effect in (
        ("bankrupt", 0.03, 3 + effects[0]),
        ("flood", 0.02, 3 + effects[1]),
    ):
        flagged = rng.random(len(frame)) < share
        frame[name], pushes[name] = np.where(flagged, "yes", "no"), effect * (flagged - share)
    chance = special.expit(pushes.sum(axis=1) - 1.3)
    return frame.assign(y=(rng.random(len(frame)) < chance) * 1), pushes


def one_list(seed):
    rng = np.random.default_rng(seed)
    effects = rng.uniform(0.2, 1.1, 5)
    old, old_pushes = customers(rng, int(rng.choice([300, 600, 1500])), effects)
    new, pushes = customers(rng, int(rng.choice([200, 1000, 3000])), effects)
    if rare := seed % 2:
        old, _ = with_rare_causes(rng, old, old_pushes, effects)
        new, pushes = with_rare_causes(rng, new, pushes, effects)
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
    right, largest = first == pushes.idxmax(axis="columns"), pushes.idxmax(axis="columns")
    return {
        "promised": scoring.net.value,
        "earned": earned,
        "net held": scoring.net.low <= earned <= scoring.net.high,
        "cases held": scoring.cases.low <= truth[act].sum() <= scoring.cases.high,
        "first reason": right[act].mean(),
        "rare reason": right[act & largest.isin(["bankrupt", "flood"])].mean(),
        "rare": rare,
        "rows": len(old),
    }


def one_loan_book(seed):
    """Defaults show during a loan's term, and repayment only at its end."""
    rng = np.random.default_rng([seed, 1])
    rows, days = int(rng.choice([2500, 5000, 9000])), 730
    frame, _ = customers(rng, rows, rng.uniform(0.2, 0.9, 5))
    start = rng.integers(days, size=rows)
    term = rng.choice([[180], [270], [90, 180, 270]][seed % 3], rows)
    shows = np.where(frame["y"] == 1, rng.uniform(0.1, rng.uniform(0.6, 1), rows) * term, term)
    truth = frame["y"]
    frame = frame.assign(y=truth.where(start + shows <= days))
    frame["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(start, "D")
    prices = {"value": 1000, "action_cost": 60, "success_rate": RATE}
    time = "date" if seed % 2 else None
    result = reporter.run(frame, "y", time=time, models="logistic,spline", jobs=1, **prices)
    if result.scoring is None:
        return {}
    acted = truth[result.scored["row"][result.scored["act"] == "yes"] - 1]
    earned, net = acted.sum() * 1000 * RATE - 60 * len(acted), result.scoring.net
    return {
        "held": (net.low or 0) <= earned <= (net.high or 0),
        "promised": net.value,
        "earned": earned,
    }


def one_noisy_column(seed):
    """How often ranges hold in each group, where a label or a number sets the noise."""
    rng = np.random.default_rng([seed, 2])
    rows, fresh = int(rng.choice([400, 1000, 3000])), 3000
    frame = pd.DataFrame(rng.normal(size=(rows + fresh, 4)).round(3), columns=list("abcd"))
    frame["kind"] = rng.choice(list("ABC"), len(frame), p=[0.5, 0.3, 0.2])
    if seed % 2:
        group, noise = pd.qcut(frame["d"], 3, labels=False), np.exp(0.7 * frame["d"])
    else:
        group = frame["kind"].map({"A": 0, "B": 1, "C": 2})
        noise = group.map(dict(enumerate(rng.permutation([0.3, 1, 3]))))
    frame["y"] = (
        4 * frame["a"]
        + 2 * frame["b"]
        + rng.uniform(0, 3) * group
        + noise * rng.normal(size=len(frame))
    )
    new = frame[rows:].reset_index(drop=True)
    scored = reporter.run(frame[:rows], "y", predict=new, models="linear,spline", jobs=1).scored
    held = new["y"].between(scored["low"], scored["high"])
    by_noise = noise[rows:].groupby(group[rows:]).mean().sort_values().index
    return held.groupby(group[rows:].to_numpy()).mean()[by_noise].tolist()


def ranges(path):
    train, test = pd.read_csv(path), pd.read_csv(str(path).replace("-train", "-test"))
    scored = reporter.run(train, "y", predict=test, jobs=1).scored
    held = test["y"].between(scored["low"], scored["high"])
    fifths = pd.qcut(scored["prediction"].rank(method="first"), 5)
    return held.mean(), held.groupby(fifths).mean().min()


def main(tables="200"):
    require_shared()
    parallel = Parallel(-1)
    runs = pd.DataFrame(parallel(map(delayed(one_list), range(int(tables)))))
    runs = runs.dropna(subset="earned").astype(float)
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
    for rare, right in runs.groupby("rare")["first reason"].mean().items():
        figures.append((f"  {'with' if rare else 'without'} rare causes", right, 0, 1))
    figures.append(("  where a rare cause is the largest", runs["rare reason"].mean(), 0.85, 1))
    books = pd.DataFrame(parallel(map(delayed(one_loan_book), range(int(tables))))).dropna()
    figures += [
        (
            f"Loan books' gain within its interval, of {len(books)}",
            books["held"].mean(),
            LEAST_COVERAGE,
            1,
        ),
        ("  promised above earned", books["promised"].sum() / books["earned"].sum() - 1, -1, 1),
    ]
    held = np.array(parallel(map(delayed(one_noisy_column), range(int(tables) // 2))))
    for kind, shares in (("label", held[::2]), ("number", held[1::2])):
        for name, share in zip(("least", "middling", "most"), shares.mean(axis=0), strict=True):
            figures.append(
                (f"Ranges that hold where a {kind} gives {name} noise", share, 0.85, 0.95)
            )
    figures.append(
        ("  single groups at 85% to 95%", np.mean((held >= 0.85) & (held <= 0.95)), 0, 1)
    )
    paths = sorted((SHARED / "suite").glob("*-train.csv"))
    paths = [path for path in paths if pd.read_csv(path)["y"].dtype.kind in "if"]
    for path, (held, worst) in zip(paths, parallel(map(delayed(ranges), paths)), strict=True):
        name = path.name.removesuffix("-train.csv")
        figures += [
            (f"Ranges that hold, {name}", held, 0.85, 0.95),
            ("  worst fifth", worst, 0.8, 1),
        ]
    missed = [not least <= share <= most for _, share, least, most in figures]
    for (what, share, *_), miss in zip(figures, missed, strict=True):
        print(f"{what}: {share:.1%}{' MISSED' * miss}")
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
