"""Each odd table gives a whole report, or the refusal that it deserves."""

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


# By seed. Every other table runs.
REFUSALS = {
    "takes at least 10": (5, 17),
    "--time needs dates or numbers": (6, 14),
    "No model is recommended": (9,),
    "--cost-ratio needs a target with two classes": (11, 23, 29),
    "two classes with at least two rows each": (12,),
    "is not a metric for": (13, 25, 28),
    "holds dates": (16, 26),
    "has only blanks": (27,),
}
REFUSED = {seed: words for words, seeds in REFUSALS.items() for seed in seeds}


def run(seed):
    frame, options = odd_case(seed)
    return reporter.run(frame, **options, **({} if "holdout" in options else {"folds": 2}))


@pytest.mark.parametrize(("seed", "words"), REFUSED.items())
def test_it_is_refused(seed, words):
    with pytest.raises(reporter.InputError, match=words):
        run(seed)


@pytest.mark.parametrize("seed", sorted(set(range(30)) - REFUSED.keys()))
def test_it_gives_a_whole_report(seed):
    result = run(seed)
    stored = RunResult.model_validate_json(result.model_dump_json())
    assert stored.failed_models == {}
    assert stored.verdict.model in stored.models
    assert "nan" not in stored.verdict.text.split()
    assert "</html>" in render_html(stored, ReportSettings())
