"""What the model leans on, and where it does worse."""

from reporter import wording
from reporter.records import Estimate, Importance, RunResult, SegmentScores
from reporter.report.drawing.palette import GREY, Palette, tint
from reporter.report.drawing.rows import Bars, Row, left_over, places_of_largest
from reporter.report.drawing.table import Column, Table, cells, dash_note, score_cell, words
from reporter.report.scores import ranked_models, shared_places
from reporter.report.summary import short_quote

MOST_COLUMNS = 10
MOST_SEGMENTS = 6
MOST_LEVELS = 12
MOST_SEGMENT_MODELS = 4


def importance(result: RunResult, palette: Palette) -> Bars | None:
    drivers = result.drivers
    if not (shown := drivers.importance[:MOST_COLUMNS]):
        return None
    places = places_of_largest([each.value for each in shown])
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


def _importance_heading(ranked: list[Importance]) -> str:
    first, names = ranked[0], [each.column for each in ranked]
    if first.value <= first.spread:
        return "No single column stands out"
    if len(ranked) > 1 and ranked[1].value > 0.7 * first.value:
        return f"{short_quote(names[0], names)} and {short_quote(names[1], names)} matter most"
    return f"{short_quote(names[0], names)} matters most"


def weak_segments(result: RunResult, _: Palette) -> Table | None:
    if not (found := result.drivers.weak_segments):
        return None
    regression = result.task == "regression"
    error = wording.number if regression else wording.percent
    rows = [
        cells(
            f"{wording.quote(each.column)} {each.condition}",
            f"{each.rows:,}",
            error(each.error),
            error(each.error_elsewhere),
        )
        for each in found[:MOST_SEGMENTS]
    ]
    first = found[0]
    size = "higher"
    if first.error_elsewhere:
        size = f"{first.error / first.error_elsewhere:.1f} times as high"
    measure = "Average error" if regression else "Rows wrong"
    return Table(
        f"Errors are {size} where {short_quote(first.column)} {first.condition}",
        "Groups of rows where the model does worse than its own scores imply. Trust it less there."
        + left_over(len(rows), len(found), "groups"),
        [words("Where", 55), Column("Rows"), Column(measure, 17), Column("Elsewhere")],
        rows,
    )


def segments(result: RunResult, _: Palette) -> list[Table]:
    by_column: dict[str, list[SegmentScores]] = {}
    for segment in result.drivers.segments:
        by_column.setdefault(segment.column, []).append(segment)
    return [_segment_table(result, levels) for levels in by_column.values()]


def _segment_table(result: RunResult, levels: list[SegmentScores]) -> Table:
    names, metric = (
        ranked_models(result)[:MOST_SEGMENT_MODELS],
        result.metrics[result.verdict.metric],
    )
    shown = sorted(levels, key=lambda level: -level.rows)[:MOST_LEVELS]
    scores = [[level.scores.get(name, Estimate(value=None)) for name in names] for level in shown]
    labels = wording.told_apart([level.level for level in shown])
    places = shared_places([row[0] for row in scores])
    rows = [
        [
            *cells(label, f"{level.rows:,}"),
            *(score_cell(score, places) for score in row),
        ]
        for level, label, row in zip(shown, labels, scores, strict=True)
    ]
    column = short_quote(levels[0].column)
    heading = f"{wording.capitalised(metric.label)} by {column}"
    if len(known := [row[0].value for row in scores if row[0].value is not None]) > 1:
        low, high = (wording.number(end, places) for end in (min(known), max(known)))
        heading += f" runs from {low} to {high}"
    caption = "Small figures are 95% intervals; where they overlap, the gap may be chance."
    titles = [Column(wording.shorten(result.models[name].label, 32)) for name in names]
    return Table(
        heading,
        caption + dash_note(rows) + left_over(len(shown), len(levels), "values"),
        [words(wording.shorten(levels[0].column), 28), Column("Rows", 10), *titles],
        rows,
    )
