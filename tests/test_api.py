import matplotlib
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import reporter
from tests import tables
from tests.findings import run


def test_running_writes_nothing_prints_nothing_and_changes_nothing(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    frame = tables.binary().set_axis(range(500, 100, -2))
    before = frame.copy(deep=True)
    run(frame)
    pd.testing.assert_frame_equal(frame, before)
    assert (list(tmp_path.iterdir()), capfd.readouterr()) == ([], ("", ""))


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_nullable_arrow_and_categorical_columns_give_the_same_scores(backend):
    frame = tables.binary()
    frame.loc[:9, ["width", "region"]] = None
    converted = frame.convert_dtypes(dtype_backend=backend).astype({"outcome": "category"})
    assert run(converted).verdict == run(frame).verdict


def test_results_come_as_tidy_tables():
    result = run(tables.regression())
    scores = result.scores.set_index(["model", "metric"])
    assert scores.loc["linear", "rmse"].tolist() == pytest.approx(
        [result.verdict.value, result.verdict.low, result.verdict.high]
    )
    assert result.importance["column"].tolist()[:2] == ["width", "height"]
    assert "small_sample" in result.findings_table["code"].tolist()


def test_the_notebook_summary_shows_names_as_text():
    html = run(tables.binary().rename(columns={"outcome": "<b>x</b>"}))._repr_html_()
    assert "predicts “&lt;b&gt;x&lt;/b&gt;”" in html


def test_render_takes_a_style_and_leaves_matplotlib_as_it_was(tmp_path):
    before = dict(matplotlib.rcParams.copy())
    path = reporter.render(run(tables.binary()), tmp_path / "new/report.html", title="Our title")
    assert "Our title" in path.read_text()
    assert dict(matplotlib.rcParams.copy()) == before


def test_a_mistyped_option_suggests_the_right_one():
    with pytest.raises(reporter.InputError, match="Did you mean “folds”"):
        reporter.run(tables.binary(), fold=3)


@pytest.mark.parametrize("kind", [bool, int, "boolean"])
def test_labels_come_back_as_the_targets_own_values(kind):
    frame = tables.binary()
    frame["outcome"] = (frame["outcome"] == "yes").astype(kind)
    result = run(frame, predict=frame)
    assert result.predictions["truth"].equals(frame["outcome"])
    assert (result.scored["prediction"] == frame["outcome"]).mean() > 0.8


def test_a_categorical_target_is_classes_and_a_duration_is_a_number():
    frame = tables.multiclass()
    frame["outcome"] = pd.Categorical(frame["outcome"].map({"low": 1, "middle": 2, "high": 3}))
    frame["width"] = pd.to_timedelta(frame["width"], unit="h")
    result = run(frame, models=[LogisticRegression])
    assert (result.task, result.drivers.importance[0].column) == ("multiclass", "width")


def test_an_empty_new_row_keeps_its_place():
    new = tables.binary(6, seed=1).drop(columns="outcome")
    whole = run(tables.binary(), predict=new).scored
    new.iloc[2] = None
    scored = run(tables.binary(), predict=new).scored
    assert scored["score"].drop(2).equals(whole["score"].drop(2))
