import shlex
import subprocess
import sys

import pandas as pd
import pytest

import reporter
from reporter import records as r
from reporter import wording
from tests.report.reading import Page
from tests.report.results import (
    binary,
    changed,
    estimate,
    finding,
    multiclass,
    recurring,
    regression,
)


@pytest.mark.parametrize(
    ("result", "own"),
    [(binary, "classification"), (multiclass, "classification"), (regression, "regression")],
)
def test_each_task_has_its_sections(result, own):
    expected = ["summary", "drivers", own, "models", "insides", "data", "checks", "method"]
    assert Page(result()).sections == expected


def test_headings_are_worded_from_the_data():
    text = Page(binary()).text
    for heading in (
        "Two models lead, too close to separate",
        "168 of 200 answers were right",
        "With 10% false alarms, it finds 69%",  # 0.1 ** (1 / 0.86 - 1)
        "Errors are 3.0 times as high where “age” is above 40",
        "“age” matters most",
        "Pruning kept 16 leaves",
    ):
        assert heading in text


def test_names_stay_text():
    names = ("<script>x</script>", "{{ 7*7 }} $a$", '"><img src=file:///x>')
    page = Page(recurring(binary(names[0], names[1:], names)), title="</title><u>", author='"><u>')
    assert all(name in page.text for name in names)
    assert not {"script", "u"} & {tag for tag, _ in page.tags}
    links = [values.get("src") or values.get("href") for _, values in page.tags]
    assert {link[:5] for link in links if link} == {"data:"}


def test_an_option_in_a_finding_is_printed_as_typed():
    advice = "Add --ignore <b>&amp; now."
    page = Page(changed(binary(), findings=[finding("Leak.", text="Seen.", remedy=advice)]))
    assert advice in page.text
    assert "Leak. Seen." in page.summary
    assert "--ignore" not in page.summary


def test_control_characters_are_dropped():
    html = Page(binary(target="a\x00b\u202ec", columns=("x\x1by",))).html
    assert not set("\x00\x1b\u202e") & set(html)


def test_page_one_gives_both_scores_and_checks_list_every_finding():
    findings = [finding("Leak.", "critical", alternative="Without “plan”")]
    findings += [finding(f"Finding {number}.") for number in range(4)]
    page = Page(changed(binary(), findings=findings))
    assert "0.85 (0.80 to 0.89) . Without “plan”: 0.66 (0.61 to 0.70)" in page.summary
    assert "Finding 3." not in page.summary
    assert "Finding 3." in page.text


def test_no_signal_marks_no_model_as_best():
    result = binary()
    page = Page(changed(result, verdict=changed(result.verdict, status="no_signal")))
    assert "No model is recommended" in page.summary
    assert "best score" not in page.text
    assert "A threshold of" not in page.text
    assert not any("strong" in values.get("class", "") for _, values in page.tags)


def test_a_recurring_job_shows_its_change_trend_and_drift():
    page = Page(recurring(binary()))
    assert "It got worse." in page.text.partition("What has changed")[0]
    assert "Over 7 runs, AUC went from 0.91 to 0.85" in page.text
    assert "Mean rose from 3.1 to 4.2." in page.text


def test_long_lists_say_how_many_are_left():
    columns = [f"column {number}" for number in range(2000)]
    text = Page(multiclass([f"class {number}" for number in range(50)], columns=columns)).text
    assert "38 of the 50 classes are not shown" in text
    assert "1,990 of the 2,000 columns are not shown" in text
    assert "column 1999" not in text


def test_an_identifiers_values_are_not_shown():
    result = binary()
    phone = changed(result.data.columns[0], name="phone", min=555.0, max=777.0)
    data = changed(result.data, columns=[phone], excluded={"phone": "identifier"})
    assert "555 to 777" not in Page(changed(result, data=data)).text
    assert "555 to 777" in Page(changed(result, data=changed(data, excluded={}))).text


def test_given_predictions_show_comparisons_segments_and_omissions():
    result = binary()
    labels = changed(result.models["tree"], roc=None, omitted=["Labels give no ROC curve."])
    pair = r.Comparison(
        models=("forest", "tree"), p_value=0.0272, difference=estimate(0.14), method="DeLong"
    )
    north = r.SegmentScores(column="area", level="North", rows=9, scores={"forest": estimate(0.6)})
    given = changed(
        result,
        validation=changed(result.validation, scheme="given"),
        models=result.models | {"tree": labels},
        comparisons=[pair],
        drivers=r.Drivers(segments=[north]),
        insides=r.Insides(),
    )
    page = Page(given)
    assert "insides" not in page.sections
    assert "Labels give no ROC curve." in page.text
    assert "0.14 0.09 to 0.18 0.027" in page.text
    assert "North 9 0.60" in page.text


@pytest.mark.parametrize("result", [binary, multiclass, regression])
def test_one_model_with_no_scores_still_reports(result):
    full, nothing = result(), r.Estimate(value=None)
    metrics = dict.fromkeys(full.metrics, nothing)
    bare = changed(
        full,
        models={"forest": r.ModelResult(label="Forest", output="label", metrics=metrics)},
        failed_models={"mlp": "It ran out of memory."},
        verdict=changed(full.verdict, **nothing.model_dump(), baseline=None, ties=[]),
        classification=None,
        regression=None,
        insides=r.Insides(),
    )
    page = Page(bare)
    assert "Too few rows to give a score" in page.summary
    assert "It ran out of memory." in page.text
    assert not {"None", "nan"} & set(page.text.split())


def test_rendering_loads_no_library_of_computation():
    code = "import sys, reporter.report.html, reporter.report.pdf; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "scipy", "sklearn", "matplotlib.pyplot"} & set(loaded)


def test_page_one_asks_about_the_three_leading_columns_and_never_gives_the_all_clear():
    summary = Page(changed(binary(), findings=[])).summary
    assert "Are “age”, “plan” and “spend” known before the outcome?" in summary
    assert "problem was found" not in summary


def test_the_roc_heading_gives_a_point_that_a_cut_off_reaches():
    grades = pd.DataFrame(
        {"y": [0] * 50 + [1] * 20, "grade": [1] * 35 + [2] * 12 + [3] * 11 + [2] * 12}
    )
    assert (
        "With 6% false alarms, it finds 40%" in Page(reporter.evaluate(grades, "y", "grade")).text
    )


def test_long_names_stay_apart_and_their_hints_can_be_pasted():
    ask = "Thinking about the last twelve months, how would you rate the {} of our support team?"
    names = [ask.format(topic) + " Answer from one to ten." for topic in ("speed", "price")]
    for length in (24, 48, 80):
        first, second = wording.told_apart(names, length)
        assert ("speed" in first, "price" in second, len(first) <= length) == (True, True, True)
    assert shlex.split(wording.option("--ignore", names[0])) == ["--ignore", names[0]]
