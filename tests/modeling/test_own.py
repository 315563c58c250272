import json

import lightgbm
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier, StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import reporter
from tests import tables


def test_lightgbm_joins_the_comparison_and_prints_nothing(capfd):
    result = reporter.run(tables.binary(), models=["logistic", lightgbm.LGBMClassifier()])
    assert result.models["LGBMClassifier"].metrics["roc_auc"].value > 0.85
    assert capfd.readouterr() == ("", "")


def test_a_pipeline_that_prepares_its_columns_gets_them_raw():
    columns = make_column_transformer(
        (OneHotEncoder(categories=[["East", "North", "South"]]), ["region"]),
        (StandardScaler(), ["width", "height"]),
    )
    pipeline = make_pipeline(columns, LogisticRegression())
    result = reporter.run(tables.binary(), models={"mine": pipeline})
    assert result.verdict.model == "mine"
    assert result.verdict.value > 0.9
    assert "dominant_column" in [finding.code for finding in result.findings]
    assert not hasattr(pipeline[-1], "coef_")


def test_a_pipeline_that_cannot_take_text_gets_prepared_columns_and_probabilities():
    result = reporter.run(tables.binary(), models={"svm": make_pipeline(StandardScaler(), SVC())})
    model = result.models["svm"]
    assert (model.output, model.threshold) == ("probability", 0.5)
    assert model.metrics["log_loss"].value < 0.5
    assert model.metrics["accuracy"].value > 0.75


def test_an_unseeded_estimator_gives_the_same_numbers_twice():
    first, second = (reporter.run(tables.binary(), models=[ExtraTreesClassifier(5)]) for _ in "ab")
    assert first.verdict == second.verdict


def test_a_failing_model_is_listed_and_the_others_report():
    result = reporter.run(tables.binary(), models={"a": "logistic", "bad": SVC(kernel="none")})
    assert list(result.models) == ["baseline", "logistic"]
    assert list(result.failed_models) == ["bad"]


def test_a_regressor_is_refused_for_classes():
    with pytest.raises(reporter.InputError, match="not a classifier"):
        reporter.run(tables.binary(), models=[LinearRegression()])


def test_a_factory_in_the_working_folder(cli, tmp_path):
    tables.binary().to_csv("table.csv", index=False)
    (tmp_path / "team_models.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\ndef bayes():\n    return GaussianNB()\n"
    )
    run = cli("run", "table.csv", "--models", "logistic,team_models:bayes", "--no-pdf", "--json")
    assert list(json.loads(run.stdout)["models"]) == ["baseline", "logistic", "team_models:bayes"]


@pytest.mark.parametrize("cut", [{"threshold": 0.2}, {"cost_ratio": 4}])
def test_a_cut_that_a_model_cannot_obey_is_refused_and_margins_obey_it(cut):
    with pytest.raises(reporter.InputError, match="gives none"):
        reporter.run(tables.binary(), models=[VotingClassifier([("svm", SVC())])], **cut)
    result = reporter.run(tables.binary(), models={"svm": SVC()}, **cut)
    assert result.models["svm"].threshold == 0.2


def test_a_bad_parameter_gets_scikit_learns_error():
    with pytest.raises(reporter.InputError, match="'max_depth' parameter"):
        reporter.run(tables.binary(), models=[ExtraTreesClassifier(max_depth=-1)])


def test_a_fitted_estimator_is_said_to_be_refitted_and_a_frozen_one_is_used_as_it_is():
    old, new = (tables.binary(seed=seed).assign(width=lambda f: 50 * f["width"]) for seed in (1, 2))
    model = LogisticRegression().fit(old[["height", "width"]], old["outcome"])
    result = reporter.run(
        new, models={"fitted": model, "frozen": FrozenEstimator(model)}, positive="no"
    )
    own = model.predict_proba(new[["height", "width"]])[:, 0]
    assert result.predictions["frozen"].to_numpy() == pytest.approx(own)
    titles = [found.title for found in result.findings if found.code == "fitted_estimator"]
    assert titles == ["“frozen” was fitted elsewhere.", "“fitted” was refitted."]


def test_a_frozen_model_that_has_seen_the_rows_is_suspect():
    frame = tables.binary().drop(columns="region")
    frozen = FrozenEstimator(ExtraTreesClassifier(5).fit(frame.iloc[:, :-1], frame["outcome"]))
    verdict = reporter.run(frame, models={"a": "logistic", "old": frozen}).verdict
    assert (verdict.status, verdict.value) == ("suspect", 1)
    assert "--models logistic" in verdict.text


def test_a_stack_is_taken_although_it_has_no_predict_until_it_is_fitted():
    stack = StackingClassifier([("logistic", LogisticRegression())], cv=2)
    result = reporter.run(tables.binary(), models={"stack": stack}, threshold=0.3)
    assert result.models["stack"].threshold == 0.3
    assert result.verdict.value > 0.85


def test_the_advice_for_a_model_that_gives_only_labels_works():
    vote = VotingClassifier([("logistic", LogisticRegression())])
    with pytest.raises(reporter.InputError, match="--metric balanced_accuracy"):
        reporter.run(tables.binary(), models=[vote])
    assert (
        reporter.run(tables.binary(), models=[vote], metric="balanced_accuracy").verdict.low > 0.7
    )


SCALED = make_pipeline(StandardScaler(), LogisticRegression())


def weighted(model):
    frame = tables.binary()
    frame["weight"] = 1 + 9 * (frame["noise"] > 0)
    return reporter.run(frame, target="outcome", weight="weight", models={"mine": model})


def test_weights_reach_a_pipeline_inside_a_search():
    searched, plain = weighted(GridSearchCV(SCALED, {}, cv=2)), weighted(SCALED)
    assert searched.predictions["mine"].to_numpy() == pytest.approx(plain.predictions["mine"])


@pytest.mark.parametrize(
    "model",
    [
        GridSearchCV(KNeighborsClassifier(), {}),
        VotingClassifier([("scaled", SCALED)]),
        CalibratedClassifierCV(SCALED),
        OneVsRestClassifier(LogisticRegression()),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_wrapper_that_cannot_hand_weights_on_is_refused(model):
    with pytest.raises(reporter.InputError, match="--weight must count in fitting"):
        weighted(model)
