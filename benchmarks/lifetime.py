"""Descriptors and memory of one Python process that makes report after report."""

import gc
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import reporter
from tests import tables

RUNS, RENDERS = 300, 40
MOST_GROWTH = 1.05


def use_after(calls, call):
    for number in range(calls):
        call(number)
    gc.collect()
    return psutil.Process().num_fds(), psutil.Process().memory_info().rss


def report(name, calls, call):
    """Against the use after a warm-up, which fills the libraries' caches."""
    (few, small), (many, large) = use_after(10, call), use_after(calls, call)
    met = many <= few and large / small <= MOST_GROWTH
    growth = f"{many - few:+} descriptors, {large / small:.3f} times the memory"
    print(f"{calls} calls of {name}: {growth}{'' if met else ' MISSED'}", flush=True)
    return met


def main():
    def run(seed):
        return reporter.run(tables.binary(60, seed), models=["logistic", "tree"], folds=2)

    with TemporaryDirectory() as folder:
        result, path = run(0), Path(folder, "report.pdf")
        flat = [
            report("run", RUNS, run),
            report("render", RENDERS, lambda _: reporter.render(result, path)),
        ]
    return 0 if all(flat) else 1


if __name__ == "__main__":
    sys.exit(main())
