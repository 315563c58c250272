"""The whole job: read, analyse, compare with earlier runs, render, save."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from reporter.config.settings import Settings
from reporter.history.store import SavedRun, ensure_writable, job_folder, past_runs, save_run
from reporter.progress import Progress
from reporter.records import RunResult
from reporter.report.press import Writers, open_press

if TYPE_CHECKING:
    from reporter.analysis.study import Study
    from reporter.data.payload import Payload


def produce(settings: Settings, progress: Progress) -> SavedRun:
    folder = job_folder(settings)
    ensure_writable(folder)
    # The press warms up in another process while this one imports the numerical libraries.
    with open_press(settings.report) as press:
        from reporter.data.sources import fetch, fetch_new_rows

        progress.stage("Reading the data")
        payload, new = fetch(settings.data, settings.folder), fetch_new_rows(settings.data)

        from reporter.analysis.tables import write_csv

        press.require_ready()
        earlier = [run.result for run in past_runs(folder, progress)]
        study = analyse(payload, settings, progress, new=new, earlier=earlier)
        tables = {"predictions.csv": study.predictions, "scored.csv": study.scored}
        files: Writers = {
            name: partial(write_csv, t) for name, t in tables.items() if t is not None
        }
        return save_run(folder, study.result, files | press.files(study.result, progress))


def analyse(
    payload: "Payload",
    settings: Settings,
    progress: Progress,
    *,
    new: "Payload | None" = None,
    estimators: Mapping[str, Any] | None = None,
    earlier: Sequence[RunResult] = (),
) -> "Study":
    """Writes nothing."""
    from reporter.analysis.fitted import study_models
    from reporter.analysis.given import study_predictions
    from reporter.data.reading import read_table
    from reporter.history.change import describe_change

    table = read_table(payload, settings.data)
    if settings.data.evaluates:
        study = study_predictions(table, settings, progress, earlier=earlier)
    else:
        study = study_models(
            table, settings, progress, estimators=estimators or {}, new=new, earlier=earlier
        )
    change = describe_change(study.result, earlier)
    return replace(study, result=study.result.model_copy(update={"change": change}))
