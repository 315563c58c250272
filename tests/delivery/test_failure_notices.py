import os
import signal
import sys
from datetime import datetime, timedelta

import pytest

from reporter import pipeline
from reporter.config.secrets import read_secret
from reporter.delivery.journal import Journal
from tests import tables


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path / "output/churn")


def only_notice(server):
    (delivery,) = server.inbox
    assert delivery.recipients == ["analyst@example.com"]
    assert delivery.subject == "Report job failed: churn"
    return delivery.body()


def days_ago(days):
    return datetime.now().astimezone() - timedelta(days=days)


def test_bad_data(cli, server, write_job, journal):
    assert cli("run", write_job(server)).exit_code == 2
    assert "churn.csv" in only_notice(server)
    assert "churn.csv" in journal.last("failed").text


def test_notices_go_to_the_sender_by_default_and_obey_no_email(cli, server, write_job):
    job = write_job(server, on_failure=None)
    assert cli("run", job).exit_code == cli("run", job, "--no-email").exit_code == 2
    assert [delivery.recipients for delivery in server.inbox] == [["reports@example.com"]]


def test_a_notice_that_fails_leaves_the_cause_and_status(cli, server, write_job, journal):
    server.body_replies = ["554 No"]
    done = cli("run", write_job(server))
    assert done.exit_code == 2 and "churn.csv" in done.stderr
    assert "notice was not delivered" in journal.log.read_text()


def test_a_crash_is_reported_without_secrets(cli, server, write_job, journal, monkeypatch):
    def crash(settings, progress):
        raise KeyError(f"near {read_secret('DATA_PASSWORD', None, 'it')}")

    monkeypatch.setenv("DATA_PASSWORD", "open-sesame-42")
    monkeypatch.setattr(pipeline, "produce", crash)
    done = cli("run", write_job(server))
    log = journal.log.read_text()
    assert done.exit_code == 1
    assert "KeyError" in only_notice(server)
    assert "Traceback" in log and "Traceback" not in done.stderr
    assert "open-sesame-42" not in log + done.stderr + only_notice(server)


def test_a_library_that_cannot_be_imported(cli, server, write_job, journal, monkeypatch):
    monkeypatch.setitem(sys.modules, "reporter.pipeline", None)
    assert cli("run", write_job(server)).exit_code == 1
    assert "ModuleNotFoundError" in only_notice(server)
    assert "reporter.pipeline" in journal.last("failed").text


def test_sigterm(cli, server, write_job, journal, monkeypatch):
    monkeypatch.setattr(pipeline, "produce", lambda *_: os.kill(os.getpid(), signal.SIGTERM))
    assert cli("run", write_job(server)).exit_code == 1
    assert "SIGTERM" in only_notice(server)
    assert "SIGTERM" in journal.last("failed").text


def test_a_killed_run_is_reported_once_by_the_next(cli, server, write_job, runs, journal):
    journal.folder.mkdir(parents=True)
    journal.write("started", "churn.toml")
    job = write_job(server)
    assert cli("run", job).exit_code == cli("run", job).exit_code == 0
    (notice,) = server.to("analyst@example.com")
    assert "never finished" in notice.body()
    assert len(server.to("lead@example.com")) == 2


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("source =", "sorce =", "sorce"),
        ('"churn.csv"', '"churn.csv', "not valid TOML"),
        ("\nto =", "\ntoo =", "too"),
    ],
)
def test_an_invalid_job_file(cli, server, write_job, journal, right, wrong, cause):
    journal.folder.mkdir(parents=True)
    job = write_job(server)
    job.write_text(job.read_text().replace(right, wrong))
    assert cli("run", job).exit_code == 2
    assert cause in only_notice(server)
    assert cause in journal.last("failed").text


def test_an_output_folder_that_cannot_be_written(cli, server, write_job, tmp_path):
    (tmp_path / "output").write_text("a file")
    assert cli("run", write_job(server)).exit_code == 2
    assert "Cannot write" in only_notice(server)


def test_runs_do_not_overlap(cli, server, write_job, runs, journal):
    job = write_job(server)
    with journal.locked():
        assert cli("run", job).exit_code == 1
    assert "still running" in only_notice(server)
    assert not (journal.folder / "latest").exists()
    assert cli("run", job).exit_code == 0
    with journal.locked():
        assert cli("send", job, "--again").exit_code == 1


def test_stale_data_is_reported_but_never_mailed(cli, server, write_job, runs, journal):
    runs.upcoming(source={"modified": days_ago(9)})
    job = write_job(server, data={"max_age_days": 8})
    assert cli("run", job).exit_code == 1
    assert (journal.folder / "latest/report.pdf").exists()
    assert cli("send", job).exit_code == cli("send", job, "--again").exit_code == 1
    assert "stale" in only_notice(server)

    runs.upcoming(source={"modified": days_ago(7), "sha256": "new"})
    assert cli("run", job).exit_code == 0


def test_undated_data_is_stale_once_unchanged_for_too_long(cli, server, write_job, runs):
    job = write_job(server, data={"max_age_days": 8})
    statuses = []
    for age, digest in [(21, "a"), (14, "a"), (7, "a"), (1, "b"), (0, "a")]:
        runs.upcoming(source={"modified": None, "sha256": digest}, created=days_ago(age))
        statuses.append(cli("run", job).exit_code)
    assert statuses == [0, 0, 1, 0, 0]


def test_send_after_a_later_failure_says_so(cli, server, write_job, runs, monkeypatch):
    job = write_job(server)
    cli("run", job)
    monkeypatch.setattr(pipeline, "produce", lambda *_: 1 / 0)
    cli("run", job)
    cli("send", job, "--again")
    warned = ["may be out of date" in mail.body() for mail in server.to("lead@example.com")]
    assert warned == [False, True]


@pytest.mark.parametrize("order", [1, -1])
def test_the_same_rows_exported_again_are_as_old_as_ever(cli, server, write_job, tmp_path, order):
    job, table = write_job(server, data={"max_age_days": 8}), tables.binary()
    table.to_csv("churn.csv", index=False)
    os.utime("churn.csv", (days_ago(9).timestamp(),) * 2)
    assert cli("run", job, "--no-pdf").exit_code == 1
    table[::order].to_csv("churn.csv", index=False)
    assert "stale" in cli("run", job, "--no-pdf").stderr
    tables.binary(201).to_csv("churn.csv", index=False)
    assert cli("run", job, "--no-pdf").exit_code == 0


def test_old_rows_to_score_are_stale(cli, server, write_job):
    tables.binary().to_csv("churn.csv", index=False)
    tables.binary(30, seed=1).drop(columns="outcome").to_csv("new.csv", index=False)
    os.utime("new.csv", (days_ago(60).timestamp(),) * 2)
    job = write_job(server, data={"max_age_days": 8, "predict": "new.csv"})
    assert cli("run", job, "--no-pdf").exit_code == 1
    assert "“new.csv” have not changed" in only_notice(server)


def test_a_model_that_runs_out_of_memory_is_noticed(cli, server, write_job, monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr("reporter.modeling.models.cart._tree", exhausted)
    tables.binary().to_csv("churn.csv", index=False)
    assert cli("run", write_job(server), "--no-pdf", "--models", "logistic,tree").exit_code == 0
    assert "out of memory" in server.to("analyst@example.com")[0].body()
    assert len(server.to("lead@example.com")) == 1
