"""The errors of each `--segment` column's groups."""

from reporter import wording
from reporter.records import Estimate, RunResult, SegmentScores
from reporter.report.drawing.palette import Palette
from reporter.report.drawing.table import Cell, Column, Table, cells, dash_note, score_cell, words
from reporter.report.scores import ranked_models, shared_places
from reporter.report.summary import flagging_rule, short_quote

MOST_MODELS = 4
_NOTHING = Estimate(value=None)
_TITLES = {
    "share_flagged": "Flagged",
    "observed_to_expected": "Observed / expected",
    "bias": "Bias (too high by)",
}


def segments(result: RunResult, _: Palette) -> list[Table]:
    """A table for each column. Given models, which were not chosen here, each get their own."""
    by_column: dict[str, list[SegmentScores]] = {}
    for segment in result.drivers.segments:
        by_column.setdefault(segment.column, []).append(segment)
    names = ranked_models(result)[: MOST_MODELS if result.validation.external else 1]
    return [_table(result, levels, name) for levels in by_column.values() for name in names]


def _table(result: RunResult, levels: list[SegmentScores], name: str) -> Table:
    headline = result.verdict.metric
    figures = [
        {headline: each.scores.get(name, _NOTHING)} | each.metrics.get(name, {}) for each in levels
    ]
    keys = list(levels[0].metrics.get(name, ())) or [headline]
    keys = [key for key in keys if any(each[key].value is not None for each in figures)]
    places = {key: shared_places([each[key] for each in figures]) for key in keys}
    if result.task != "regression":
        places = dict.fromkeys(keys, 2)
    cases, labels = (
        levels[0].cases is not None,
        wording.told_apart([each.level for each in levels], 40),
    )
    rows = [
        [
            *cells(label, f"{level.rows:,}"),
            *([Cell(f"{level.cases:,}")] if cases else []),
            *(score_cell(each[key], places[key]) for key in keys),
        ]
        for label, level, each in zip(labels, levels, figures, strict=True)
    ]
    titles = [_TITLES.get(key) or wording.capitalised(result.metrics[key].label) for key in keys]
    caption = f"For {wording.shorten(result.models[name].label)}. Small figures are 95% intervals."
    if result.task == "binary" and result.models[name].confusion is None:
        caption += " Its scores have no cut-off, so give --threshold for the error rates."
    caption += f" {flagging_rule(result)}".rstrip() * (name == result.verdict.model)
    unsure = (
        c for c in result.checks if c.code == "unequal_errors" and c.status == "not_applicable"
    )
    caption += "".join(f" {check.detail}" for check in unsure)
    columns = [words(wording.shorten(levels[0].column, 30), 16), Column("Rows", 7)]
    columns += [*[Column("Cases", 7)] * cases, *map(Column, titles)]
    heading = _heading(result, levels[0].column, figures, places)
    return Table(heading, caption + dash_note(rows), columns, rows)


def _heading(
    result: RunResult, column: str, figures: list[dict[str, Estimate]], places: dict[str, int]
) -> str:
    """Only groups that are large enough for an interval count."""
    key = next(
        (
            k
            for k in ("false_positive_rate", "mae", "accuracy", *places)
            if k in places and k in result.metrics
        ),
        None,
    )
    known = [
        e.value
        for each in figures
        if key and (e := each[key]).value is not None and e.low is not None
    ]
    if key is None or len(known) < 2:
        return f"Scores by {short_quote(column)}"
    low, high = (wording.number(end(known), places[key]) for end in (min, max))
    shown = (value for each in figures if (value := each[key].value) is not None)
    which = " in the larger groups" * any(not min(known) <= v <= max(known) for v in shown)
    spread = f"is {low}" if low == high else f"runs from {low} to {high}"
    return f"By {short_quote(column)}, {result.metrics[key].label} {spread}{which}"
