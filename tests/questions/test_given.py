import numpy as np
import pandas as pd
import pytest

import reporter
from reporter.monitoring.change import describe_change
from tests import tables
from tests.findings import finding


def values(result, model):
    return {name: estimate.value for name, estimate in result.models[model].metrics.items()}


def test_procs_aucs_interval_and_paired_tests(shared):
    result = reporter.evaluate(shared / "data/asah.csv", "outcome", ["wfns", "s100b", "ndka"])
    ndka = result.models["ndka"].metrics["roc_auc"]
    assert round(result.verdict.value, 4) == 0.8237
    assert round(values(result, "s100b")["roc_auc"], 4) == 0.7314
    assert np.round([ndka.value, ndka.low, ndka.high], 6).tolist() == [0.611958, 0.501245, 0.722671]
    assert [round(pair.p_value, 6) for pair in result.comparisons] == [0.027176, 0.005146, 0.164295]
    assert result.classification.calibration is None


def test_yardsticks_tables(shared):
    classes = reporter.evaluate(
        shared / "data/two_class_example.csv", "truth", "Class1", positive="Class1"
    )
    published = {
        "accuracy": 0.838,
        "kappa": 0.674876,
        "mcc": 0.676848,
        "precision": 0.819495,
        "recall": 0.879845,
        "f1": 0.848598,
        "roc_auc": 0.939314,
        "average_precision": 0.946557,
        "log_loss": 0.328310,
    }
    assert {name: round(values(classes, "Class1")[name], 6) for name in published} == published
    numbers = reporter.evaluate(shared / "data/solubility_test.csv", "solubility", "prediction")
    assert np.round(list(values(numbers, "prediction").values()), 3).tolist() == [
        0.722,
        0.545,
        0.879,
    ]


def test_carets_matrix_with_its_exact_interval():
    pairs = (
        [("yes", "yes")] * 231 + [("no", "yes")] * 32 + [("yes", "no")] * 27 + [("no", "no")] * 54
    )
    result = reporter.evaluate(pd.DataFrame(pairs, columns=["y", "said"]), "y", "said")
    model = result.models["said"]
    accuracy = model.metrics["accuracy"]
    assert np.round([accuracy.value, accuracy.low, accuracy.high], 4).tolist() == [
        0.8285,
        0.7844,
        0.8668,
    ]
    names = ["kappa", "recall", "specificity", "precision", "balanced_accuracy"]
    found = [round(model.metrics[name].value, 4) for name in names]
    assert found == [0.5336, 0.8953, 0.6279, 0.8783, 0.7616]
    assert (model.roc, model.metrics["roc_auc"].value) == (None, None)
    assert "only labels" in model.omitted[0]


@pytest.mark.parametrize(
    ("table", "models", "metric"),
    [
        (tables.binary, ["linear", "logistic"], "accuracy"),
        (tables.multiclass, ["logistic", "tree"], "accuracy"),
        (tables.regression, ["linear", "tree"], "rmse"),
    ],
)
def test_a_runs_own_predictions_give_its_scores(cli, table, models, metric):
    table().to_csv("t.csv", index=False)
    cli("run", "t.csv", "--models", ",".join(models), "--no-pdf")
    ran = reporter.load("output/t/latest")
    again = reporter.evaluate("output/t/latest/predictions.csv", "truth", models)
    for model in models:
        assert values(again, model)[metric] == pytest.approx(values(ran, model)[metric])


def test_class_probabilities_in_any_order():
    ran = reporter.run(tables.multiclass(), models="logistic")
    columns = ["logistic:middle", "logistic:high", "logistic:low"]
    again = reporter.evaluate(ran.predictions, "truth", "logistic", probabilities=columns)
    assert values(again, "logistic")["log_loss"] == pytest.approx(
        values(ran, "logistic")["log_loss"]
    )


def scored(rows=300):
    frame = tables.binary(rows)
    return frame.assign(chance=(1 / (1 + np.exp(-2 * frame["width"]))).round(4))


def test_scores_for_the_other_class_are_pointed_out():
    result = reporter.evaluate(scored(), "outcome", "chance", positive="no")
    assert "--positive yes" in finding(result, "reversed_scores").text
    assert "other class" in result.verdict.headline
    assert finding(reporter.evaluate(scored(), "outcome", "chance"), "reversed_scores") is None


