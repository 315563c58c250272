"""A job sends, compares and grades only its own runs."""

import json
from pathlib import Path

import pytest

import reporter
from tests import tables


@pytest.fixture
def job(cli, server, write_job):
    tables.binary().to_csv("churn.csv", index=False)
    path = write_job(server, data={"target": "outcome"})
    assert cli("run", path, "--no-pdf", "--no-email").exit_code == 0
    return path


def runs_of(cli, job):
    return len(json.loads(cli("history", job, "--json").stdout))


def test_another_tables_run_of_the_same_name_is_not_sent_or_compared(cli, server, job):
    Path("hr").mkdir()
    tables.regression().rename(columns={"outcome": "salary"}).to_csv("hr/churn.csv", index=False)
    cli("run", "hr/churn.csv", "--target", "salary", "--models", "linear", "--no-pdf")
    assert cli("send", job).exit_code == 0
    (mail,) = server.inbox
    assert "outcome" in mail.body() and "salary" not in mail.body()
    cli("run", job, "--no-pdf", "--no-email")
    assert reporter.load("output/churn/latest").change.data_unchanged


def test_two_jobs_of_one_name_do_not_mix(cli, server, job):
    other = Path("other.toml")
    other.write_text(job.read_text())
    assert (cli("send", other).exit_code, server.inbox) == (2, [])
    cli("run", other, "--no-pdf", "--no-email")
    assert reporter.load("output/churn/latest").change.status == "first_run"
    assert (runs_of(cli, job), runs_of(cli, other)) == (1, 1)


def test_a_job_that_is_renamed_goes_on_with_its_history(cli, job):
    renamed = job.rename("weekly.toml")
    cli("run", renamed, "--no-pdf", "--no-email")
    assert reporter.load("output/churn/latest").change.status == "steady"


def test_a_run_of_an_earlier_release_is_still_its_jobs(cli, server, job):
    path = Path("output/churn/latest/result.json")
    stored = json.loads(path.read_text())
    path.write_text(json.dumps({k: v for k, v in stored.items() if k not in ("job", "revision")}))
    assert (cli("send", job).exit_code, len(server.inbox), runs_of(cli, job)) == (0, 1, 1)


def test_the_runs_of_a_job_that_is_gone_do_not_pass_to_another(cli, server, job):
    Path("sales").mkdir()
    tables.binary(seed=5).to_csv("sales/churn.csv", index=False)
    other = Path("sales") / job.name
    other.write_text('output = "../output"\n' + job.read_text())
    assert cli("run", other, "--no-pdf", "--no-email").exit_code == 0
    other.unlink()
    assert runs_of(cli, job) == 1
    cli("send", job)
    theirs = Path("output/churn/latest").resolve()
    assert len(server.inbox) == 1
    assert reporter.load(theirs).verdict.text not in " ".join(server.inbox[0].body().split())
