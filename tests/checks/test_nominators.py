"""Columns that were made from the outcome, each beside the nearest column that was not."""

import re

import numpy as np
import pandas as pd
import pytest

import reporter
from reporter.report.summary import question
from tests import tables
from tests.findings import finding, run


def doubted(result):
    serious = [each for each in result.findings if each.severity != "info"]
    return {name for each in serious for name in each.columns} - {result.data.target}


def measured(rows=600):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"])
    return frame.assign(outcome=50 + 4 * frame["a"] + 8 * rng.normal(size=rows)), rng


@pytest.mark.parametrize(
    ("rows", "slips", "flags"),
    [(900, 0, {"worn", "hot"}), (900, 0.03, set()), (250, 0, set())],
    ids=["kinds of failure", "mere risks", "few rows"],
)
def test_flags_that_spell_out_the_outcome(rows, slips, flags):
    frame, rng = measured(rows)
    failed, way = frame.pop("outcome") > 56, rng.integers(3, size=rows)
    for number, name in enumerate(["worn", "hot"]):
        frame[name] = (failed & (way == number)) | (rng.random(rows) < slips)
    assert doubted(run(frame.assign(failed=failed), "failed")) == flags


@pytest.mark.parametrize("edges", [[40], [42, 50, 58]])
def test_bands_of_the_target_are_suspect_despite_a_stray(edges):
    frame, _ = measured()
    frame["band"] = [f"band {n}" for n in np.digitize(frame["outcome"], edges)]
    frame.loc[frame["outcome"].idxmax(), "band"] = "band 0"
    result = run(frame, "outcome")
    assert (result.verdict.status, doubted(result)) == ("suspect", {"band"})


@pytest.mark.parametrize("share", [0.1, 0.5])
def test_a_cause_that_parts_the_target_in_two_is_no_band(share):
    frame, rng = measured()
    frame["smoker"] = rng.random(600) < share
    frame["outcome"] += 45 * frame["smoker"]
    assert doubted(run(frame, "outcome")) == set()


def test_a_floor_and_a_ceiling_are_suspect_together_unless_they_came_earlier():
    frame, rng = measured()
    low = frame["outcome"] - rng.exponential(6, 600)
    high = frame["outcome"] + rng.exponential(3.5, 600)
    result = run(frame.assign(low=low, high=high), "outcome")
    assert (result.verdict.status, doubted(result)) == ("suspect", {"low", "high"})
    assert doubted(run(frame.assign(last_high=high), "outcome")) == set()


@pytest.mark.parametrize("join", [np.subtract, np.multiply])
@pytest.mark.parametrize(("noise", "columns"), [(0.05, {"p", "q"}), (0.3, set())])
def test_two_columns_that_all_but_give_the_target(join, noise, columns):
    frame, rng = measured()
    frame["p"], frame["q"] = rng.lognormal(3, 0.3, (2, 600))
    exact = join(frame["p"], frame["q"])
    frame["outcome"] = exact + noise * exact.std() * rng.normal(size=600)
    assert doubted(run(frame, "outcome")) == columns


@pytest.mark.parametrize(("scale", "severity"), [(1, "warning"), (100, "info")])
def test_the_best_single_column_is_named_even_when_another_stands_in_for_it(scale, severity):
    frame, rng = measured()
    frame["start"] = scale * (frame["outcome"] + 3.5 * rng.normal(size=600))
    frame["twin"] = 7 * (frame["start"] / scale + 2 * rng.normal(size=600))
    result = run(frame, "outcome")
    found = finding(result, "dominant_column")
    assert (found.severity, found.columns[:2]) == (severity, ["start", "twin"])
    assert found.alternative.score.value > 2 * result.verdict.value
    assert "Without “start”, “twin”" in question(result).text


@pytest.mark.parametrize(("name", "is_time"), [("wave", True), ("age", False), ("shop", False)])
def test_a_counter_of_periods_is_time(name, is_time):
    frame, rng = measured()
    frame[name] = np.sort(rng.integers(12, size=600))
    frame["outcome"] -= 6 * frame[name]
    found = finding(run(frame, "outcome", models="boosting"), "time_order")
    assert bool(found and found.severity != "info") == is_time


