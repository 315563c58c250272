"""Charts of how well scores separate classes, and of where to cut them."""

from dataclasses import dataclass
from typing import Literal

from reporter import wording
from reporter.records import FEWEST_OF_A_CLASS, ClassScores, Curve, Estimate, ModelResult, RunResult
from reporter.report.drawing.palette import INK, Palette
from reporter.report.drawing.plot import Line, Plot, dots, reference
from reporter.report.drawing.rows import left_over
from reporter.report.drawing.scale import scale_for, share_scale
from reporter.report.scores import ranked_models, score_of
from reporter.report.summary import short_quote, tested_positives

MOST_CURVES, MOST_MODELS = 7, 4
LEADING = 1.8  # the width of the line that matters
_CALIBRATION_HEADINGS = {
    "passed": "Its probabilities show no clear fault",
    "failed": "Do not take its probabilities at face value",
}


@dataclass(frozen=True)
class _Series:
    label: str
    curve: Curve
    area: Estimate
    colour: str


def roc(result: RunResult, palette: Palette) -> Plot | None:
    series, rest = _series(result, palette, "roc", "roc_auc")
    if not series:
        return None
    lines = [*_lines(result, series), reference([0, 1], [0, 1], "Guessing (0.50)")]
    if result.task == "binary":
        alarms, found = map(wording.percent, _operating_point(series[0].curve))
        heading = f"With {alarms} false alarms, it finds {found}"
        subject = f"{_positive(result)} rows found as more false alarms are allowed"
    else:
        heading = _class_heading(result, "roc_auc", "AUC")
        subject = "each class against the rest"
    caption = f"ROC curves, with AUC in the key: {subject}. Nearer the top left is better.{rest}"
    x, y = share_scale("False alarms (false positive rate)"), share_scale("Found (recall)")
    return Plot(heading, caption, x, y, lines)


def precision_recall(result: RunResult, palette: Palette) -> Plot | None:
    series, rest = _series(result, palette, "precision_recall", "average_precision")
    if not series:
        return None
    lines = _lines(result, series, steps=True)
    if result.task == "binary":
        positives, rows = tested_positives(result)
        share, curve = positives / max(rows, 1), series[0].curve
        lines.append(reference([0, 1], [share, share], f"Guessing ({share:.2f})"))
        points = list(zip(curve.x, curve.y, strict=True))
        found, right = map(wording.percent, next((p for p in points if p[0] >= 0.8), points[-1]))
        heading = f"When it finds {found}, {right} of flags are right"
        reading = f"Flags at random would be right {wording.percent(share)} of the time."
    else:
        heading = _class_heading(result, "average_precision", "Average precision")
        reading = "Nearer the top right is better."
    caption = f"Precision against recall, with average precision in the key. {reading}{rest}"
    x, y = share_scale("Found (recall)"), share_scale("Flags that are right (precision)")
    return Plot(heading, caption, x, y, lines)


def calibration(result: RunResult, palette: Palette) -> Plot | None:
    detail = result.classification
    if not detail or not (curve := detail.calibration) or not curve.x or not _worth_tuning(result):
        return None
    outcome = next((each.status for each in result.checks if each.code == "poor_calibration"), "")
    heading = _CALIBRATION_HEADINGS.get(outcome, "Its probabilities, against what happened")
    if any(finding.code == "latest_calibration" for finding in result.findings):
        heading = "Its probabilities are off in the latest period"
    ratios = [
        f"{name} is {wording.score_with_interval(estimate)}"
        for name, estimate in [
            ("observed over expected", detail.observed_to_expected),
            ("the slope", detail.calibration_slope),
        ]
        if estimate
    ]
    caption = f"{wording.capitalised(wording.listing(ratios))}; 1 is right. " if ratios else ""
    caption += "Steps that rest on few rows may be chance."
    lines = [
        Line(curve.x, curve.y, palette.lead, _winner(result), LEADING),
        reference([0, 1], [0, 1], "Perfect calibration"),
    ]
    return Plot(heading, caption, share_scale("Probability given"), share_scale("Observed"), lines)


def threshold(result: RunResult, palette: Palette) -> Plot | None:
    curve = result.classification and result.classification.thresholds
    if not curve or len(curve.threshold) < 2 or not _worth_tuning(result):
        return None
    cuts, chosen = curve.threshold, result.models[result.verdict.model].threshold
    defined = {cut: y for cut, y in zip(cuts, curve.precision, strict=True) if y is not None}
    lines = [
        Line(cuts, curve.recall, palette.lead, "Found", LEADING),
        Line(list(defined), list(defined.values()), palette.others[0], "Flags right", 1.2),
        Line(cuts, curve.false_positive_rate, INK, "False alarms"),
        *_chosen_cut(chosen, 0, 1),
    ]
    points = zip(cuts, curve.recall, curve.false_positive_rate, strict=True)
    # The example is the cut nearest to finding nine in ten, short of flagging every row.
    cut, found, alarms = min(points, key=lambda at: (at[2] == 1, abs(at[1] - 0.9), at[2]))
    heading = f"A threshold of {_cut(cut)} would find {wording.percent(found)}"
    caption = (
        f"It would also flag {wording.percent(alarms)} of the other rows. A lower threshold finds "
        f"more {_positive(result)} rows, and raises more false alarms."
    )
    return Plot(
        heading, caption, scale_for([*cuts, chosen], "Threshold"), share_scale("Rate"), lines
    )


