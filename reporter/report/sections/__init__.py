"""The sections after page one. Each is drawn by `templates/sections/<name>.html.j2`."""

from collections.abc import Callable
from dataclasses import dataclass

from reporter.records import Insides, RunResult

PAGE_ONE = "summary"


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    applies: Callable[[RunResult], bool] = lambda _: True


def _ranks_rows(result: RunResult) -> bool:
    tenths = result.classification and result.classification.tenths
    return bool(result.scoring or (tenths and result.verdict.status != "no_signal"))


SECTIONS = (
    Section(
        "change",
        "What has changed",
        lambda r: bool(r.change.trend[1:] or r.change.drift or r.follow_up),
    ),
    Section(
        "drivers",
        "What drives the predictions",
        lambda r: bool(r.drivers.importance or r.drivers.weak_segments),
    ),
    Section(
        "decision",
        "Acting on the scores",
        _ranks_rows,
    ),
    Section("classification", "Right and wrong answers", lambda r: r.task != "regression"),
    Section("regression", "The size of the errors", lambda r: r.task == "regression"),
    Section("groups", "Group by group", lambda r: bool(r.drivers.segments)),
    Section("periods", "Period by period", lambda r: len(r.periods) > 1),
    Section("models", "Models compared"),
    Section("insides", "Inside the models", lambda r: r.insides != Insides()),
    Section("data", "Data"),
    Section("checks", "Checks"),
    Section("method", "Method"),
)


def chosen_sections(result: RunResult, names: tuple[str, ...] | None) -> list[Section]:
    """Those with something to show, in the order asked for."""
    available = {section.name: section for section in SECTIONS if section.applies(result)}
    wanted = available if names is None else dict.fromkeys(names)
    return [available[name] for name in wanted if name in available]
