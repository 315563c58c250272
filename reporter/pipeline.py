"""The whole job: read, plan, predict, assess and compare, render, save."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reporter.config.settings import Settings
from reporter.history import store
from reporter.progress import Progress
from reporter.report import rendering
from reporter.runtime import open_background, open_workers

if TYPE_CHECKING:
    from reporter.analysis.assess import RunOutput
    from reporter.data.table import Payload


def produce(settings: Settings, progress: Progress) -> store.SavedRun:
    folder, style = store.job_folder(settings), settings.report
    store.ensure_writable(folder)
    with ExitStack() as stack:
        if style.pdf:  # first, so that it warms up while this process imports its libraries
            start = stack.enter_context(open_background("draws the report"))
            ready, warm = start(partial(rendering.check_ready, style)), start(rendering.warm_up)
        from reporter.data.sources import fetch, fetch_new_rows

        progress.stage("Reading the data")
        payload, new = fetch(settings.data, settings.folder), fetch_new_rows(settings.data)
        from reporter.analysis.tables import write_csv

        if style.pdf:
            ready()
        output = analyse(payload, settings, progress, store.load_history(folder, progress), new=new)
        tables = {"predictions.csv": output.predictions, "scored.csv": output.scored}
        if style.pdf:
            progress.stage("Writing the report")
            warm()
            rendered = start(partial(rendering.render_files, output.result, style))

        def write(run_folder: Path) -> None:
            for name, table in tables.items():
                if table is not None:
                    write_csv(table, run_folder / name)
            files, advice = rendered() if style.pdf else ({}, None)
            for name, content in files.items():
                (run_folder / name).write_bytes(content)
            if advice:
                progress.say(f"Warning: {advice}")

        return store.save_run(folder, output.result, write)


def analyse(
    payload: "Payload",
    settings: Settings,
    progress: Progress,
    history: store.History,
    *,
    new: "Payload | None" = None,
    estimators: Mapping[str, Any] | None = None,
) -> "RunOutput":
    """Writes nothing."""
    from reporter.analysis.assess import assess
    from reporter.analysis.from_models import fit_models
    from reporter.analysis.plan import make_plan
    from reporter.analysis.validation import evaluation_of
    from reporter.data.reading import read_table

    table, options = read_table(payload, settings.data), settings.evaluation
    plan = make_plan(table, settings, history, progress, estimators, new)
    if plan.external:
        evaluation = evaluation_of(plan, *plan.external.predictions(plan.metric))
        output = assess(plan, evaluation, None, history, progress)
    else:
        cells = len(plan.dataset) * len(plan.dataset.features)
        custom = any(model.custom for model in plan.models)
        with open_workers(options.jobs, options.scheduler, cells=cells, custom=custom) as workers:
            refitter = fit_models(plan, workers, progress)
            output = assess(plan, refitter.evaluation, refitter, history, progress)
    for source in filter(None, (payload, new)):
        source.confirm()
    return output
