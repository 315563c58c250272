"""Tables about the data's columns."""

from reporter import wording
from reporter.records import ColumnSummary, RunResult
from reporter.report.figures.palette import Palette
from reporter.report.figures.rows import left_over
from reporter.report.summary import short_quote
from reporter.report.tables.table import Column, Table, cells, words

MOST_COLUMNS = 12
MOST_SEGMENTS = 6
MOST_NAMES = 12
_REASONS = {
    "identifier": "Identifies rows, or is free text",
    "target_leak": "Gives the answer away",
    "constant_column": "The same in every row, or all blank",
    "ignored": "Ignored on request",
    "group": "Defines the groups",
    "ambiguous_dates": "Dates that can be read in two ways",
}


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


def excluded(result: RunResult, _: Palette) -> Table | None:
    by_reason: dict[str, list[str]] = {}
    for name, code in result.data.excluded.items():
        by_reason.setdefault(_REASONS.get(code, code.replace("_", " ").capitalize()), []).append(
            name
        )
    if not by_reason:
        return None
    return Table(
        f"{wording.count(len(result.data.excluded), 'column was', 'columns were')} left out",
        "",
        [words("Why", 34), words("Columns")],
        [cells(why, wording.quote_all(names, MOST_NAMES)) for why, names in by_reason.items()],
    )


def columns(result: RunResult, _: Palette) -> Table | None:
    data = result.data
    if not data.columns:
        return None
    shown, caption = data.columns, ""
    if len(shown) > MOST_COLUMNS:
        leading = [data.target, *(each.column for each in result.drivers.importance)]
        rank = {name: place for place, name in enumerate(leading)}
        shown = sorted(shown, key=lambda each: rank.get(each.name, len(rank)))[:MOST_COLUMNS]
        which = "most important" if result.drivers.importance else "first"
        rest = left_over(len(shown), len(data.columns), "columns")
        caption = f"The target and the {which} columns.{rest} All are in result.json."
    rows = [
        cells(
            wording.shorten(column.name, 54),
            column.kind.capitalize(),
            f"{column.missing:,}",
            f"{column.distinct:,}",
            "Not shown" if data.excluded.get(column.name) == "identifier" else _values(column),
        )
        for column in shown
    ]
    caption += " The ends of a range are rounded where few rows have them."
    gaps = sum(column.missing > 0 for column in data.columns)
    titles = [words("Column", 30), words("Kind", 11), Column("Blank", 10), Column("Distinct", 11)]
    return Table(
        f"{wording.count(len(data.columns), 'column')}, {gaps or 'none'} with blanks",
        caption.strip(),
        [*titles, words("Values")],
        rows,
    )


def _values(column: ColumnSummary) -> str:
    if isinstance(column.min, str) and isinstance(column.max, str):
        return f"{column.min[:10]} to {column.max[:10]}"
    if isinstance(column.min, float) and isinstance(column.max, float):
        return _range_and_mean(column.min, column.max, column.mean or 0)
    if column.levels and column.kind == "category":
        level = max(column.levels, key=column.levels.__getitem__)
        return f"Commonest: {short_quote(level)} ({column.levels[level]:,})"
    return "Not shown" if column.distinct else "All blank"


def _range_and_mean(low: float, high: float, mean: float) -> str:
    if all(end.is_integer() and 1800 <= end <= 2200 for end in (low, high)):  # years
        return f"{low:.0f} to {high:.0f}, mean {mean:.0f}"
    if abs(mean) < (high - low) * 1e-6 and low < 0:  # what rounding leaves of a centred column
        mean = 0
    return f"{wording.number(low)} to {wording.number(high)}, mean {wording.number(mean)}"
