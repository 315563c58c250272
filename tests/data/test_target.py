"""The task and the positive class, where no option gives them."""

import json
import tomllib

import numpy as np
import pytest

import reporter
from tests import tables
from tests.findings import finding, run


def with_outcomes(values, rows=120):
    frame, strength = tables.features(rows, 0)
    place = np.digitize(strength, np.quantile(strength, np.linspace(0, 1, len(values) + 1)[1:-1]))
    return frame.assign(outcome=np.array(values)[place])


@pytest.mark.parametrize(
    ("values", "task", "told"),
    [
        ([1, 2, 3], "multiclass", True),
        ([0, 5, 10], "regression", True),
        ([1, 2, 3, 4, 5], "regression", True),
        (range(11), "regression", False),
    ],
)
def test_a_few_whole_numbers(values, task, told):
    result = run(with_outcomes(values), models="tree")
    assert (result.task, bool(finding(result, "assumed_task"))) == (task, told)


def test_given_values_between_three_whole_numbers_stay_a_regression():
    frame = with_outcomes([1, 2, 3])
    frame = frame.assign(value=frame["outcome"] + frame["noise"] / 3, label=frame["outcome"])
    assert reporter.evaluate(frame, "outcome", "value").task == "regression"
    assert reporter.evaluate(frame, "outcome", "label").task == "multiclass"


@pytest.mark.parametrize(
    ("values", "positive"),
    [([1, 2, 2], "2"), (["Control", "case", "case"], "case"), (["benign", "ill", "ill"], "ill")],
)
def test_the_positive_class(values, positive):
    assert run(with_outcomes(values)).data.positive == positive


def test_codes_that_differ_only_in_case_stay_apart():
    labels = ["hid", "hId", "had", "hAd"]
    assert set(run(with_outcomes(labels), models="tree").data.classes) == set(labels)
    assert len(run(with_outcomes(["hid", "HID", "had", "Had"])).data.classes) == 2


@pytest.mark.parametrize(
    ("values", "option", "released"),
    [([1, 2, 3], "task", "regression"), ([1, 2], "positive", "1")],
)
def test_a_job_keeps_what_its_earlier_runs_assumed(cli, tmp_path, values, option, released):
    with_outcomes(values).to_csv("table.csv", index=False)
    command = ("run", "table.csv", "--models", "tree", "--no-pdf", "--json")

    def choice(done):
        result = json.loads(done.stdout)
        return result["task"] if option == "task" else result["data"]["positive"]

    assert choice(cli(*command, f"--{option}", released)) == released
    assert choice(cli(*command, "--name", "other")) != released
    # As a release with other defaults would have stored it.
    stored = tmp_path / "output/table/latest/result.json"
    result = json.loads(stored.read_text())
    stored.write_text(json.dumps(result | {"data": result["data"] | {"stated": []}}))
    assert [choice(cli(*command)) for _ in range(2)] == [released] * 2
    cli("init", "table.csv")
    assert tomllib.loads((tmp_path / "table.toml").read_text())["data"][option] == released
