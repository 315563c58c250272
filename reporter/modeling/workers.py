"""Runs fits side by side, on this machine's cores or on a Dask cluster."""

import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import joblib
import sklearn
from threadpoolctl import ThreadpoolController

from reporter.errors import InputError, ReporterError

Result = TypeVar("Result")

CONNECT_SECONDS = 5
STANDARD_OUTPUT = 1
FORKING_CELLS, MOST_FORKS = 20_000, 4
_AS_THEY_FINISH = {"batch_size": 1, "return_as": "generator"}


@dataclass(frozen=True)
class Workers:
    parallel: Any

    def run(self, tasks: Iterable[Callable[[], Result]]) -> Iterator[Result]:
        """Results in order. Tasks are taken as workers free up, so few folds are in memory."""
        yield from self.parallel(joblib.delayed(_run_alone)(task) for task in tasks)


@contextmanager
def open_workers(
    jobs: int | None, scheduler: str | None, *, cells: int, own_models: bool
) -> Iterator[Workers]:
    """`cells` is the size of the table to fit."""
    with ExitStack() as stack:
        # Warning filters belong to the whole process, so they are set here and not in each thread.
        stack.enter_context(warnings.catch_warnings(record=True))
        warnings.resetwarnings()
        warnings.simplefilter("ignore")
        stack.enter_context(_native_threads().limit(limits=1))
        if own_models:
            stack.enter_context(_muted())
        if scheduler:
            yield Workers(stack.enter_context(_cluster(scheduler)))
        elif cells <= FORKING_CELLS and sys.platform == "linux" and not own_models:
            yield Workers(stack.enter_context(_forks(jobs)))
        else:
            yield Workers(joblib.Parallel(jobs or -1, "threading", **_AS_THEY_FINISH))


@contextmanager
def _forks(jobs: int | None) -> Iterator[Any]:
    """A small table's fits are mostly Python, which threads cannot run side by side."""
    with joblib.parallel_config("multiprocessing", initializer=_leave_signals_to_the_parent):
        workers = min(jobs or joblib.cpu_count(), MOST_FORKS)
        parallel = joblib.Parallel(workers, batch_size=1, max_nbytes=None)
    with ExitStack() as stack:
        gc.freeze()  # else joblib first searches every imported object for garbage
        stack.callback(gc.unfreeze)
        yield stack.enter_context(parallel)


def _leave_signals_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


@contextmanager
def _muted() -> Iterator[None]:
    """Libraries such as LightGBM print from C, which would spoil --json."""
    sys.stdout.flush()
    original = os.dup(STANDARD_OUTPUT)
    try:
        with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
            os.dup2(nowhere.fileno(), STANDARD_OUTPUT)
            yield
    finally:
        os.dup2(original, STANDARD_OUTPUT)
        os.close(original)


@cache
def _native_threads() -> Any:
    return ThreadpoolController()


def _run_alone(task: Callable[[], Result]) -> Result:
    """One native thread a task: cores are not oversubscribed, and sums add up in one order."""
    with _native_threads().limit(limits=1), sklearn.config_context(skip_parameter_validation=True):
        return task()


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask. In a clone of the project, run: pip install ".[dask]"'
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Check --scheduler, which looks like "
            "tcp://host:8786, or leave it out to fit on this machine."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError as error:
            raise ReporterError(
                f"The Dask scheduler at {address} has no workers. Start one with: "
                f"dask worker {address}"
            ) from error
        # Left at once, or the estimators' own loops would use the cluster too.
        with joblib.parallel_config("dask"):
            parallel = joblib.Parallel(-1, **_AS_THEY_FINISH)
        yield parallel
