from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reporter
from tests import tables
from tests.findings import finding, run


def with_ids(frame):
    return frame.assign(customer_id=[f"{number:05}" for number in range(len(frame))])


def predict(cli, old, new):
    old.to_csv("old.csv", index=False)
    new.to_csv("new.csv", index=False)
    options = ["--target", "outcome", "--models", "logistic", "--no-pdf"]
    return cli("run", "old.csv", "--predict", "new.csv", *options)


def test_new_rows_are_scored_beside_their_identifiers(cli):
    new = with_ids(tables.binary(150, seed=1))
    assert (
        predict(cli, with_ids(tables.binary()), new.iloc[:, ::-1].drop(columns="outcome")).exit_code
        == 0
    )
    scored = pd.read_csv("output/old/latest/scored.csv", dtype={"customer_id": str})
    assert list(scored)[:6] == ["row", "customer_id", "prediction", "score", "rank", "act"]
    assert scored["customer_id"].equals(new["customer_id"])
    assert roc_auc_score(new["outcome"], scored["score"]) == pytest.approx(
        roc_auc_score(new["outcome"], new["width"] + 0.8 * new["height"]), abs=0.02
    )
    assert scored["rank"][scored["score"].idxmax()] == 1
    assert finding(reporter.load("output/old/latest"), "new_rows_differ") is None


def test_nothing_is_scored_without_signal(cli):
    result = predict(cli, tables.shuffled(tables.binary()), tables.binary(20))
    assert result.exit_code == 2
    assert "No model is recommended" in result.stderr
    assert {path.name for path in Path("output/old/latest").iterdir()} == {
        "result.json",
        "predictions.csv",
        "rows.npz",
    }


def test_a_missing_column_is_named_before_any_fitting(cli):
    result = predict(cli, tables.binary(), tables.binary(20).drop(columns="height"))
    assert result.exit_code == 2
    assert "lacks “height”" in result.stderr
    assert "Fitting" not in result.stderr


@pytest.mark.parametrize(("rows", "shift"), [(200, 1), (3, 50)])
def test_new_rows_unlike_the_old_get_a_warning(rows, shift):
    new = tables.regression(rows, seed=1)
    result = run(tables.regression(), predict=new.assign(width=new["width"] + shift))
    assert finding(result, "new_rows_differ").columns == ["width"]
    assert len(result.scored) == rows