def test_raw_scores_get_a_matrix_only_at_a_given_threshold():
    frame = scored().assign(points=lambda frame: 600 + 50 * frame["width"])
    assert reporter.evaluate(frame, "outcome", "points").models["points"].confusion is None
    cut = reporter.evaluate(frame, "outcome", "points", threshold=600).models["points"]
    assert np.sum(cut.confusion, axis=0)[1] == (frame["width"] > 0).sum()


def test_groups_are_resampled_whole():
    repeated = pd.concat([scored(60).assign(person=range(60))] * 10)
    as_rows, as_groups = (
        reporter.evaluate(repeated, "outcome", "chance", group=group).verdict
        for group in (None, "person")
    )
    assert as_groups.high - as_groups.low > 2.5 * (as_rows.high - as_rows.low)


def test_segments_break_the_score_down():
    frame = scored()
    segments = reporter.evaluate(frame, "outcome", "chance", segments="region").drivers.segments
    north = reporter.evaluate(frame[frame["region"] == "North"], "outcome", "chance").verdict
    (entry,) = (entry for entry in segments if entry.level == "North")
    assert entry.scores["chance"] == north.estimate
    assert sum(entry.rows for entry in segments) == 300


@pytest.mark.parametrize(
    ("column", "options", "message"),
    [
        (["yes", "maybe"] * 150, {"predictions": "given"}, "predicts “maybe”"),
        ([0.5] * 299 + [None], {"predictions": "given"}, "blank prediction in data row 300"),
        (0.9, {"probabilities": ["p_yes", "p_no"]}, "sum to one"),
        (0.9, {"probabilities": ["given"]}, "not named after a class"),
        (["yes", "no"] * 150, {"predictions": "given", "metric": "roc_auc"}, "needs scores"),
    ],
)
def test_bad_predictions_are_refused(column, options, message):
    frame = scored().assign(given=column, p_yes=0.9, p_no=0.3)
    with pytest.raises(reporter.InputError, match=message):
        reporter.evaluate(frame, "outcome", **options)


def test_a_cut_off_that_flags_nobody_is_pointed_out():
    shrunk = scored().assign(chance=lambda frame: frame["chance"] / 3)
    assert (
        "“yes”" in finding(reporter.evaluate(shrunk, "outcome", "chance"), "idle_threshold").title
    )
    assert finding(reporter.evaluate(scored(), "outcome", "chance"), "idle_threshold") is None


def test_booleans_predict_ones_and_zeros():
    frame = scored().assign(y=lambda f: (f["outcome"] == "yes") * 1, said=lambda f: f["width"] > 0)
    accuracy = values(reporter.evaluate(frame, "y", "said"), "said")["accuracy"]
    assert accuracy == pytest.approx((frame["y"] == frame["said"]).mean())


def test_one_models_fall_is_not_hidden_by_another_that_holds():
    frame = scored().assign(rival=lambda frame: frame["chance"])
    before = reporter.evaluate(frame, "outcome", ["chance", "rival"])
    after = reporter.evaluate(frame.assign(chance=frame["noise"]), "outcome", ["chance", "rival"])
    change = describe_change(after, [before])
    assert (change.status, change.headline) == ("worse", "“chance” is worse than in the last run.")


def test_probabilities_may_name_a_class_that_no_row_has():
    chances = np.random.default_rng(0).dirichlet([2, 2, 1], 200)
    frame = pd.DataFrame(chances, columns=["p_a", "p_b", "p_c"])
    frame["truth"] = np.where(chances[:, 0] > chances[:, 1], "a", "b")
    result = reporter.evaluate(frame, "truth", probabilities=["p_a", "p_b", "p_c"])
    assert (result.data.classes[2], result.data.class_rows[2]) == ("c", 0)
    assert values(result, "model")["accuracy"] == pytest.approx(np.mean(chances.argmax(axis=1) < 2))


@pytest.mark.parametrize("names", [("p0", "p1"), ("P(0)", "P(1)"), ("0_prob", "1_prob")])
def test_a_probability_column_is_known_by_the_class_in_its_name(names):
    chances = np.linspace(0.01, 0.99, 100)
    frame = pd.DataFrame({"truth": chances.round(), names[0]: 1 - chances, names[1]: chances})
    assert values(reporter.evaluate(frame, "truth", probabilities=names), "model")["roc_auc"] == 1
