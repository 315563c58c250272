"""What users stored with a release must open whole in every later one. Never edit tests/stored."""

import json
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import reporter
from reporter.config.options import settings_from_options
from tests import tables
from tests.delivery.test_status import export, in_cents, with_leak

STORED = Path(__file__).with_name("stored")


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*/result.json")), ids=lambda p: p.parent.name
)
def test_a_stored_run_opens_whole_and_renders(path, tmp_path):
    result = reporter.load(path.parent)
    assert holds(result.model_dump(mode="json"), json.loads(path.read_text()))
    html = reporter.render(result, tmp_path / "report.html").read_text()
    assert result.verdict.headline in html


def test_a_stored_job_file_keeps_its_meaning():
    settings = settings_from_options({}, STORED / "format-1/churn.toml")
    assert (settings.data.positive, settings.data.ignore) == ("yes", ("noise",))
    assert (settings.evaluation.models, settings.evaluation.folds) == (("logistic", "tree"), 3)
    assert (settings.report.paper, settings.email.when) == ("letter", "changed")


@pytest.mark.parametrize("name", ["binary", "regression", "given"])
def test_a_stored_run_continues_its_history(cli, tmp_path, name):
    stored = reporter.load(STORED / "format-1" / name)
    shutil.copytree(STORED / "format-1" / name, tmp_path / "output/old/2026-12-31T230656Z")
    _, command, source, *options = shlex.split(stored.reproduction.command)
    table = getattr(tables, stored.task)(stored.data.rows_read)
    if name == "given":
        table["said"] = table["outcome"].where(table.index % 6 > 0, "low")
    table.to_csv(source, index=False)
    done = cli(command, source, *options, "--name", "old", "--json", "--no-pdf")
    change = json.loads(done.stdout)["change"]
    assert (change["status"], change["drifted"]) == ("steady", [])
    assert change["trend"][0]["score"]["value"] == stored.verdict.value


def test_percentages_that_were_read_as_written_are_no_change(cli, tmp_path):
    """The stored run saw bare numbers, which is how its release read these percentages."""
    stored = reporter.load(STORED / "format-1/regression")
    shutil.copytree(STORED / "format-1/regression", tmp_path / "output/old/2026-12-31T230656Z")
    _, command, source, *options = shlex.split(stored.reproduction.command)
    table = tables.regression(stored.data.rows_read)
    numbers = table.select_dtypes(float).map("{}%".format)
    table.assign(**numbers).to_csv(source, index=False)
    result = json.loads(cli(command, source, *options, "--name", "old", "--json").stdout)
    assert result["verdict"]["value"] == pytest.approx(stored.verdict.value / 100, rel=0.2)
    assert (result["change"]["status"], result["change"]["drifted"]) == ("steady", [])


@pytest.mark.parametrize(
    "path",
    [
        path
        for path in sorted(STORED.glob("*/*.model"))
        if "expected" in path.with_suffix(".csv").read_text()
    ],
    ids=lambda path: path.stem,
)
def test_a_stored_model_gives_the_scores_that_it_gave(path):
    rows = pd.read_csv(path.with_suffix(".csv"))
    model, wanted = reporter.load_model(path), rows.filter(like="expected").to_numpy()
    scores = (
        model.predict_proba(rows) if hasattr(model, "classes_") else model.predict(rows)[:, None]
    )
    assert scores == pytest.approx(wanted, abs=1e-6)


def test_a_stored_job_keeps_its_broken_column_its_doubt_and_its_lists(cli):
    stored = reporter.load(STORED / "format-1/listed-2")
    first = stored.follow_up[0].run
    for week, name in enumerate([first, f"{first}-000002"], 1):
        shutil.copytree(STORED / f"format-1/listed-{week}", f"output/week/{name}")
    assert stored.verdict.doubts[0].code == "broken"
    assert (stored.list_payoff.acted, stored.list_payoff.net) == (30, stored.scoring.net)
    assert stored.tested_payoff.net == stored.decision.net
    options = shlex.split(stored.reproduction.command)[3:]
    broken = []
    for frame in (in_cents(export(3), 800), export(4)):
        frame.to_csv("week.csv", index=False)
        result = json.loads(cli("run", "week.csv", *options, "--json", "--no-pdf").stdout)
        broken.append([each["column"] for each in result["change"]["broken"]])
    assert broken == [["width"], []]
    assert len(result["follow_up"]) == 3


def test_a_stored_model_keeps_its_doubt():
    later = with_leak(export(2)).eval("height = height + 0.001")
    model = reporter.load_model(STORED / "model-1/doubted.model")
    verdicts = [reporter.evaluate(later, model=model, keep=keep).verdict for keep in ([], "refund")]
    assert [each.status for each in verdicts] == ["suspect", "signal"]
