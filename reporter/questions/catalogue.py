"""The questions, and the choice among them."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from reporter.artifact.kept import KeptModel
from reporter.artifact.model_file import load_model
from reporter.config.settings import DataSettings, Settings
from reporter.history.store import History
from reporter.progress import Progress
from reporter.questions.evaluate import Evaluate
from reporter.questions.plan import Inputs, Plan
from reporter.questions.predict import Predict
from reporter.questions.source import PredictionSource
from reporter.runtime import Workers


class Question(Protocol):
    """Making one settles or refuses all that can be before any work. `init` stops there."""

    plan: Plan

    def workers(self) -> AbstractContextManager[Workers]: ...

    def predictions(self, workers: Workers, progress: Progress) -> PredictionSource: ...


def ask(inputs: Inputs, settings: Settings, history: History, progress: Progress) -> Question:
    return (Evaluate if settings.data.evaluates else Predict)(inputs, settings, history, progress)


def kept_model(data: DataSettings) -> KeptModel | None:
    return load_model(Path(data.model)) if data.model else None