@pytest.mark.parametrize(("trait", "status"), [(False, "signal"), (True, "suspect")])
def test_scattered_labels_are_subjects_only_with_a_trait(trait, status):
    frame, rng = measured()
    label = rng.integers(25, size=600)
    frame["pastime"] = ["pastime" + chr(97 + n) for n in label]
    frame["outcome"] += 12 * rng.normal(size=25)[label]
    frame["size"] = (label if trait else rng.permutation(label)) % 4
    assert run(frame, "outcome").verdict.status == status


def test_a_new_subject_is_scored_without_its_number_as_under_group():
    frame, _ = measured()
    frame["advert_id"] = np.arange(600) // 4
    frame["outcome"] += 0.3 * frame["advert_id"]
    second = finding(run(frame, "outcome"), "grouped_rows").alternative.score.value
    assert second == pytest.approx(run(frame, "outcome", group="advert_id").verdict.value, rel=0.03)


def test_a_ratio_of_the_target_goes_and_its_plain_part_stays():
    frame, rng = measured()
    frame["outcome"] = (frame["outcome"] * 3000).round()
    frame["area"] = rng.integers(500, 3000, 600)
    frame["per_area"] = (frame["outcome"] / frame["area"]).round(2)
    assert run(frame, "outcome").data.excluded == {"per_area": "target_leak"}


@pytest.mark.parametrize("slip", [0, 1])
def test_a_formula_says_how_closely_it_holds(slip):
    frame, rng = measured()
    frame["p"], frame["q"] = rng.integers(1000, size=(2, 600))
    frame["outcome"] = frame["p"] + frame["q"] + slip * (np.arange(600) == 7)
    text = finding(run(frame, "outcome"), "target_leak").text
    assert f"“p” + “q” in every row that has them{', to within 1' * slip}." in text


@pytest.mark.parametrize(
    ("name", "days", "offered"),
    [("state_date", 20, False), ("closed", 200, False), ("opened", 0, True)],
)
def test_an_ignored_leak_is_not_offered_as_time(name, days, offered):
    frame = tables.binary(500)
    early = (frame["outcome"] == "yes") * days
    frame[name] = pd.Timestamp("2025-06-01") + pd.to_timedelta(np.arange(500) % 90 - early, "D")
    result = run(frame.assign(state=frame["outcome"]), "outcome", ignore=[name, "state"])
    assert bool(finding(result, "time_order")) == offered


def test_a_second_score_that_is_no_lower_is_no_doubt():
    frame, rng = measured()
    frame["died"] = frame.pop("outcome") > 50
    result = run(frame[["a", "died"]].assign(time=rng.uniform(0, 900, 600)), "died")
    assert (result.verdict.status, finding(result, "suspected_leak").severity) == ("signal", "info")


def test_a_check_with_a_finding_is_not_listed_as_passed(tmp_path):
    result = run(tables.binary().assign(row=range(200)), "outcome")
    html = reporter.render(result, tmp_path / "report.html").read_text()
    (passed,) = re.findall(r"checks passed: ([^.]*)", html)
    assert finding(result, "identifier")
    assert "identifier" not in passed
    assert "constant column" in passed


def test_a_doubled_shortfall_for_new_subjects_is_a_warning_however_high_the_score():
    frame, rng = measured()
    pig = np.arange(600) // 10
    frame["pig"] = [f"P{n}" for n in pig]
    frame["outcome"] = 12 * frame["a"] + 1.9 * rng.normal(size=60)[pig] + rng.normal(size=600)
    assert finding(run(frame, "outcome"), "grouped_rows").severity == "warning"


def test_a_column_much_like_the_target_is_a_warning_though_the_rest_do_fairly_well():
    frame, rng = measured()
    frame["outcome"] = 50 + 9 * frame["a"] + 5 * rng.normal(size=600)
    frame["reading"] = frame["outcome"] + 3 * rng.normal(size=600)
    assert doubted(run(frame, "outcome")) == {"reading"}


def test_a_survey_that_only_leavers_answer():
    frame, rng = measured()
    frame["outcome"] = np.where(frame["outcome"] > 55, "yes", "no")
    answered = frame["outcome"].eq("yes") & (rng.random(600) < 0.8)
    frame["survey"] = pd.Series(rng.choice(["price", "moved", "service"], 600)).where(answered)
    assert doubted(run(frame, "outcome")) == {"survey"}
