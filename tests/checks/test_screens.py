import numpy as np
import pandas as pd
import pytest

import reporter
from tests import tables
from tests.findings import finding, run


@pytest.mark.parametrize(
    "values",
    [
        np.arange(200),
        np.random.default_rng(0).permutation(200) + 1000,
        np.sort(np.random.default_rng(0).choice(500, 200, replace=False)),
        [f"Person {number}" for number in range(200)],
    ],
    ids=["counter", "shuffled counter", "filtered counter", "text"],
)
def test_identifiers_are_left_out_and_their_values_never_shown(values):
    result = run(tables.binary().assign(who=values), "outcome")
    assert result.data.excluded == {"who": "identifier"}
    (summary,) = (column for column in result.data.columns if column.name == "who")
    assert (summary.min, summary.cdf, summary.levels) == (None, None, {})


def test_distinct_whole_numbers_are_an_identifier_only_if_named_like_one():
    values = np.random.default_rng(0).choice(10**7, 200, replace=False)
    result = run(tables.binary().assign(income=values, customerID=values[::-1]), "outcome")
    assert result.data.excluded == {"customerID": "identifier"}


@pytest.mark.parametrize(
    "leak",
    [
        lambda y: y.map({"yes": "closed", "no": "open"}),
        lambda y: (y == "no") * 7,
        lambda y: y.where(np.arange(len(y)) % 5 > 0),
        lambda y: y.where(y == "yes"),
        lambda y: y + np.where(np.arange(len(y)) % 2, " early", " late"),
    ],
    ids=["recoded", "numbered", "with blanks", "blank or not", "finer"],
)
def test_a_recoding_of_the_classes_is_left_out(leak):
    frame = tables.binary()
    result = run(frame.assign(status=leak(frame["outcome"])), "outcome")
    assert result.data.excluded == {"status": "target_leak"}
    assert result.verdict.status == "signal"
    assert result.verdict.value < 0.98


def test_keep_vouches_for_a_leak():
    frame = tables.binary()
    result = run(frame.assign(status=frame["outcome"]), "outcome", keep="status")
    assert (result.verdict.status, result.verdict.value, result.data.excluded) == ("signal", 1, {})


@pytest.mark.parametrize(
    ("compute", "formula"),
    [
        (lambda f: f["a"] + f["b"], "“a” + “b”"),
        (lambda f: f["a"] - 2 * f["b"] + 100, "“a” − 2 × “b” + 100"),
        (lambda f: (f["a"] * f["b"]).round(2), "“a” × “b”"),
        (lambda f: (f["a"] / f["b"] ** 2).round(4), "“a” ÷ “b”^2"),
    ],
)
@pytest.mark.parametrize("blanks", [0, 20])
def test_arithmetic_on_a_few_columns_is_left_out_and_stated(compute, formula, blanks):
    rng = np.random.default_rng(0)
    frame = tables.regression().assign(a=rng.uniform(5, 90, 200).round(2))
    frame["b"] = rng.uniform(1, 9, 200).round(2)
    frame["outcome"] = compute(frame)
    frame.loc[: blanks - 1, "b"] = np.nan
    result = run(frame, "outcome")
    assert result.data.excluded == {"a": "target_leak", "b": "target_leak"}
    assert f"“outcome” = {formula} in" in finding(result, "target_leak").text


def test_a_rounded_ratio_is_a_leak_even_when_its_other_term_is_vouched_for():
    frame = tables.regression().assign(area=np.random.default_rng(0).integers(20, 90, 200))
    frame["outcome"] = (frame["outcome"] * 1000).round()
    frame["per_area"] = (frame["outcome"] / frame["area"]).round(1)
    assert run(frame, "outcome", keep="area").data.excluded == {"per_area": "target_leak"}


def test_the_logarithm_of_the_target_is_a_leak():
    frame = tables.regression()
    result = run(frame.assign(logged=np.log(frame["outcome"]).round(5)), "outcome")
    assert result.data.excluded == {"logged": "target_leak"}


def test_more_columns_than_rows_is_not_a_leak():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 200)).round(3)).add_prefix("x")
    assert run(frame).data.excluded == {}


def test_copies_stay_in_one_fold_whatever_their_identifier():
    frame = tables.shuffled(tables.binary(150))
    doubled = pd.concat([frame, frame]).assign(id=range(300))
    result = reporter.run(doubled, "outcome", models="forest", folds=3)
    folds = result.predictions["fold"].to_numpy()
    assert finding(result, "duplicate_rows").severity == "warning"
    assert (folds[:150] == folds[150:]).all()
    assert (result.verdict.status, result.validation.scheme) == ("no_signal", "kfold")


def test_a_table_of_few_patterns_has_no_duplicates():
    frame = tables.binary(400)
    coarse = frame.assign(width=frame["width"] > 0, height=frame["height"] > 0).drop(
        columns="noise"
    )
    assert finding(run(coarse), "duplicate_rows") is None


def test_a_common_state_is_spread_over_the_folds():
    frame = tables.binary(400)
    frame.loc[:119, ["width", "height", "noise", "region"]] = [0, 0, 0, "North"]
    result = run(pd.concat([frame, frame[-40:]]))
    assert finding(result, "duplicate_rows").title.startswith("40 rows")
    assert result.predictions["fold"][:120].nunique() == 5


def test_constant_and_blank_columns():
    rare = np.where(np.arange(200) % 10, np.nan, 1)
    result = run(tables.binary().assign(same=1, empty=np.nan, flag=rare), "outcome")
    assert result.data.excluded == {"same": "constant_column", "empty": "constant_column"}
    assert finding(result, "mostly_blank").columns == ["flag"]


def test_rows_without_a_target_are_counted_and_keep_their_numbers():
    frame = tables.binary()
    frame.loc[:19, "outcome"] = None
    result = run(frame)
    assert (result.data.rows_read, result.data.rows_used) == (200, 180)
    assert finding(result, "missing_target").title == "20 rows were not tested."
    assert result.predictions["row"].tolist() == list(range(21, 201))


def test_dates_that_read_two_ways_are_never_guessed():
    days = [f"{1 + n % 12:02}/{1 + n // 17:02}/2025" for n in range(200)]
    frame = tables.binary().assign(day=days)
    assert run(frame, "outcome").data.excluded == {"day": "ambiguous_dates"}
    with pytest.raises(reporter.InputError, match="--dayfirst or --monthfirst"):
        run(frame, "outcome", time="day")
    assert run(frame, "outcome", time="day", dayfirst=True).validation.scheme == "time"


def test_a_target_value_taken_for_a_blank_is_named_and_can_be_kept():
    frame = tables.regression()
    frame.loc[:3, "outcome"] = -999
    dropped = finding(run(frame), "doubtful_reading")
    assert (dropped.severity, "-999" in dropped.text) == ("warning", True)
    assert run(frame, keep="outcome").data.rows_used == 200
