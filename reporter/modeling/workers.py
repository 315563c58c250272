"""Runs fits side by side, on this machine's cores or on a Dask cluster."""

import os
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


@dataclass(frozen=True)
class Workers:
    parallel: Any

    def run(self, tasks: Iterable[Callable[[], Result]]) -> Iterator[Result]:
        """Results in order. Tasks are taken as workers free up, so few folds are in memory."""
        yield from self.parallel(joblib.delayed(_run_alone)(task) for task in tasks)


@contextmanager
def open_workers(
    jobs: int | None, scheduler: str | None, *, mute: bool = False
) -> Iterator[Workers]:
    """Local workers are threads: they start at once and share the table."""
    with ExitStack() as stack:
        # Warning filters belong to the whole process, so they are set here and not in each thread.
        stack.enter_context(warnings.catch_warnings(record=True))
        warnings.resetwarnings()
        warnings.simplefilter("ignore")
        if mute:
            stack.enter_context(_muted())
        stack.enter_context(_native_threads().limit(limits=1))
        if scheduler:
            stack.enter_context(_cluster(scheduler))
        # Left at once, or the estimators' own loops would use this backend too.
        with joblib.parallel_config("dask" if scheduler else "threading"):
            parallel = joblib.Parallel(jobs or -1, batch_size=1, return_as="generator")
        yield Workers(parallel)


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
def _cluster(address: str) -> Iterator[None]:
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
        yield
