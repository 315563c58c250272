"""A real job is stopped at ten moments, spread over the time that it takes undisturbed."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
import tomli_w

from reporter.delivery.journal import Journal
from tests import tables
from tests.delivery.mail_server import MailServer

pytestmark = pytest.mark.system

PATIENCE = 20  # seconds; a hang never ends


@pytest.fixture
def job(tmp_path):
    """Starts the job, and gives its process once it holds the lock."""
    (tmp_path / "scratch").mkdir()
    journal, started = Journal(tmp_path / "output/job"), []
    with MailServer() as server:
        email = {"to": "lead@example.com", "from": "me@example.com", "host": "127.0.0.1"}
        email |= {"port": server.port, "security": "none"}
        sections = {"data": {"source": "table.csv"}, "evaluation": {"jobs": 2}, "email": email}
        (tmp_path / "job.toml").write_text(tomli_w.dumps(sections))

        def start(rows):
            tables.binary(rows).to_csv(tmp_path / "table.csv", index=False)
            server.inbox.clear()
            process = psutil.Popen(
                [sys.executable, "-m", "reporter", "run", tmp_path / "job.toml"],
                env=os.environ | {"TMPDIR": str(tmp_path / "scratch")},
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            started.append(process)
            wait_until(journal.unfinished_run)
            return process

        def was_stopped(process):
            status = process.wait(PATIENCE)
            assert not journal.is_running()
            assert not list((tmp_path / "scratch").iterdir())
            subjects = [mail.subject for mail in server.inbox]
            # A signal can come too late to stop anything.
            assert ("Report job failed: job" in subjects) == (
                journal.last("done", "failed").kind == "failed"
            )
            assert subjects
            return status == 1

        yield start, was_stopped
    for process in started:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def seconds_until(condition):
    begin = time.monotonic()
    wait_until(condition)
    return time.monotonic() - begin


@pytest.mark.parametrize("rows", [600, 6000], ids=["forked workers", "threads"])
def test_sigterm_to_the_process_group(job, rows):
    start, was_stopped = job
    process = start(rows)
    whole, stopped = seconds_until(lambda: process.poll() is not None), 0
    for moment in range(10):
        process = start(rows)
        time.sleep(whole * moment / 12)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        stopped += was_stopped(process)
    assert stopped >= 5


def test_killing_a_child_process(job):
    start, was_stopped = job

    def fitting():
        process = start(600)
        return process, wait_until(lambda: len(found := process.children()) == 3 and found)

    process, _ = fitting()
    whole, stopped = seconds_until(lambda: len(process.children()) < 3), 0
    process.wait()
    for moment in range(10):
        process, children = fitting()
        time.sleep(whole * moment / 12)
        with suppress(psutil.NoSuchProcess):
            children[moment % 3].kill()  # the first draws the report
        stopped += was_stopped(process)
    assert stopped >= 5
