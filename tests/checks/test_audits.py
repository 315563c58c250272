import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.tree import DecisionTreeClassifier

import reporter
from tests import tables
from tests.findings import finding, run


def nearly_the_outcome(frame, seed):
    wrong = np.random.default_rng(seed).permutation(len(frame)) < 0.018 * len(frame)
    return (frame["outcome"] == "yes") ^ wrong


def test_a_column_filled_in_after_the_outcome_is_suspect():
    frame = tables.binary(600).drop(columns="height")
    frame["refund"] = frame["noise"].abs().round(1).where(nearly_the_outcome(frame, 0))
    result = run(frame, "outcome")
    leak = finding(result, "suspected_leak")
    assert (result.verdict.status, leak.columns) == ("suspect", ["refund"])
    assert leak.alternative.score.value < 0.9 < 0.97 < result.verdict.value
    assert "--ignore refund" in result.verdict.text
    assert run(frame, "outcome", keep="refund").verdict.status == "signal"


def test_two_leaks_do_not_hide_each_other():
    frame = tables.binary(600).drop(columns="height").assign(other=np.arange(600) % 7)
    frame = frame.assign(first=nearly_the_outcome(frame, 0), second=nearly_the_outcome(frame, 1))
    assert set(finding(run(frame, "outcome"), "suspected_leak").columns) == {"first", "second"}


@pytest.mark.parametrize("load", [load_iris, load_breast_cancer])
def test_strong_columns_of_an_easy_table_raise_no_alarm(load):
    result = reporter.run(load(as_frame=True).frame, task="classification")
    assert result.verdict.status == "signal"
    assert [found.code for found in result.findings if found.severity == "critical"] == []


def test_a_dominant_column_gets_both_scores_and_leaves_the_verdict():
    result = run(tables.binary(500).drop(columns="height"))
    dominant = finding(result, "dominant_column")
    assert (result.verdict.status, dominant.columns) == ("signal", ["width"])
    assert dominant.alternative.score.value < 0.6


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({}, "suspect"),
        ({"ignore": "patient"}, "suspect"),
        ({"group": "patient"}, "no_signal"),
        ({"keep": "patient"}, "signal"),
    ],
)
def test_a_score_that_rests_on_knowing_the_patient(options, status):
    result = run(tables.patients(), models="boosting", **options)
    assert result.verdict.status == status
    assert bool(finding(result, "grouped_rows")) == (status == "suspect")
    assert "P0" not in result.model_dump_json(exclude={"data": {"row_sample"}})


def test_patients_are_found_when_numbered_shuffled_and_oddly_named():
    frame = tables.patients().sample(frac=1, random_state=0)[:1100]
    number = frame.pop("patient").str[1:].astype(int)
    frame = frame.assign(subj=number, age=20 + number * 7 % 23)
    assert finding(run(frame, "outcome", models="boosting"), "grouped_rows").columns == ["subj"]


@pytest.mark.parametrize("seed", range(6))
def test_patients_are_found_when_each_has_one_outcome_and_a_linear_model_wins(seed):
    frame = tables.patients(seed)
    frame["outcome"] = frame.groupby("patient")["outcome"].transform("first")
    assert finding(run(frame), "grouped_rows").columns == ["patient"]


def test_a_repeating_column_that_does_not_carry_the_score_raises_no_alarm():
    frame = tables.binary(600).assign(store=[f"S{number % 30}" for number in range(600)])
    assert run(frame, "outcome").verdict.status == "signal"


def test_a_score_that_rests_on_seeing_the_future():
    walks = tables.random_walks(seed=1)
    result = run(walks, models="boosting")
    forward = finding(result, "time_order").alternative.score.value
    assert result.verdict.status == "suspect"
    assert forward > 2 * result.verdict.value
    forecast = run(walks, models="boosting", time="day")
    assert (forecast.verdict.status, forecast.validation.scheme) == ("no_signal", "time")
    assert forecast.verdict.value == pytest.approx(forward)


def test_dates_that_do_not_matter_get_a_forward_score_and_no_alarm():
    frame = tables.regression(400).assign(day=pd.date_range("2024-01-01", periods=400))
    result = run(frame, "outcome")
    assert result.verdict.status == "signal"
    assert finding(result, "time_order").alternative.score.value < 9
    assert {check.code: check.status for check in result.checks}["time_order"] == "passed"
    assert run(frame, "outcome", time="day").verdict.status == "signal"


def test_a_winner_that_memorises():
    result = run(tables.binary(), models=[DecisionTreeClassifier()])
    assert "1.00 on rows it learned from" in finding(result, "overfitting").text


def test_training_that_stops_at_its_limit(monkeypatch):
    assert finding(run(tables.binary(), models="logistic"), "not_converged") is None
    monkeypatch.setattr("reporter.modeling.models.linear.MOST_ITERATIONS", 1)
    assert "5 of 5 folds" in finding(run(tables.binary(), models="logistic"), "not_converged").text
