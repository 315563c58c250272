"""Free text as a predictor."""

import numpy as np
import pandas as pd
import pytest

import reporter
from reporter.data.identifiers import holds_words
from tests import tables

PLAIN = ["order", "called", "about", "their", "account", "today", "again", "and", "asked", "price"]


def remarks(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    left = rng.random(rows) < 0.4
    moods = np.where(left ^ (rng.random(rows) < 0.15), "furious", "delighted")
    texts = [" ".join([*rng.choice(PLAIN, 6), mood]) for mood in moods]
    texts[:19] = [f"{text} zebra" for text in texts[:19]]
    return pd.DataFrame({"remark": texts, "left": left | (np.arange(rows) < 19)})


def test_words_predict_by_default_but_are_shown_only_on_request(tmp_path):
    frame, new = remarks(), pd.DataFrame({"remark": ["so furious", None, "delighted, thanks"]})
    result = reporter.run(frame, models="logistic,tree,forest", predict=new)
    assert result.verdict.value > 0.78
    assert result.scored["rank"].tolist() == [1, 2, 3]
    html = reporter.render(result, tmp_path / "r.html").read_text()
    assert "furious" not in html + result.model_dump_json()

    [shown] = reporter.run(frame, models="logistic", text="remark").insides.words
    words = {each.word: each for each in shown.words}
    assert "zebra" not in words
    share = frame["left"][frame["remark"].str.contains("furious")].mean()
    assert words["furious"].outcome == pytest.approx(share)


@pytest.mark.parametrize("table", [tables.multiclass, tables.regression])
def test_words_serve_every_task(table):
    frame = table(400)
    size = np.array(["tiny", "small", "fair", "big", "huge"])[
        pd.qcut(frame.pop("width"), 5).cat.codes
    ]
    frame.insert(0, "remark", [f"item {n} looked rather {word}" for n, word in enumerate(size)])
    assert reporter.run(frame, models="boosting").drivers.importance[0].column == "remark"


def test_the_word_model_does_not_learn_a_group_by_its_wording():
    frame = tables.patients(patients=60, visits=8)[["patient", "outcome"]]
    notes = [f"seen by nurse {who} on visit {n}" for n, who in enumerate(frame["patient"])]
    result = reporter.run(frame.assign(notes=notes), "outcome", group="patient", models="logistic")
    assert result.verdict.status == "no_signal"
    assert result.models["logistic"].training_score < 0.7


@pytest.mark.parametrize(
    ("name", "text", "are_words"),
    [
        ("x", "The parcel came late again", True),
        ("x", "PARCEL CAME LATE AND THE BOX WAS WET", True),
        ("x", "包裹又迟到了，箱子也是湿的", True),
        ("product_title", "Steel Water Bottle", True),
        ("x", "Braund, Mr. Owen Harris", False),
        ("x", "BRAUND OWEN HARRIS", False),
        ("x", "flat two, 12 high street, little sutton", False),
        ("x", "ann.marie.lee@mail.example.com", False),
        ("x", "AB 12 cd 34 ef", False),
        ("customer_name", "maria de la cruz y fernandez", False),
    ],
)
def test_names_addresses_and_codes_are_not_words(name, text, are_words):
    assert holds_words(name, [text]) == are_words


def test_a_text_that_often_names_the_outcome_is_doubted():
    frame = tables.every_kind(tables.binary(400)).rename(columns={"outcome": "churn"})
    frame["note"] += np.where((frame["churn"] == "yes") & (frame.index % 2), " Churned.", "")
    result = reporter.run(frame, "churn", models="logistic")
    assert (result.verdict.status, result.findings[0].columns) == ("suspect", ["note"])


@pytest.mark.parametrize(
    ("plain", "good", "bad", "gap"),
    [
        (["आज", "घर", "दुकान", "सामान", "शहर"], "मिला", "मैला", " "),
        (
            ["包裹今天到了", "颜色是蓝色", "给家里人买的", "客服回复消息"],
            "非常满意",
            "质量很差",
            "",
        ),
        (["ได้รับของ", "สั่งเมื่อวาน", "กล่องใหญ่"], "ชอบที่สุด", "เสียแล้ว", ""),
        (PLAIN, "👍🏽", "😡", " "),
    ],
)
def test_telling_words_are_whole_in_any_script(plain, good, bad, gap):
    rng = np.random.default_rng(0)
    left = rng.random(400) < 0.5
    moods = np.where(left ^ (rng.random(400) < 0.1), bad, good)
    texts = [gap.join(rng.permutation([*rng.choice(plain, 4), mood])) for mood in moods]
    frame = pd.DataFrame({"remark": texts, "left": left})
    [shown] = reporter.run(frame, models="logistic", text="remark").insides.words
    assert {each.word for each in shown.words[:2]} == {good, bad}
    assert len(shown.words) < 5


def test_codes_that_share_no_word_still_give_a_report():
    frame = tables.binary(200)
    frame.insert(0, "sku", [f"{'AZ'[n % 2] * 3}{n * 7919 % 90000 + 10000}" for n in range(200)])
    frame["outcome"] = np.where((frame.index % 2 == 0) ^ (frame.index % 11 == 0), "yes", "no")
    assert reporter.run(frame, "outcome", models="logistic", text="sku").verdict.status == "signal"
