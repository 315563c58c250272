"""A stored result without its bulk, so that hundreds load quickly and in little memory."""

from typing import Any

from pydantic import Field

from reporter import records


def _unread(default: object) -> Any:
    """A field that keeps its default, because no stored key has its alias."""
    return Field(default=default, validation_alias="(unread)")


class _Data(records.DataSummary):
    columns: list[records.ColumnSummary] = _unread([])
    row_sample: records.RowSample | None = _unread(None)


class _Model(records.ModelResult):
    confusion: list[list[int]] | None = _unread(None)
    roc: records.Curve | None = _unread(None)
    precision_recall: records.Curve | None = _unread(None)


class _Classification(records.Classification):
    per_class: list[records.ClassScores] = _unread([])
    calibration: records.Curve | None = _unread(None)
    thresholds: records.ThresholdCurve | None = _unread(None)


class _Change(records.Change):
    trend: list[records.TrendPoint] = _unread([])


class Outline(records.RunResult):
    data: _Data
    models: dict[str, _Model]  # type: ignore[assignment]  # read-only, so narrowing is safe
    classification: _Classification | None = None
    regression: records.Regression | None = _unread(None)
    drivers: records.Drivers = _unread(records.Drivers())
    insides: records.Insides = _unread(records.Insides())
    change: _Change = _Change()
