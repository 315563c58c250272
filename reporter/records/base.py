"""What all records are made of."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

FORMAT = 1
READING_RULES = 2  # since 2, 45% is 0.45
BASELINE = "baseline"
FEWEST_OF_A_CLASS = 10  # tested rows, for a rate or an interval to mean something

Task = Literal["binary", "multiclass", "regression"]
ColumnKind = Literal["number", "category", "date", "text"]
OutputKind = Literal["probability", "score", "label", "value"]
Scheme = Literal["kfold", "holdout", "group", "time", "given", "test"]
Status = Literal["signal", "no_signal", "suspect"]
Severity = Literal["info", "warning", "critical"]
ChangeStatus = Literal["first_run", "steady", "better", "worse", "not_comparable"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Estimate(Record):
    """A score with its 95% interval. None is undefined, or too few rows to say."""

    value: float | None
    low: float | None = None
    high: float | None = None


class Curve(Record):
    x: list[float]
    y: list[float]


class Histogram(Record):
    edges: list[float]
    counts: list[int]
