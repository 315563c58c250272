import shlex
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reporter.config.command import command_line
from reporter.config.options import settings_from_options
from reporter.errors import InputError
from tests import tables

JOB = '[data]\nsource = "exports/churn.csv"\ntarget = "Churn"\n[evaluation]\nfolds = 3\n'
EMAIL = '[email]\nto = "a@example.com"\nfrom = "b@example.com"\nhost = "localhost"\n'


@pytest.fixture
def load(tmp_path):
    def settings(text, **options):
        job = tmp_path / "weekly.toml"
        job.write_bytes(text if isinstance(text, bytes) else text.encode())
        return settings_from_options(options, job)

    return settings


def test_options_are_taken_as_people_give_them():
    options = {"source": Path("a.csv"), "models": "Tree, my.Module:make,", "ignore": "notes"}
    options |= {"target": 3, "positive": np.int64(1), "missing": [-9], "keep": [], "seed": None}
    settings = settings_from_options(options)
    assert settings.evaluation.models == ("tree", "my.Module:make")
    data = settings.data
    assert (data.source, data.target, data.positive) == ("a.csv", "3", "1")
    assert (data.ignore, data.missing, data.keep) == (("notes",), ("-9",), ())


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("data/sonar.all-data", "sonar"),
        ("Sales 2025.03.CSV.GZ", "Sales 2025.03"),
        ("exports/churn-*.csv", "churn"),
        ("顧客.xlsx", "顧客"),
        ("https://ada:pw@example.com/a/my%20table.csv?token=abc", "my table"),
        ("https://example.com/..%2F..", "example"),
        ("https://example.com/s/k3Jx9QzTw7Lp2", "example"),
        ("https://example.com/s/k3Jx9QzTw7Lp2.csv", "example"),
        ("https://example.com/s/k3Jx9QzTw7Lp2/churn-2025.csv", "churn-2025"),
        ("postgresql://ada:p/w@db/sales", "sales"),
        ("-", "stdin"),
        (None, "table"),
    ],
)
def test_the_default_name(source, name):
    assert settings_from_options({"source": source}).name == name


