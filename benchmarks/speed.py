"""Whole runs, from process start to finished PDF, as ratios measured side by side.

python -m benchmarks.speed [--pycaret PYTHON] [--only small adult scale help]
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

from benchmarks.shared import DATA, SHARED, require_shared

REPEATS = 3
REPORTER = Path(sys.executable).with_name("reporter")
PYCARET_SCRIPT = Path(__file__).with_name("pycaret_run.py")
IMPORTS = "import pandas, sklearn.ensemble, matplotlib.figure, jinja2, weasyprint, typer"
# File, how pandas reads it, task, and the least speed-up over the plain script and over PyCaret.
TABLES = {
    "small": [
        ("sonar.all-data", {"header": None}, "classification", 1, 1.3),
        ("winequality-red.csv", {"sep": ";"}, "regression", 1, 1.3),
    ],
    "adult": [("adult.data", {"header": None, "skipinitialspace": True}, "classification", 5, 8)],
}


def measure(*command):
    """Wall seconds and peak gigabytes of all its processes, in a folder with no earlier run."""
    with TemporaryDirectory() as folder, (Path(folder) / "log").open("w+") as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), cwd=folder, stdout=log, stderr=log)
        while True:
            with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                status = process.wait(0.05)
                break
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read()[-2000:]}")
        return time.perf_counter() - start, peak / 1e9


def side_by_side(commands, repeats=REPEATS):
    """Taking turns, so that a busy moment costs each the same."""
    rounds = [[measure(*command) for command in commands] for _ in range(repeats)]
    return [
        (median(seconds for seconds, _ in runs), max(memory for _, memory in runs))
        for runs in zip(*rounds, strict=True)
    ]


def against_peers(name, reading, task, least_plain, least_pycaret, folder, pycaret):
    frame = pd.read_csv(DATA / name, **reading)
    frame.columns = [*(f"x{n}" for n in range(frame.shape[1] - 1)), "y"]
    frame.to_csv(clean := folder / "clean.csv", index=False)
    commands = [
        [REPORTER, "run", DATA / name],
        [sys.executable, SHARED / "baseline.py", clean, "y", task],
    ]
    if pycaret:
        commands += [[pycaret, PYCARET_SCRIPT, clean, "y", task, jobs] for jobs in (1, -1)]
    (ours, memory), (plain, _), *peers = side_by_side(commands)
    yield f"{name}: plain script {plain:.1f} s ÷ ours {ours:.1f} s", plain / ours, "≥", least_plain
    if peers:
        peer = min(seconds for seconds, _ in peers)
        yield f"{name}: PyCaret {peer:.1f} s ÷ ours", peer / ours, "≥", least_pycaret
    yield f"{name}: GB", memory, "≤", 1


def generated(path, rows, numbers, categories):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, numbers)).round(3)).add_prefix("x")
    signal = frame["x0"] + frame["x1"] * frame["x2"] + frame["x3"].abs() - 0.8
    for number in range(categories):
        level = rng.integers(3 + 4 * number, size=rows)
        frame[f"c{number}"] = np.char.add("level ", level.astype(str))
        signal += 0.5 * (level == 0)
    frame["x4"] = frame["x4"].where(rng.random(rows) > 0.05)
    frame["y"] = np.where(signal + rng.normal(size=rows) > 0.5, "yes", "no")
    frame.to_csv(path, index=False)
    return [REPORTER, "run", path]


def at_scale(folder):
    commands = [
        generated(folder / "tenth.csv", 100_000, 14, 6),
        generated(folder / "million.csv", 1_000_000, 14, 6),
        generated(folder / "wide.csv", 500, 5000, 0),
    ]
    (tenth, _), (million, memory), (wide, wide_memory) = side_by_side(commands)
    yield f"1,000,000 rows {million:.0f} s ÷ 100,000 rows {tenth:.0f} s", million / tenth, "≤", 10
    yield "1,000,000 rows: GB", memory, "≤", 3
    yield f"500 rows × 5,000 columns, in {wide:.0f} s: GB", wide_memory, "≤", 2


def start_up():
    (ours, _), (imports, _) = side_by_side([[REPORTER, "--help"], [sys.executable, "-c", IMPORTS]])
    yield f"--help {ours:.2f} s ÷ importing the libraries {imports:.1f} s", ours / imports, "≤", 0.2


def figures(parts, folder, pycaret):
    if "help" in parts:
        yield from start_up()
    for part in parts:
        for table in TABLES.get(part, []):
            yield from against_peers(*table, folder, pycaret)
    if "scale" in parts:
        yield from at_scale(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pycaret", type=lambda path: Path(path).absolute())
    parser.add_argument("--only", nargs="+", default=["help", "small", "adult", "scale"])
    arguments = parser.parse_args()
    require_shared()
    missed = 0
    print(f"On {os.cpu_count()} cores, median of {REPEATS}.\n")
    print("| Figure | Measured | Target |\n|---|--:|--:|")
    with TemporaryDirectory() as folder:
        for what, value, sign, target in figures(arguments.only, Path(folder), arguments.pycaret):
            met = value >= target if sign == "≥" else value <= target
            missed += not met
            print(
                f"| {what} | {value:.2f} | {sign} {target} |{'' if met else ' MISSED'}", flush=True
            )
    return min(missed, 1)


if __name__ == "__main__":
    sys.exit(main())
