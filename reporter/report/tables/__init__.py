"""Every table, as cells of plain text for one template to set."""

from reporter.records import RunResult
from reporter.report.figures.palette import Palette
from reporter.report.tables import classes, columns, scores

# Each gives None, or an empty list, where the result has nothing for it.
TABLES = (
    scores.models,
    scores.naive_forecasts,
    scores.comparisons,
    scores.metrics,
    scores.segments,
    classes.confusion,
    classes.per_class,
    columns.weak_segments,
    columns.excluded,
    columns.columns,
)


def build_tables(result: RunResult, palette: Palette) -> dict[str, object]:
    return {build.__name__: build(result, palette) for build in TABLES}