@given(st.text())
def test_any_source_gives_the_name_of_one_folder(source):
    name = settings_from_options({"source": source}).name
    assert Path("/output", name).resolve().parent == Path("/output")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "../up"}, "--name must be"),
        ({"name": ".."}, "--name must be"),
        ({"name": "a\nb"}, "--name must be"),
        ({"folds": 1}, "--folds must be at least 2, not “1”"),
        ({"holdout": 30}, "--holdout must be below 1.*0.3 for 30%"),
        ({"cost_ratio": float("inf")}, "--cost-ratio must be a finite number"),
        ({"task": "cluster"}, "--task must be 'classification' or 'regression'"),
        ({"folds": 5, "holdout": 0.3}, "--folds and --holdout cannot"),
        ({"threshold": 0, "cost_ratio": 2}, "--threshold and --cost-ratio cannot"),
        ({"tagret": "a"}, "Did you mean “target”"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        settings_from_options(options)


def test_job_paths_start_at_its_folder_and_options_at_the_working_folder(load, tmp_path):
    text = '[data]\nsource = "a.csv"\npredict = "b.csv"\n[report]\nlogo = "c"\ntemplates = "d"'
    settings = load(text)
    paths = [settings.data.source, settings.data.predict, settings.output]
    paths += [settings.report.logo, settings.report.templates]
    assert list(map(Path, paths)) == [tmp_path / n for n in ("a.csv", "b.csv", "output", "c", "d")]
    assert (settings.name, settings.folder) == ("weekly", tmp_path)
    settings = load(text, output="here", predict="new.csv")
    assert (settings.output, settings.data.predict) == (Path("here"), "new.csv")


def test_an_option_replaces_its_rival_in_the_job(load):
    evaluation = load(JOB + "threshold = 0.4", holdout=0.3).evaluation
    assert (evaluation.folds, evaluation.holdout, evaluation.threshold) == (None, 0.3, 0.4)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + JOB,
        JOB.replace("\n", "\r\n"),
        JOB.replace("[data]", "[Data]").replace("target", "TARGET"),
        JOB.replace('"exports/churn.csv"', r"'exports\churn.csv'"),
        JOB.replace("3", '"3"'),
        'output = ""\n' + JOB + '[report]\nlogo = ""',
    ],
)
def test_a_job_as_people_save_it_equals_the_clean_one(load, text):
    assert load(text) == load(JOB)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (JOB + "flods = 2", r"“flods” under \[evaluation\].*Did you mean “folds”"),
        (JOB + 'positive = "y"', r"“positive” belongs under \[data\]"),
        ('target = "y"\n' + JOB, r"“target” belongs under \[data\]"),
        (JOB + 'name = "y"', "“name” belongs at the top"),
        (JOB + "[emial]", "Did you mean “email”"),
        ("demo = true\n" + JOB, "Unknown key “demo”"),
        ('data = "a.csv"', "is a section"),
        (JOB + "seed = 1.5", r"seed under \[evaluation\] in .*weekly.toml must be a whole number"),
        (JOB + "holdout = 0.3", "folds and holdout under"),
        (JOB + "folds = 4", "once"),
        (JOB + "metric = “f1”", "line 6.*curly"),
        (JOB.replace("exports/churn", r"C:\Users\churn"), "backslash"),
        (JOB.replace("exports/churn", r"exports\new"), "backslash"),
        (JOB.replace("target", "query"), "needs a database URL"),
        (JOB.encode("utf-16"), "UTF-8"),
        ("", "names no data"),
        (JOB + EMAIL.replace("host", "hots"), "(?s)Did you mean “host”.*is missing"),
        (JOB + EMAIL.replace("a@example.com", "ada"), r"to under \[email\].*not an email address"),
    ],
)
def test_a_bad_job_says_where_and_what_to_do(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


@pytest.mark.parametrize("line", ['password = "hunter2"', "password = hunter2"])
def test_a_password_typed_into_a_job_is_not_repeated(load, line):
    with pytest.raises(InputError) as refusal:
        load(JOB + EMAIL + line)
    assert "hunter2" not in str(refusal.value)


def test_the_command_line_quotes_and_hides():
    options = {"source": "https://ada:pw@example.com/t.csv?key=abc", "target": "it's $x"}
    options |= {"header": False, "ignore": ["a", "b"], "models": "tree,mlp", "cost_ratio": 4}
    assert shlex.split(command_line(settings_from_options(options))) == [
        *("reporter", "run", "https://example.com/***", "--no-header"),
        *("--target", "it's $x", "--ignore", "a", "--ignore", "b"),
        *("--models", "tree,mlp", "--cost-ratio", "4.0"),
    ]


def test_a_jobs_command_line_sends_no_mail(load):
    expected = "reporter run weekly.toml --no-email --target Churn --folds 3 --seed 7"
    assert command_line(load(JOB + EMAIL, seed=7)) == expected


@pytest.mark.parametrize("option", ["--value", "--action-cost", "--cost-ratio", "--capacity"])
def test_a_number_that_would_overflow_is_refused(cli, option):
    done = cli("run", "table.csv", option, 10**308)
    assert done.exit_code == 2 and option in done.stderr and "at most" in done.stderr


def test_prices_whose_product_is_too_small_for_a_float():
    prices = {"value": 1e-320, "action_cost": 1, "success_rate": 1e-9}
    assert settings_from_options({"source": "table.csv", **prices}).threshold == 1


def test_a_column_of_values_that_would_overflow_is_refused(cli):
    tables.binary().assign(spend=1e308).to_csv("table.csv", index=False)
    done = cli("run", "table.csv", "--target", "outcome", "--value", "spend", "--no-pdf")
    assert done.exit_code == 2 and "“spend” is too large" in done.stderr
