import os
import re
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reporter.delivery.crontab import CronLine, environment_after, parse_line
from reporter.delivery.journal import Journal
from reporter.delivery.schedule import last_outcome, scheduled_jobs

MONDAYS = "0 7 * * 1"
OTHERS = b"# caf\xe9 \r\nMAILTO=me\n\n  5 4 * * sun\techo a\rb \\r \n#0 7 * * 1 reporter run old\n"


@pytest.fixture(autouse=True)
def table(crontab):
    return crontab


def run_as_cron(line, home):
    """As in crontab(5): the command ends at the first % that has no backslash before it."""
    command = re.split(r"(?<!\\)%", line.split(None, 5)[5])[0].replace("\\%", "%")
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(home)}
    return subprocess.run(command, shell=True, cwd=home, env=environment, capture_output=True)


def test_other_lines_are_kept_byte_for_byte(cli, table, write_job):
    job = write_job()
    table.write_bytes(OTHERS)
    assert cli("schedule", "add", job, MONDAYS).exit_code == 0
    table.write_bytes(table.read_bytes() + OTHERS)
    assert cli("schedule", "add", job, "@daily").exit_code == 0

    ours = table.read_bytes().removeprefix(OTHERS).removesuffix(OTHERS)
    assert ours.startswith(b"@daily ") and ours.count(b"\n") == 1
    assert cli("schedule", "remove", "churn").exit_code == 0
    assert table.read_bytes() == OTHERS * 2


def test_last_line_without_a_newline(cli, table, write_job):
    table.write_bytes(b"@daily backup")
    cli("schedule", "add", write_job(), MONDAYS)
    assert table.read_bytes().startswith(b"@daily backup\n0 7 ")


def test_an_unreadable_crontab_is_not_taken_for_an_empty_one(cli, table, write_job):
    table.write_bytes(OTHERS)
    table.with_suffix(".broken").touch()
    done = cli("schedule", "add", write_job(), MONDAYS)
    assert done.exit_code == 1 and "Permission denied" in done.stderr
    assert table.read_bytes() == OTHERS


def test_two_jobs_cannot_share_a_name(cli, table, write_job, tmp_path):
    first = write_job()
    cli("schedule", "add", first, MONDAYS)
    before = table.read_bytes()
    done = cli("schedule", "add", write_job(folder=tmp_path / "other"), MONDAYS)
    assert done.exit_code == 2 and str(first) in done.stderr
    assert table.read_bytes() == before

    done = cli("schedule", "remove", "chrun")
    assert done.exit_code == 2 and "“churn”" in done.stderr


def test_a_renamed_job_keeps_one_line(cli, write_job):
    for name in ("old", "new"):
        cli("schedule", "add", write_job(name=name), MONDAYS)
    assert [job.name for job in scheduled_jobs()] == ["new"]


@pytest.mark.parametrize(
    "schedule",
    ["0 7 * *", "0 0 7 * * 1", "0 7 L * *", "61 7 * * 1", "0 7 31 2 *", "5/10 * * * *", "@reboot"],
)
def test_schedules_that_cron_would_not_run(cli, table, write_job, schedule):
    done = cli("schedule", "add", write_job(), schedule)
    assert done.exit_code == 2 and MONDAYS in done.stderr
    assert not table.exists()


@pytest.mark.parametrize("schedule", ["*/15 8-18 * * mon-fri", "0 7 1,15 JAN *", "@weekly"])
def test_print_gives_only_the_line(cli, table, write_job, schedule):
    (line,) = cli("schedule", "add", write_job(), schedule, "--print").stdout.splitlines()
    assert line.startswith(f"{schedule} ")
    assert not table.exists()


def test_jobs_that_cron_could_not_run(cli, table, write_job, tmp_path):
    for cause, arguments in {
        "998": {"folder": tmp_path / ("x" * 200) / ("y" * 200)},
        "line break": {"folder": tmp_path / "a\nb"},
        "standard input": {"data": {"source": "-"}},
        "logo": {"report": {"logo": "absent.png"}},
    }.items():
        done = cli("schedule", "add", write_job(**arguments), MONDAYS)
        assert done.exit_code == 2 and cause in done.stderr
    assert not table.exists()


@pytest.mark.parametrize(
    "settings",
    [
        {"security": "tls", "user": "me", "password_env": "JOB_SECRET"},
        {"data": {"source": "https://127.0.0.1/churn.csv", "token_env": "JOB_SECRET"}},
    ],
    ids=["mail", "data"],
)
def test_secrets_must_be_there_for_cron(cli, table, server, write_job, monkeypatch, settings):
    monkeypatch.setenv("JOB_SECRET", "only-in-my-shell")
    job = write_job(server, **settings)
    done = cli("schedule", "add", job, MONDAYS)
    assert done.exit_code == 2 and "JOB_SECRET" in done.stderr
    assert not table.exists()

    table.write_text('JOB_SECRET = "in the crontab"\n')
    assert cli("schedule", "add", job, MONDAYS).exit_code == 0
    assert "only-in-my-shell" not in table.read_text()


