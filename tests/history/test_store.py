import json
import os
import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import run

import pytest

from reporter.errors import InputError, ReporterError
from reporter.history.store import (
    ensure_writable,
    latest_run,
    load_history,
    load_result,
    past_runs,
    save_run,
)
from reporter.progress import Progress
from tests.history.results import result


def write_files(folder):
    (folder / "report.html").write_text("whole")


class Listener(Progress):
    def __init__(self):
        self.said = []

    def say(self, text):
        self.said.append(text)


def values(folder):
    return [saved.result.verdict.value for saved in past_runs(folder, Progress())]


def test_a_run_reads_back_and_latest_survives_a_move(tmp_path):
    saved = save_run(tmp_path / "a", result(), write_files)
    assert saved.folder.name == "2025-03-03T070000Z"
    moved = (tmp_path / "a").rename(tmp_path / "b")
    assert load_result(moved / "latest") == result()
    assert sorted(path.name for path in moved.iterdir()) == [saved.folder.name, "latest"]


def test_a_run_has_ordinary_permissions(tmp_path):
    (tmp_path / "plain").mkdir()
    folder = save_run(tmp_path, result(), write_files).folder
    assert stat.S_IMODE(folder.stat().st_mode) == stat.S_IMODE((tmp_path / "plain").stat().st_mode)


def test_runs_keep_their_order_in_one_second_and_when_the_clock_goes_back(tmp_path):
    weeks = [5] * 11 + [2, 6]
    for number, week in enumerate(weeks):
        saved = save_run(tmp_path, result(number, week=week), write_files)
        assert (tmp_path / "latest").resolve() == saved.folder == latest_run(tmp_path).folder
    assert values(tmp_path) == list(range(len(weeks)))


def test_only_the_newest_readable_run_keeps_its_detail(tmp_path):
    data = {"columns": [{"name": "width", "kind": "number", "missing": 0, "distinct": 9}]}
    saved = [save_run(tmp_path, result(week=week, data=data), write_files) for week in range(3)]
    (saved[2].folder / "result.json").unlink()
    history = load_history(tmp_path, Progress())
    assert history.previous == saved[1].result
    assert [run.verdict for run in history.runs] == [run.result.verdict for run in saved[:2]]
    assert not hasattr(history.runs[0].data, "columns")


def test_a_run_whose_metric_is_unknown_is_skipped(tmp_path):
    save_run(tmp_path, result(1), write_files)
    path = save_run(tmp_path, result(2, week=1), write_files).folder / "result.json"
    path.write_text(path.read_text().replace('"metric": "roc_auc"', '"metric": "lost"'))
    assert values(tmp_path) == [1]


def test_simultaneous_runs_all_survive(tmp_path):
    results = [result(number) for number in range(12)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda one: save_run(tmp_path, one, write_files), results))
    assert sorted(values(tmp_path)) == list(range(12))
    assert (tmp_path / "latest").resolve() == latest_run(tmp_path).folder


def test_a_run_that_is_overtaken_while_linking_leaves_latest_at_the_newer(tmp_path, monkeypatch):
    link, newer = Path.symlink_to, []

    def overtaken(*arguments, **options):
        monkeypatch.undo()
        newer.append(save_run(tmp_path, result(week=1), write_files))
        link(*arguments, **options)

    monkeypatch.setattr(Path, "symlink_to", overtaken)
    save_run(tmp_path, result(), write_files)
    assert (tmp_path / "latest").resolve() == newer[0].folder


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), ReporterError)],
)
def test_a_failed_run_leaves_nothing(tmp_path, failure, seen):
    first = save_run(tmp_path, result(), write_files)
    before = sorted(tmp_path.iterdir())

    def fail(folder):
        write_files(folder)
        raise failure

    with pytest.raises(seen):
        save_run(tmp_path, result(week=1), fail)
    assert sorted(tmp_path.iterdir()) == before
    assert (tmp_path / "latest").resolve() == first.folder


# Each child is killed just before one more of the file operations that saving makes.
KILLER = """
import os, signal, sys
from itertools import count
from pathlib import Path
from reporter.history.store import save_run
from tests.history.results import result

files = lambda folder: (folder / "report.html").write_text("whole")
for step in count():
    folder = Path(sys.argv[1], str(step))
    save_run(folder, result(1), files)
    second, seen = result(2, week=1), count()
    if not (child := os.fork()):
        def kill(event, arguments):
            if event.startswith(("open", "os.")) and event != "os.kill" and next(seen) == step:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(kill)
        save_run(folder, second, files)
        os._exit(0)
    print(status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    if status != -signal.SIGKILL:
        break
"""


def test_killed_at_any_point_history_stays_readable(tmp_path):
    root = Path(__file__).parents[2]
    done = run([sys.executable, "-c", KILLER, tmp_path], cwd=root, capture_output=True, check=True)
    *killed, finished = map(int, done.stdout.split())
    assert finished == 0
    assert set(killed) == {-signal.SIGKILL}
    outcomes = set()
    for folder in tmp_path.iterdir():
        listener = Listener()
        for saved in past_runs(folder, listener):
            assert (saved.folder / "report.html").read_text() == "whole"
        assert not listener.said
        outcomes.add((*values(folder), load_result(folder / "latest").verdict.value))
        save_run(folder, result(3, week=2), write_files)
        assert load_result(folder / "latest").verdict.value == 3
    assert outcomes == {(1, 1), (1, 2, 1), (1, 2, 2)}


def test_only_our_own_old_leftovers_are_cleared(tmp_path):
    old, fresh = (tmp_path / f".unfinished-{digit * 16}" for digit in "01")
    theirs = [tmp_path / name for name in (".unfinished-notes", "drafts")]
    for folder in (old, fresh, *theirs):
        folder.mkdir()
    for folder in (old, *theirs):
        os.utime(folder, (0, 0))
    (tmp_path / "latest").write_text("mine")
    save_run(tmp_path, result(), write_files)
    assert not old.exists()
    assert all(folder.exists() for folder in (fresh, *theirs))
    assert [path.read_text() for path in tmp_path.glob("latest-*")] == ["mine"]
    assert values(tmp_path) == [0.85]


@pytest.mark.parametrize("content", [None, b"", b'{"format": 1', b'{"format": 1}', b"[]", b"\xff"])
def test_a_damaged_run_is_skipped_with_a_warning(tmp_path, content):
    save_run(tmp_path, result(1), write_files)
    damaged = save_run(tmp_path, result(2, week=1), write_files).folder / "result.json"
    damaged.unlink() if content is None else damaged.write_bytes(content)
    listener = Listener()
    assert len(past_runs(tmp_path, listener)) == 1
    assert [damaged.parent.name in warning for warning in listener.said] == [True]
    with pytest.raises(InputError, match=damaged.parent.name):
        latest_run(tmp_path)


@pytest.mark.parametrize("rest", [{}, {"verdict": "reshaped"}])
def test_a_newer_format_asks_for_an_upgrade(tmp_path, rest):
    stored = result().model_dump(mode="json") | {"format": 2} | rest
    (tmp_path / "result.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        load_result(tmp_path)


def test_a_folder_that_cannot_be_written_is_refused_early(tmp_path):
    ensure_writable(tmp_path / "output" / "churn")
    assert not list(tmp_path.iterdir())
    (tmp_path / "output").write_text("a file")
    with pytest.raises(InputError, match="--output"):
        ensure_writable(tmp_path / "output" / "churn")
