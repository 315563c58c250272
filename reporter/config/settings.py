"""What can be set, and its defaults."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from reporter.config.email import EmailSettings
from reporter.config.section import Section, without_none

# Keys that a job file has and the command line does not.
JOB_ONLY = frozenset(
    {"query", "max_age_days", "password_env", "password_command", "token_env", "token_command"}
)


class DataSettings(Section):
    source: str | None = None  # None when Python passes a DataFrame
    query: str | None = None
    password_env: str | None = None  # for the user named in the source's URL
    password_command: str | None = None
    token_env: str | None = None  # a bearer token for an http(s) source
    token_command: str | None = None
    max_age_days: float | None = Field(default=None, gt=0)

    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = ()
    dayfirst: bool | None = None
    decimal: Literal["point", "comma", ".", ","] | None = None

    target: str | None = None
    task: Literal["classification", "regression"] | None = None
    positive: str | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    id: tuple[str, ...] = ()
    category: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None
    series: tuple[str, ...] = ()
    predict: str | None = None

    truth: str | None = None
    prediction: tuple[str, ...] = ()
    probability: tuple[str, ...] = ()
    segment: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        """The columns to read as labels, exactly as typed."""
        return (*self.id, *self.category, *self.text)

    @property
    def evaluates(self) -> bool:
        """The table holds predictions made elsewhere, so nothing is fitted."""
        return bool(self.truth or self.prediction or self.probability or self.segment)


class EvaluationSettings(Section):
    models: tuple[str, ...] = ()
    metric: str | None = None
    folds: int | None = Field(default=None, ge=2, le=100)
    holdout: float | None = Field(default=None, gt=0, lt=1)
    threshold: float | None = Field(default=None, allow_inf_nan=False)
    cost_ratio: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    seed: int = Field(default=0, ge=0, lt=2**32)
    jobs: int | None = Field(default=None, ge=1)
    scheduler: str | None = None
    strict: bool = False

    @property
    def cut_option(self) -> str | None:
        """The option that chose a threshold, if one did."""
        if self.cost_ratio is not None:
            return "--cost-ratio"
        return None if self.threshold is None else "--threshold"

    @property
    def probability_threshold(self) -> float:
        """A cost ratio gives the cut at which flagging and not flagging cost the same.

        It follows from the ratio alone, so it cannot be tuned to the rows it is scored on.
        """
        if self.cost_ratio is not None:
            return round(1 / (1 + self.cost_ratio), 6)
        return 0.5 if self.threshold is None else self.threshold

    @field_validator("models")
    @classmethod
    def _split_models(cls, models: tuple[str, ...]) -> tuple[str, ...]:
        names = [name.strip() for text in models for name in text.split(",") if name.strip()]
        return tuple(dict.fromkeys(name if ":" in name else name.lower() for name in names))


class ReportSettings(Section):
    pdf: bool = True
    title: str | None = None
    author: str | None = None
    logo: Path | None = None
    accent: str | None = None
    paper: Literal["a4", "letter"] = "a4"
    sections: tuple[str, ...] | None = None
    intended_use: str | None = None
    templates: Path | None = None


class Settings(Section):
    name: str
    output: Path = Path("output")
    job_file: Path | None = None  # absolute
    folder: Path | None = None  # the job file's, where its commands run
    demo: bool = False
    data: DataSettings = DataSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    report: ReportSettings = ReportSettings()
    email: EmailSettings | None = None


@cache
def known_keys() -> dict[str, list[str]]:
    """A job file's keys by section, where "" is the top of the file."""
    sections = {
        name: [field.alias or key for key, field in section.model_fields.items()]
        for name, outer in Settings.model_fields.items()
        if issubclass(section := without_none(outer.annotation), Section)
    }
    return {"": ["name", "output", *sections], **sections}


Options = Mapping[str, Any]