def cost(result: RunResult, palette: Palette) -> Plot | None:
    costs = result.classification and result.classification.cost
    if not costs or not costs.by_threshold.x:
        return None
    curve, chosen = costs.by_threshold, result.models[result.verdict.model].threshold
    simple, rule = min((costs.flag_none, "flagging no row"), (costs.flag_all, "flagging every row"))
    x = scale_for([*curve.x, chosen], "Threshold")
    y = scale_for([0, simple, costs.model, *curve.y], "Cost per 100 rows", most=4)
    lines = [
        Line(curve.x, curve.y, palette.lead, _winner(result), LEADING),
        Line([x.low, x.high], [simple, simple], palette.others[0], rule.capitalize(), 1.2),
        *_chosen_cut(chosen, y.low, y.high),
    ]
    if chosen is not None:
        lines.insert(0, dots([chosen], [costs.model], x, palette.lead, 6))
    heading = f"It costs no less than {rule}"
    if costs.model < simple:
        heading = f"It costs {wording.percent(1 - costs.model / simple)} less than {rule}"
    caption = (
        f"If a false alarm costs 1 and a miss {wording.number(costs.ratio)}, 100 rows cost "
        f"{wording.number(costs.model)} with the model, {wording.number(costs.flag_none)} when "
        f"none is flagged and {wording.number(costs.flag_all)} when all are."
    )
    return Plot(heading, caption, x, y, lines)


def _series(
    result: RunResult, palette: Palette, kind: Literal["roc", "precision_recall"], area: str
) -> tuple[list[_Series], str]:
    """The best models' or the largest classes' curves, and a sentence about any others."""
    owners: list[ModelResult | ClassScores]
    if result.task == "binary" and not _too_few(result):
        names = ranked_models(result)
        owners, nouns = [result.models[name] for name in names], "models"
        colours = [palette.models[name] for name in names]
    elif result.task == "multiclass" and result.classification:
        classes = result.classification.per_class
        owners, nouns = [*sorted(classes, key=lambda each: -each.rows)], "classes"
        colours = [palette.lead, *palette.others]
    else:
        return [], ""
    areas = [owner.metrics.get(area, Estimate(value=None)) for owner in owners]
    if result.task == "binary":
        areas = [score_of(result, name, area) for name in names]
    series = [
        _Series(owner.label, curve, score, colour)
        for owner, score, colour in zip(owners, areas, colours, strict=False)
        if (curve := getattr(owner, kind)) and curve.x
    ][: MOST_MODELS if result.task == "binary" else MOST_CURVES]
    return series, left_over(len(series), len(owners), nouns)


def _lines(result: RunResult, series: list[_Series], *, steps: bool = False) -> list[Line]:
    widths = [LEADING, *[0.8] * len(series)] if result.task == "binary" else [1.2] * len(series)
    labels = wording.told_apart([each.label for each in series], 24)
    return [
        Line(
            each.curve.x,
            each.curve.y,
            each.colour,
            f"{label} \u200e({wording.number(each.area.value, 2)})",
            width,
            steps=steps,
        )
        for each, label, width in zip(series, labels, widths, strict=False)
    ]


def _class_heading(result: RunResult, metric: str, measure: str) -> str:
    """Over all the classes that can be scored, though only the largest are drawn."""
    classes = result.classification.per_class if result.classification else []
    scores = (each.metrics.get(metric) for each in classes if each.rows >= FEWEST_OF_A_CLASS)
    areas = [score.value for score in scores if score and score.value is not None]
    low, high = (wording.number(end(areas, default=None), 2) for end in (min, max))
    return f"{measure} is {low} for each" if low == high else f"{measure} runs from {low} to {high}"


def _operating_point(curve: Curve) -> tuple[float, float]:
    """A corner of the curve near 10% false alarms. No cut-off gives the lines between corners."""
    corners = [point for point in zip(curve.x, curve.y, strict=True) if point[1] > 0]
    within = [point for point in corners if point[0] <= 0.1]
    return max(within, key=lambda point: (point[1], -point[0])) if within else corners[0]


def _chosen_cut(chosen: float | None, low: float, high: float) -> list[Line]:
    return [] if chosen is None else [reference([chosen] * 2, [low, high], f"Used: {_cut(chosen)}")]


def _cut(value: float) -> str:
    return f"{value:,.4g}" if abs(value) < 1 else f"{value:,.6g}"


def _worth_tuning(result: RunResult) -> bool:
    return result.verdict.status != "no_signal" and not _too_few(result)


def _too_few(result: RunResult) -> bool:
    if result.task != "binary":
        return False
    positives, rows = tested_positives(result)
    return min(positives, rows - positives) < FEWEST_OF_A_CLASS


def _winner(result: RunResult) -> str:
    return wording.shorten(result.models[result.verdict.model].label, 24)


def _positive(result: RunResult) -> str:
    return short_quote(result.data.positive or "")
