import re
from io import BytesIO

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from PIL import Image

import reporter
from reporter.config.settings import ReportSettings
from reporter.report.drawing.palette import palette_for
from reporter.report.drawing.scale import scale_for
from reporter.report.figures import png_of
from reporter.report.fonts import missing_font_advice
from reporter.report.sections.change import trend
from reporter.report.sections.leaderboard import leaderboard
from tests.report.reading import Page
from tests.report.results import binary, changed, recurring

STYLE = ReportSettings(accent="#008080")


@given(
    st.lists(st.integers(-1000, 1000), min_size=1, max_size=5),
    st.integers(-9, 12),
    st.sampled_from([0, 0, 1e6]),
    st.booleans(),
)
def test_an_axis_spans_its_values_with_distinct_labels(digits, power, offset, tight):
    values = [(digit + offset) * 10.0**power for digit in digits]
    scale = scale_for(values, tight=tight)
    rounding = (scale.high - scale.low) * 1e-6
    assert scale.low - rounding <= min(values) <= max(values) <= scale.high + rounding
    assert len(set(scale.ticks.values())) == len(scale.ticks) >= 2


def picture(chart, result):
    return png_of(chart(result, palette_for(result, STYLE)))


@pytest.mark.parametrize(("chart", "least"), [(leaderboard, 600), (trend, 1800)])
def test_pictures_for_mail_show_the_winner_in_the_accent(chart, least):
    result = recurring(binary())
    odd = changed(result.models["tree"], label="$\\frac$ 水雷 \x00" + "long " * 30)
    png = picture(chart, changed(result, models=result.models | {"tree": odd}))
    colours = Image.open(BytesIO(png)).convert("RGB").getcolors(2**24)
    # More than a whisker or a line alone would cover, so the dots are there.
    assert {colour: pixels for pixels, colour in colours}[0, 128, 128] > least


def test_the_callers_matplotlib_settings_are_neither_used_nor_changed():
    plain, fonts = picture(leaderboard, binary()), len(font_manager.fontManager.ttflist)
    theirs = {"text.usetex": True, "savefig.bbox": "tight", "figure.facecolor": "black"}
    with matplotlib.rc_context(theirs):
        before = matplotlib.rcParams.copy()
        Page(binary())
        assert picture(leaderboard, binary()) == plain
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert len(font_manager.fontManager.ttflist) == fonts


@pytest.mark.parametrize(
    ("label", "package"), [("水雷", "fonts-noto-cjk"), ("لغم", "fonts-noto-core"), ("Мина", None)]
)
def test_a_script_without_a_font_names_one_to_install(monkeypatch, label, package):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    advice = missing_font_advice(binary(classes=("no", label)))
    assert package in advice if package else advice is None


def test_an_installed_font_needs_no_advice(monkeypatch):
    with_arabic = font_manager.findfont("DejaVu Sans")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [with_arabic])
    assert missing_font_advice(binary(classes=("no", "لغم"))) is None


def test_an_effects_heading_follows_its_curve(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(size=(300, 2)), columns=["up", "down"])
    frame["y"] = 50 + 10 * (frame["up"] - frame["down"]) + 4 * rng.normal(size=300)
    page = reporter.render(reporter.run(frame, "y", models="linear"), tmp_path / "report.html")
    ends = re.findall(r"“(\w+)” moves the prediction from (\d+)\S* to (\d+)", page.read_text())
    assert {name: float(a) < float(b) for name, a, b in ends} == {"up": True, "down": False}
