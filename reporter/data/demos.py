"""The tables that come with the package."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from reporter.config.settings import (
    DataSettings,
    DecisionSettings,
    EvaluationSettings,
    ReportSettings,
    Settings,
)

TABLES = Path(__file__).with_name("demo_tables")


@dataclass(frozen=True)
class Demo:
    name: str
    title: str
    target: str
    task: Literal["classification", "regression"]
    positive: str | None = None
    prices: DecisionSettings | None = None  # made up, as the report says
    noun: str | None = None

    def settings(self, output: Path, pdf: bool) -> Settings:
        return Settings(
            name=self.name,
            output=output,
            demo=True,
            data=DataSettings(
                source=str(TABLES / f"{self.name}.csv"),
                target=self.target,
                task=self.task,
                positive=self.positive,
            ),
            evaluation=EvaluationSettings(models=("all",)),
            decision=self.prices or DecisionSettings(),
            report=ReportSettings(
                title=self.title, pdf=pdf, noun=self.noun, unit="$" if self.prices else None
            ),
        )


DEMOS = {
    demo.name: demo
    for demo in (
        Demo(
            "sonar",
            "Telling mines from rocks by sonar",
            "object",
            "classification",
            "M",
            DecisionSettings(value=10_000, action_cost=5000),
            "contacts",
        ),
        Demo(
            "red-wine",
            "Red wine quality from laboratory tests",
            "quality",
            "regression",
            noun="wines",
        ),
        Demo(
            "white-wine",
            "White wine quality from laboratory tests",
            "quality",
            "regression",
            noun="wines",
        ),
    )
}
