"""Any table and any options give a whole report or a clear refusal."""

import numpy as np
import pandas as pd
import pytest

import reporter
from reporter.config.settings import ReportSettings
from reporter.records import RunResult
from reporter.report.html import render_html


def odd_column(rng, strength):
    rows = len(strength)
    kinds = [
        lambda: strength + rng.normal(size=rows),
        lambda: (strength + rng.normal(size=rows) > 0).astype(int),
        lambda: strength * 10.0 ** rng.integers(-30, 30),
        lambda: 1.7e12 + 1000 * strength.round(2),
        lambda: np.exp(4 * strength),
        lambda: np.where(np.arange(rows) == 0, 5.0, 1.0),
        lambda: rng.integers(rng.integers(1, 40), size=rows),
        lambda: np.sort(
            rng.choice(list("abcdefghijklmnopqrstuvwxyz")[: rng.integers(1, 27)], rows)
        ),
        lambda: np.array(["low", "mid", "high"])[np.digitize(strength, [0, rng.uniform(0.1, 3)])],
        lambda: np.where(strength > rng.uniform(0, 2.5), "yes", "no"),
        lambda: pd.Timestamp("2024-01-13") + pd.to_timedelta(rng.integers(99, size=rows) * 7, "h"),
    ]
    column = pd.Series(kinds[rng.integers(len(kinds))]())
    return column.mask(rng.random(rows) < rng.choice([0, 0, 0, 0.1, 0.9]))


def odd_case(seed):
    rng = np.random.default_rng(seed)
    strength = rng.normal(size=rng.choice([10, 14, 30, 80, 200]))
    frame = pd.DataFrame({f"c{n}": odd_column(rng, strength) for n in range(rng.integers(2, 7))})
    choices = {
        "holdout": 0.3,
        "group": "c0",
        "time": "c0",
        "keep": "c0",
        "cost_ratio": 5,
        "metric": str(rng.choice(["precision", "mcc", "log_loss", "accuracy", "r2", "mae"])),
        "predict": frame[:3],
    }
    return frame, {name: value for name, value in choices.items() if rng.random() < 0.15}


@pytest.mark.parametrize("seed", range(30))
def test_a_report_or_a_refusal(seed):
    frame, options = odd_case(seed)
    quick = {} if "holdout" in options else {"folds": 2}
    try:
        result = reporter.run(frame, **options, **quick)
    except reporter.InputError as refusal:
        assert "--" in str(refusal) or "Use " in str(refusal) or "predict" in str(refusal)
        return
    stored = RunResult.model_validate_json(result.model_dump_json())
    assert stored.failed_models == {}
    assert stored.verdict.model in stored.models
    assert "nan" not in stored.verdict.text.split()
    assert "</html>" in render_html(stored, ReportSettings())