def test_cron_also_gives_the_systems_variables(cli, table, server, write_job):
    table.with_name("environment").write_text(
        '# NOT=this\nPATH="/opt/bin"\nexport JOB_SECRET="a b"\n PLAIN=$HOME/`id`#remark\n'
        "LONG='one\\\ntwo'\nBOTH=system\nnot a = variable\n"
    )
    given = environment_after([b"BOTH=crontab\n"])
    assert given.keys() - {"HOME", "LOGNAME", "SHELL"} == {
        "PATH",
        "JOB_SECRET",
        "PLAIN",
        "LONG",
        "BOTH",
    }
    assert (given["PATH"], given["BOTH"]) == ("/usr/bin:/bin", "crontab")
    assert (given["JOB_SECRET"], given["PLAIN"], given["LONG"]) == ("a b", "$HOME/`id`", "onetwo")
    job = write_job(server, data={"token_env": "JOB_SECRET"})
    assert cli("schedule", "add", job, MONDAYS).exit_code == 0


def test_a_python_that_cannot_start_under_cron_is_refused(cli, table, write_job):
    table.write_text("PYTHONHOME=/nowhere\n")
    done = cli("schedule", "add", write_job(), MONDAYS)
    assert done.exit_code == 1 and "would not start" in done.stderr


def test_the_line_runs_the_job_from_an_awkward_path(cli, table, server, write_job, tmp_path):
    job = write_job(server, folder=tmp_path / 'Zoë\'s "100%" $HOME \\% #1', name="50% off")
    folder = job.parent / "output/50% off"
    (tmp_path / "typer.py").write_text("raise SystemExit('the home folder was searched')")
    cli("schedule", "add", job, MONDAYS)
    job.write_text(job.read_text().replace("source =", "sorce ="))

    assert run_as_cron(table.read_text(), tmp_path).returncode == 2
    assert "sorce" in server.to("analyst@example.com")[0].body()
    assert "Error: " in (folder / "job.log").read_text()
    assert re.search(r"50% off .* Mon \S+ 07:00 .* failed: ", cli("schedule", "list").stdout)


def test_a_start_up_crash_reaches_the_log(tmp_path):
    line = CronLine("churn", MONDAYS, tmp_path / "churn.toml", tmp_path / "out", tmp_path / "gone")
    assert run_as_cron(line.text(), tmp_path).returncode == 127
    assert "gone" in (tmp_path / "out/job.log").read_text()


AWKWARD = st.text("ab é%\\'\"$`#&;*\t", min_size=1, max_size=12)


@given(AWKWARD, AWKWARD, AWKWARD, AWKWARD)
def test_any_line_is_recognised_again(name, job, folder, python):
    line = CronLine(name, MONDAYS, Path("/", job), Path("/", folder), Path("/", python))
    assert parse_line(f"{line.text()}\n".encode()) == line
    assert parse_line(f"# {line.text()}\n".encode()) is None


def test_last_outcomes(cli, write_job, runs):
    job = write_job()
    cli("schedule", "add", job, "0 7 1 1 *")
    (line,) = scheduled_jobs()
    journal, now = Journal(line.folder), datetime.now()
    assert last_outcome(line, now) == "not run yet"
    assert "did not start" in last_outcome(line, now + timedelta(days=367))

    cli("run", job)
    assert "done: signal" in last_outcome(line, now)
    with journal.locked():
        journal.write("started", str(job))
        assert last_outcome(line, now).startswith("running")
    assert "killed" in last_outcome(line, now)


def test_a_failure_gives_cron_something_to_mail(tmp_path):
    for program, output in (("/bin/false", True), ("/bin/true", False)):
        line = CronLine("churn", MONDAYS, tmp_path / "churn.toml", tmp_path / "out", Path(program))
        assert bool(run_as_cron(line.text(), tmp_path).stdout) == output


@pytest.mark.parametrize(
    ("variable", "source"),
    [
        ("https_proxy", "https://data.example/churn.csv"),
        ("PGPASSWORD", "postgresql://me@db.example/sales"),
        ("PGSSLMODE", "postgresql://me@db.example/sales"),
    ],
)
def test_what_only_the_shell_sets_is_named(cli, table, write_job, monkeypatch, variable, source):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv(variable, "only-here")
    assert cli("schedule", "add", write_job(), MONDAYS).exit_code == 0
    table.unlink()
    done = cli("schedule", "add", write_job(data={"source": source}), MONDAYS)
    assert (done.exit_code, table.exists()) == (2, False)
    assert variable in done.stderr and "only-here" not in done.stderr
    table.write_text(f"{variable}=there\n")
    assert cli("schedule", "add", "churn.toml", MONDAYS).exit_code == 0


def test_busyboxs_empty_crontab_and_a_time_zone(cli, table, write_job):
    program = table.with_name("crontab")
    words = "crontab: can't open 'me': No such file or directory"
    program.write_text(program.read_text().replace("no crontab for someone", words))
    assert cli("schedule", "add", write_job(), MONDAYS).exit_code == 0
    table.write_text("CRON_TZ=Asia/Tokyo\n")
    assert "CRON_TZ" in cli("schedule", "add", write_job(), MONDAYS).stderr


def test_a_tab_in_the_path_is_printed_as_it_is(cli, write_job, tmp_path):
    job = write_job(folder=tmp_path / "a\tb")
    assert parse_line(cli("schedule", "add", job, MONDAYS, "--print").stdout_bytes).job == job
