"""Charts about the table's columns."""

from reporter import wording
from reporter.records import Coefficients, Estimate, Importance, RunResult
from reporter.report.figures.palette import GREY, Palette, tint
from reporter.report.figures.plot import Plot, histogram
from reporter.report.figures.rows import Bars, Row, left_over
from reporter.report.summary import short_quote

MOST_COLUMNS = 10
MOST_TERMS = 8
MOST_CLASSES = 8


def importance(result: RunResult, palette: Palette) -> Bars | None:
    drivers = result.drivers
    if not (shown := drivers.importance[:MOST_COLUMNS]):
        return None
    places = _places([each.value for each in shown])
    rows = [
        Row(
            each.column,
            each.value,
            wording.number(each.value, places),
            tint(palette.lead, 0.75) if each.value > each.spread else tint(GREY, 0.6),
            span=(max(each.value - each.spread, min(each.value, 0)), each.value + each.spread),
            note=each.effect,
        )
        for each in shown
    ]
    info = result.metrics.get(drivers.importance_metric)
    caption = (
        f"How much worse {info.label if info else drivers.importance_metric} gets when a column is "
        "shuffled, give or take one standard error (grey if that reaches zero). This shows what "
        "the model uses, not what causes the outcome, and similar columns hide each other."
    )
    rest = left_over(len(shown), len(result.data.features), "columns")
    return Bars(_importance_heading(shown), caption + rest, rows)


def coefficients(result: RunResult, palette: Palette) -> list[Bars]:
    return [_weights(each, result, palette) for each in result.insides.coefficients if each.terms]


def target(result: RunResult, palette: Palette) -> Bars | Plot | None:
    data, name = result.data, short_quote(result.data.target)
    if (bins := data.target_histogram) and sum(bins.counts):
        column = next((each for each in data.columns if each.name == data.target), None)
        heading, caption = f"How {name} is spread", "Rows at each value of the target."
        if column and isinstance(column.min, float) and isinstance(column.max, float):
            low, high, mean = map(wording.number, (column.min, column.max, column.mean))
            heading = f"{name} runs from about {low} to {high}"
            caption = f"Its mean is {mean}, and its standard deviation {wording.number(column.sd)}."
        return histogram(heading, caption, name, bins, palette.legible_accent)
    if not data.classes or not data.class_rows:
        return None
    classes = sorted(zip(data.classes, data.class_rows, strict=True), key=lambda each: -each[1])
    total, colour = sum(data.class_rows), tint(palette.legible_accent, 0.75)
    rows = [Row(label, size, f"{size:,}", colour) for label, size in classes[:MOST_CLASSES]]
    label, size = next((each for each in classes if each[0] == data.positive), classes[0])
    role = "the class of interest" if label == data.positive else "the largest class"
    return Bars(
        f"{wording.percent(size / total)} of rows are {short_quote(label)}",
        f"Rows for each value of {name}; {short_quote(label)} is {role}."
        + left_over(len(rows), len(classes), "classes"),
        rows,
    )


def _importance_heading(ranked: list[Importance]) -> str:
    first = ranked[0]
    if first.value <= first.spread:
        return "No single column stands out"
    if len(ranked) > 1 and ranked[1].value > 0.7 * first.value:
        return f"{short_quote(first.column)} and {short_quote(ranked[1].column)} matter most"
    return f"{short_quote(first.column)} matters most"


def _weights(weights: Coefficients, result: RunResult, palette: Palette) -> Bars:
    colour, places = palette.models.get(weights.model, GREY), _places(weights.values)
    rows = [
        Row(term, value, wording.number(value, places), tint(colour, 0.85 if value > 0 else 0.45))
        for term, value in zip(weights.terms[:MOST_TERMS], weights.values, strict=False)
    ]
    return Bars(
        f"{result.models[weights.model].label}: largest coefficients",
        f"Largest: {wording.shorten(weights.terms[0], 48)}. Bars are the change in "
        f"{weights.unit} for a category, or for one standard deviation of a number."
        + left_over(len(rows), weights.total, "terms"),
        rows,
    )


def _places(values: list[float]) -> int:
    """Enough for two or three digits of the largest."""
    largest = max(map(abs, values))
    return wording.places_for(Estimate(value=largest, low=0, high=largest / 12))
