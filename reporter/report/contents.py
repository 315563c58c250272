"""Every chart and table of a report, by the name that templates and `result.chart` know it by."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from reporter.records import RunResult
from reporter.report.drawing.palette import Palette
from reporter.report.sections import (
    change,
    classes,
    classification,
    data,
    decision,
    drivers,
    gains,
    groups,
    insides,
    leaderboard,
    models,
    periods,
    profiles,
    regression,
)

Builder = Callable[[RunResult, Palette], Any]

# With its standard name. Each gives None, or an empty list, where the result has nothing for it.
CHARTS: dict[Builder, str] = {
    profiles.profiles: "",
    gains.buys: "",
    gains.gains: "Cumulative gains",
    gains.payoff: "Gain curve",
    gains.over_time: "Actual and predicted over time",
    leaderboard.leaderboard: "",
    leaderboard.training_gap: "Training and held-out scores",
    change.trend: "Trend",
    periods.by_period: "Monitoring",
    classification.roc: "ROC curve",
    classification.precision_recall: "Precision-recall curve",
    classification.calibration: "Calibration",
    classification.threshold: "Thresholds",
    classification.cost: "Cost curve",
    regression.predicted_against_actual: "Predicted against actual",
    regression.residuals: "Residuals",
    regression.within_error: "Error tolerance",
    drivers.importance: "Permutation importance",
    drivers.effects: "Partial dependence",
    insides.blend: "Stacking",
    insides.words: "",
    insides.coefficients: "Coefficients",
    insides.pruning: "Pruning",
    insides.out_of_bag: "Out-of-bag error",
    insides.tree: "Decision tree",
    data.target: "",
}
TABLES: dict[Builder, str] = {
    gains.buys_table: "",
    decision.outcomes: "",
    decision.tenths: "Deciles",
    models.models: "",
    models.naive_forecasts: "Naive forecasts",
    models.comparisons: "Paired tests",
    models.metrics: "",
    classes.confusion: "Confusion matrix",
    classes.per_class: "",
    drivers.weak_segments: "Weak segments",
    groups.segments: "",
    periods.periods: "",
    change.follow_up: "Follow-up",
    data.two_tables: "",
    data.excluded: "",
    data.columns: "",
}


def build(builders: dict[Builder, str], result: RunResult, palette: Palette) -> dict[str, Any]:
    def named(item: Any, name: str) -> Any:
        if isinstance(item, list):
            return [named(each, name) for each in item]
        return item and replace(item, name=name)

    return {each.__name__: named(each(result, palette), name) for each, name in builders.items()}
