"""How often change and drift are claimed where there is none, and found where there is some."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from reporter.config.options import settings_from_options
from reporter.pipeline import produce
from reporter.progress import Progress
from reporter.records import Change

BANK = Path(__file__).resolve().parents[2] / "shared" / "data" / "bank-additional.csv"
PAIRS = 40
MOST_FALSE_CHANGES = 2
MOST_FALSE_DRIFTS = 4
SHIFTED = ("age", "duration", "campaign", "euribor3m", "previous")


def change_between(first: pd.DataFrame, second: pd.DataFrame) -> Change:
    """Two default runs of one job."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "bank.csv")
        options = {"source": source, "target": "y", "output": folder, "pdf": False, "jobs": 1}
        for frame in (first, second):
            frame.to_csv(source, index=False)
            saved = produce(settings_from_options(options), Progress())
        return saved.result.change


def split(bank: pd.DataFrame, seed: int, rows: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    mixed = bank.sample(frac=1, random_state=seed)
    return mixed.iloc[:rows], mixed.iloc[rows:]


def with_shuffled_labels(frame: pd.DataFrame, seed: int) -> pd.DataFrame:
    return frame.assign(y=np.random.default_rng(seed).permutation(frame["y"]))


def report(label: str, outcomes: list[bool], least: int, most: int) -> bool:
    met = least <= sum(outcomes) <= most
    print(f"{label}: {sum(outcomes)} of {len(outcomes)}{'' if met else '  MISSED'}", flush=True)
    return met


def false_alarms(bank: pd.DataFrame) -> list[bool]:
    changes = [change_between(*split(bank, seed, len(bank) // 2)) for seed in range(PAIRS)]
    unsteady = [change.status != "steady" for change in changes]
    drifted = [bool(change.drifted) for change in changes]
    return [
        report("Random halves, not steady", unsteady, 0, MOST_FALSE_CHANGES),
        report("Random halves, any drifted column", drifted, 0, MOST_FALSE_DRIFTS),
    ]


def real_changes(bank: pd.DataFrame) -> list[bool]:
    shuffled, bad_rows, good_rows, named = [], [], [], []
    for seed, column in enumerate(SHIFTED):
        first, second = split(bank, seed, len(bank) // 2)
        shuffled.append(change_between(first, with_shuffled_labels(second, seed)).status == "worse")
        moved = second.assign(**{column: second[column] + bank[column].std()})
        named.append(change_between(first, moved).drifted == [column])
        old, rest = split(bank, seed, 3000)
        added = rest.iloc[:300]
        for outcomes, rows in ((good_rows, added), (bad_rows, with_shuffled_labels(added, seed))):
            outcomes.append(change_between(old, pd.concat([old, rows])).status == "worse")
    repeats = len(SHIFTED)
    return [
        report("Shuffled labels, worse", shuffled, repeats, repeats),
        report("300 shuffled rows added to 3,000, worse", bad_rows, repeats, repeats),
        report("300 good rows added to 3,000, worse", good_rows, 0, 0),
        report("One column shifted by a standard deviation, named alone", named, repeats, repeats),
    ]


def main() -> int:
    if not BANK.exists():
        print("Skipped: ../shared/data is absent.")
        return 0
    bank = pd.read_csv(BANK, sep=";")
    return 0 if all(real_changes(bank) + false_alarms(bank)) else 1


if __name__ == "__main__":
    sys.exit(main())
