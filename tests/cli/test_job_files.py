import json
import re
import tomllib
from pathlib import Path

import pytest

from reporter.config.job_template import job_text, without_secrets
from reporter.config.options import settings_from_options
from reporter.errors import InputError
from reporter.history.store import save_run
from tests import tables
from tests.history.results import result

AWKWARD = 'left "early"\\?'


@pytest.fixture
def export(tmp_path):
    tables.binary().rename(columns={"outcome": AWKWARD}).to_csv(tmp_path / "churn.csv", index=False)
    return "churn.csv"


def test_init_pins_columns_by_name_and_the_job_runs_as_written(cli, export):
    done = cli("init", export, "--ignore", "3", "--models", "logistic", "--folds", "3", "--no-pdf")
    assert done.exit_code == 0, done.stderr
    assert "reporter run churn.toml" in done.stderr
    data = tomllib.loads(Path("churn.toml").read_text())["data"]
    assert data == {
        "source": export,
        "target": AWKWARD,
        "task": "classification",
        "positive": "yes",
        "ignore": ["noise"],
    }
    for status in ("first_run", "steady"):
        assert json.loads(cli("run", "churn.toml", "--json").stdout)["change"]["status"] == status
    assert "steady, same data" in cli("history", "churn.toml").stdout


def test_every_commented_line_is_valid_once_uncommented(cli, export):
    cli("init", export)
    job = Path("churn.toml")
    job.write_text(re.sub(r"(?m)^# (?=\w+ = |\[)", "", job.read_text()))
    settings = settings_from_options({}, job)
    assert (settings.email.to, settings.data.max_age_days) == (("lead@example.com",), 8)


def test_init_never_overwrites(cli, export):
    Path("churn.toml").write_text("mine")
    done = cli("init", export)
    assert (done.exit_code, Path("churn.toml").read_text()) == (2, "mine")
    assert "--name" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["churn.csv", "--target", "regoin"], "Did you mean “region”"),
        (["churn.csv", "--positive", "maybe"], "maybe"),
        (["churn.csv", "--models", "forrest"], "Did you mean “forest”"),
        (["churn.csv", "--metric", "rmse"], "rmse"),
        (["churn.csv", "--truth", "region"], "--prediction"),
        (["churn.csv", "--target", "width", "--threshold", "0.3"], "--threshold"),
        (["absent.csv"], "no file"),
        (["-"], "standard input"),
    ],
)
def test_init_writes_no_job_that_cannot_run(cli, export, arguments, message):
    done = cli("init", *arguments)
    assert done.exit_code == 2
    assert message in done.stderr
    assert not list(Path().glob("*.toml"))


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("https://h/t.csv?format=csv", {"source": "https://h/t.csv?format=csv"}),
        (
            "https://h/t.csv?format=csv&api_key=abc",
            {"source": "https://h/t.csv?{token}", "token_env": "REPORTER_T_TOKEN"},
        ),
        (
            "postgresql://ada:abc@h/t",
            {"source": "postgresql://ada@h/t", "password_env": "REPORTER_T_PASSWORD"},
        ),
    ],
)
def test_secrets_in_a_url_move_to_variables(source, written):
    settings, variables = without_secrets(settings_from_options({"source": source}))
    assert tomllib.loads(job_text(settings))["data"] == written
    assert list(variables) == list(written.values())[1:]


@pytest.mark.parametrize("source", ["https://abc@h/t.csv", "postgresql://h/t?password=abc"])
def test_a_secret_that_cannot_be_moved_is_refused(source):
    with pytest.raises(InputError, match="seems to hold a secret"):
        without_secrets(settings_from_options({"source": source}))


def test_history_lists_runs_and_warns_of_damage_on_standard_error(cli):
    Path("churn.toml").write_text('[data]\nsource = "gone.csv"')
    assert json.loads(cli("history", "churn.toml", "--json").stdout) == []
    assert "no run" in cli("history", "churn.toml").stderr
    results = [result(0.8 + n / 20, week=n, job="../../churn.toml") for n in range(3)]
    runs = [save_run(Path("output/churn"), each, id) for each in results]
    (runs[1].folder / "result.json").write_text("{")
    done = cli("history", "churn.toml", "--json")
    assert [run["verdict"]["value"] for run in json.loads(done.stdout)] == [0.8, 0.9]
    assert runs[1].folder.name in done.stderr
    assert "AUC 0.90 (0.87 to 0.93)" in cli("history", "churn.toml").stdout
