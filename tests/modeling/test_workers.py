import socket

import pandas as pd
import pytest
from distributed import LocalCluster

import reporter
from tests import tables

CLOCK = {"created": True, "change": {"trend"}}


def assert_same_numbers(first, second):
    pd.testing.assert_frame_equal(first.predictions, second.predictions, check_exact=True)
    assert first.model_dump(exclude=CLOCK) == second.model_dump(exclude=CLOCK)


def test_the_same_seed_gives_the_same_numbers_whatever_the_jobs():
    one, three = (reporter.run(tables.binary(), models="all", folds=3, jobs=n) for n in (1, 3))
    assert_same_numbers(one, three)


def test_another_seed_gives_other_folds():
    first, second = (reporter.run(tables.binary(), models="linear", seed=n) for n in (0, 1))
    assert not first.predictions["fold"].equals(second.predictions["fold"])


def test_a_dask_cluster_gives_identical_scores():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", scheduler_port=0, processes=True, **options) as cluster:
        remote = reporter.run(tables.binary(), folds=3, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks >= 21
    assert_same_numbers(remote, reporter.run(tables.binary(), folds=3))


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("reporter.modeling.workers.CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(reporter.InputError, match=f"No Dask scheduler answers at {address}"):
            reporter.run(tables.binary(), scheduler=address)
