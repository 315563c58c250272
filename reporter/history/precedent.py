"""What a job's earlier runs assumed about its target."""

import shlex
from collections.abc import Sequence

from reporter.data.target import Precedent
from reporter.records import RunSummary


def precedent_for(target: str, earlier: Sequence[RunSummary]) -> Precedent:
    """`earlier` is oldest first. A choice that was made by an option sets no precedent."""

    def latest_without(option: str) -> RunSummary | None:
        runs = (run for run in reversed(earlier) if run.data.target == target)
        return next((r for r in runs if option not in shlex.split(r.reproduction.command)), None)

    by_task, by_class = latest_without("--task"), latest_without("--positive")
    return Precedent(
        task=by_task.task if by_task else None,
        positive=by_class.data.positive if by_class else None,
    )
