"""Every chart, with a heading and a caption worded from its data."""

from reporter.records import RunResult
from reporter.report.figures import classification, columns, insides, regression, scores, tree
from reporter.report.figures.palette import Palette
from reporter.report.figures.pictures import leaderboard_png, trend_png
from reporter.report.figures.plot import warm_up_figures

__all__ = ["draw_charts", "leaderboard_png", "trend_png", "warm_up_figures"]

# Each gives None, or an empty list, where the result has nothing for it.
CHARTS = (
    scores.leaderboard,
    scores.training_gap,
    scores.trend,
    classification.roc,
    classification.precision_recall,
    classification.calibration,
    classification.threshold,
    classification.cost,
    regression.predicted_against_actual,
    regression.residuals,
    regression.within_error,
    columns.importance,
    columns.coefficients,
    columns.target,
    tree.tree,
    insides.pruning,
    insides.out_of_bag,
)


def draw_charts(result: RunResult, palette: Palette) -> dict[str, object]:
    return {draw.__name__: draw(result, palette) for draw in CHARTS}
