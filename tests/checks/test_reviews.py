import numpy as np
import pandas as pd
import pytest

import reporter
from tests import tables
from tests.findings import finding, run


def test_a_class_of_one_row_is_named_and_gets_no_interval():
    frame = tables.multiclass()
    frame.loc[0, "outcome"] = "rare"
    result = run(frame, models="logistic")
    assert "“rare” (1 row)" in finding(result, "rare_class").text
    assert (result.verdict.status, result.verdict.low) == ("signal", None)
    assert result.models["logistic"].metrics["accuracy"].low is not None


def test_rare_positives_are_spoken_of_by_ranking_unless_a_cut_is_chosen():
    frame = tables.binary(800, cut=2)
    result = run(frame, models="logistic")
    assert finding(result, "imbalance")
    assert "top-scored tenth" in result.verdict.text
    assert "found about" in run(frame, models="logistic", threshold=0.2).verdict.text


def test_a_holdout_of_a_small_table_gets_a_warning():
    result = run(tables.binary(), holdout=0.3)
    assert (result.validation.scheme, len(result.predictions)) == ("holdout", 60)
    assert "--holdout" in finding(result, "small_sample").text


def test_a_heavy_tail_still_shows_signal_and_rmse_is_called_unreliable():
    result = reporter.run(tables.lognormal(), models=["linear", "boosting"])
    assert (result.verdict.status, result.verdict.metric_reliable) == ("signal", False)
    assert finding(result, "heavy_tail").title == "RMSE is unreliable here."
    assert run(tables.shuffled(tables.lognormal())).verdict.status == "no_signal"
    assert finding(run(tables.regression()), "heavy_tail") is None


@pytest.mark.parametrize(("power", "flagged"), [(1, False), (3, True)])
def test_calibration(power, flagged):
    rng = np.random.default_rng(0)
    chance = rng.random(1000)
    frame = pd.DataFrame({"y": rng.random(1000) < chance, "p": chance**power})
    assert bool(finding(reporter.evaluate(frame, "y", "p"), "poor_calibration")) == flagged


def test_a_weak_segment_is_found_and_none_is_invented():
    frame = tables.regression(900)
    assert run(frame).drivers.weak_segments == []
    north = frame["region"] == "North"
    frame.loc[north, "outcome"] += np.random.default_rng(1).normal(0, 12, north.sum()).round(2)
    result = run(frame)
    assert "as high where “region” is “North”" in finding(result, "weak_segment").title
    assert result.drivers.weak_segments[0].rows == north.sum()
