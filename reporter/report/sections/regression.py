"""Charts of how far predicted values fall from true ones."""

from dataclasses import replace
from itertools import pairwise
from random import Random
from statistics import fmean

from reporter import wording
from reporter.records import BASELINE, Curve, RunResult
from reporter.report.drawing.palette import Palette
from reporter.report.drawing.plot import Line, Plot, dots, histogram, reference
from reporter.report.drawing.scale import scale_for, share_scale
from reporter.report.summary import rounded, short_quote

_FEW_VALUES = 15
_LAYERS = 6  # dots in one layer do not darken each other


def predicted_against_actual(result: RunResult, palette: Palette) -> Plot | None:
    if not result.regression or not result.regression.points.x:
        return None
    points, target = result.regression.points, short_quote(result.data.target)
    actual = _spread_out(points.y)
    values = [*points.x, *actual]
    x = scale_for(values, "Predicted", most=7, tight=True)
    y = replace(x, title=f"Actual {target}")
    lines = [reference([x.low, x.high], [x.low, x.high])]
    lines += [
        dots(points.x[layer::_LAYERS], actual[layer::_LAYERS], x, palette.lead, 2.6, 0.3)
        for layer in range(_LAYERS)
    ]
    shown = f"{len(points.x):,} rows"
    if len(points.x) < result.validation.rows_tested:
        shown = f"A sample of {shown}"
    shown += ", one dot each" if actual == points.y else ", nudged apart so that all show"
    caption = f"{shown}. Exact predictions would lie on the dashed line."
    return Plot(_fit_heading(points), caption, x, y, lines)


def residuals(result: RunResult, palette: Palette) -> Plot | None:
    if not result.regression or not sum(result.regression.residuals.counts):
        return None
    low, high = result.regression.too_low, result.regression.too_high
    heading, caption = "How far off it is", "Right of zero, the prediction was too low."
    if low is not None and high is not None:
        heading = "It errs high about as often as low"
        if abs(low - high) > 0.1:
            heading = f"It predicts too {'low' if low > high else 'high'} more often"
        caption = (
            f"{wording.percent(low)} of predictions were too low (right of zero), and "
            f"{wording.percent(high)} too high."
        )
    bins = result.regression.residuals
    return histogram(heading, caption, "Actual less predicted", bins, palette.lead)


def within_error(result: RunResult, palette: Palette) -> Plot | None:
    if not (detail := result.regression) or not detail.within.x:
        return None
    model, guess = detail.within, detail.baseline_within
    winner = wording.shorten(result.models[result.verdict.model].label, 24)
    half, most = detail.median_error, detail.error_of_nine_in_ten
    x = scale_for(
        [0, *model.x, *guess.x], f"Error in {short_quote(result.data.target)}", most=7, tight=True
    )
    lines = [
        dots([half, most], [0.5, 0.9], x, palette.lead, 5),
        Line(model.x, model.y, palette.lead, winner, 1.8),
        reference(guess.x, guess.y, result.models[BASELINE].label),
    ]
    heading = f"Nine predictions in ten are within {rounded(most)}"
    caption = (
        f"Half are within {rounded(half)}. Choose the error you can live with, and read "
        "off the share of rows that meet it. Higher is better."
    )
    return Plot(heading, caption, x, share_scale("Rows within that error"), lines)


def _spread_out(values: list[float]) -> list[float]:
    """A target with few values, such as a rating, would hide its rows behind each other."""
    levels = sorted(set(values))
    if not 1 < len(levels) <= min(_FEW_VALUES, len(values) / 10):
        return values
    reach, chance = min(high - low for low, high in pairwise(levels)) / 4, Random(0)
    return [value + chance.uniform(-reach, reach) for value in values]


def _fit_heading(points: Curve) -> str:
    """Compares how far apart the top and bottom quarters are, as predicted and in truth."""
    ordered = sorted(zip(points.y, points.x, strict=True), key=lambda point: point[0])
    quarter = max(len(ordered) // 4, 1)
    actual, predicted = (
        fmean(point[axis] for point in ordered[-quarter:])
        - fmean(point[axis] for point in ordered[:quarter])
        for axis in (0, 1)
    )
    if predicted < 0.1 * actual:
        return "Predictions barely follow the true values"
    if predicted < 0.75 * actual:
        return "Predictions fall short of the extremes"
    return "Predictions follow the true values"
