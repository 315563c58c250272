import math

import pytest

from reporter.monitoring.change import describe_change
from tests.history.results import estimate, result


def series(values, **parts):
    return [result(value, week=week, **parts) for week, value in enumerate(values)]


def change_of(runs):
    return describe_change(runs[-1], runs[:-1])


def test_the_first_run_starts_the_trend():
    change = change_of([result()])
    assert change.status == "first_run"
    assert [point.score.value for point in change.trend] == [0.85]


@pytest.mark.parametrize(
    ("metric", "direction", "status"),
    [
        ("roc_auc", 1, "better"),
        ("roc_auc", -1, "worse"),
        ("rmse", 1, "worse"),
        ("rmse", -1, "better"),
    ],
)
def test_only_a_gap_beyond_noise_counts(metric, direction, status):
    noise = 1.96 * math.sqrt((0.06 / 3.92) ** 2 + (0.08 / 3.92) ** 2)
    before = result(0.7, 0.03, metric=metric)
    for share, expected in [(0.99, "steady"), (1.01, status)]:
        after = result(0.7 + direction * share * noise, 0.04, week=1, metric=metric)
        assert change_of([before, after]).status == expected


def test_steady_states_the_smallest_visible_change():
    change = change_of([result(0.85, 0.03), result(0.84, 0.04, week=1)])
    assert "0.84, against 0.85 on 3 March 2025" in change.text
    assert "smaller than 0.05" in change.text


def test_two_perfect_scores_are_steady():
    assert change_of(series([1.0, 1.0], margin=0)).status == "steady"


def test_a_slow_slide_is_caught_against_the_first_runs():
    runs = series([0.85 - 0.01 * week for week in range(10)])
    assert change_of(runs[-2:]).status == "steady"
    change = change_of(runs)
    assert change.status == "worse"
    assert "first four runs averaged 0.83" in change.text


def test_reruns_on_one_table_do_not_narrow_the_noise():
    reruns = series([0.85] * 4, sha="same")
    assert change_of([*reruns, result(0.812, week=4)]).status == "steady"
    assert change_of([*series([0.85] * 4), result(0.812, week=4)]).status == "worse"


def test_a_partial_recovery_is_better_and_says_it_is_partial():
    change = change_of(series([0.9, 0.9, 0.9, 0.9, 0.6, 0.8]))
    assert change.status == "better"
    assert "first four runs" in change.text


@pytest.mark.parametrize(
    ("score", "status"),
    [
        (estimate(0.5, 0.1), "worse"),
        (estimate(0.8, 0.1), "steady"),
        (estimate(0.5, None), "steady"),
    ],
)
def test_a_collapse_in_added_rows_is_worse(score, status):
    added = {"rows": 300, "score": score, "old_score": estimate(0.85)}
    change = change_of([result(), result(0.83, week=1, added_rows=added)])
    assert change.status == status
    assert ("300 new rows" in change.text) == (status == "worse")


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"data": {"target": "spend"}}, "target changed from “outcome” to “spend”"),
        ({"data": {"positive": "no"}}, "positive class"),
        ({"data": {"classes": ["a", "b", "c"]}}, "number of classes"),
        ({"task": "regression"}, "task"),
        ({"metric": "f1"}, "from AUC to F-score"),
        ({"validation": {"scheme": "holdout", "holdout": 0.3}}, "5 folds to a 30% holdout"),
        ({"validation": {"scheme": "group", "group": "store"}}, "grouped by “store”"),
        ({"validation": {"scheme": "time", "time": "day"}}, "in order of “day”"),
    ],
)
def test_a_different_question_is_not_comparable(parts, words):
    change = change_of([result(), result(0.5, week=1, **parts)])
    assert change.status == "not_comparable"
    assert words in change.text
    assert len(change.trend) == 1


@pytest.mark.parametrize(("metric", "status"), [("f1", "not_comparable"), ("roc_auc", "steady")])
def test_the_threshold_matters_only_to_metrics_that_use_it(metric, status):
    runs = [result(metric=metric, model={"threshold": cut}) for cut in (0.5, 0.3)]
    assert change_of(runs).status == status


def test_a_threshold_that_follows_one_cost_ratio_is_comparable():
    cost = {"ratio": 5, "model": 1, "flag_none": 2, "flag_all": 3}
    detail = {"cost": cost | {"by_threshold": {"x": [], "y": []}}}
    runs = [result(metric="f1", model={"threshold": t}, classification=detail) for t in (0.2, 0.3)]
    assert change_of(runs).status == "steady"


def test_a_one_off_experiment_does_not_hide_a_fall():
    change = change_of([result(), result(week=1, metric="f1"), result(0.6, week=2)])
    assert change.headline == "The model is worse than in the last comparable run."
    assert [point.score.value for point in change.trend] == [0.85, 0.6]


@pytest.mark.parametrize("margins", [(None, 0.03), (0.03, None)])
def test_without_an_interval_nothing_is_claimed(margins):
    change = change_of([result(0.9, margins[0]), result(0.5, margins[1], week=1)])
    assert change.status == "not_comparable"
    assert "no interval" in change.text


def test_an_unreliable_rmse_gives_way_to_mae():
    parts = {"verdict": {"metric_reliable": False}, "model": {"metrics": {"mae": estimate(3, 1)}}}
    change = change_of(series([10, 40], metric="rmse", **parts))
    assert change.status == "steady"
    assert "MAE" in change.text


def test_unchanged_data_is_dated_from_its_first_run():
    runs = [result(week=week, sha=sha) for week, sha in enumerate("abbb")]
    assert not change_of(runs[:2]).data_unchanged
    assert change_of(runs).data_unchanged
    assert "unchanged since 10 March 2025" in change_of(runs).text


def test_a_lost_column_is_offered_as_the_cause():
    change = change_of([result(), result(0.6, week=1, data={"features": []})])
    assert "no longer use “width”" in change.text


def test_an_export_that_was_cut_short_is_mentioned():
    change = describe_change(result(week=1, data={"rows_used": 400}), [result()])
    assert (change.status, change.rows_fell) == ("steady", True)
    assert "Rows fell from 1,000 to 400" in change.text
    assert not describe_change(result(week=1, data={"rows_used": 900}), [result()]).rows_fell
