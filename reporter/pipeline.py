"""The whole job, for every question: read, answer, compare with history, render, save."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from reporter.config.settings import Settings
from reporter.errors import InputError
from reporter.history import store
from reporter.progress import Progress
from reporter.records import RunResult, misses_floor
from reporter.report import rendering
from reporter.runtime import in_turn, open_background

if TYPE_CHECKING:
    from reporter.questions.assess import RunOutput
    from reporter.questions.plan import Inputs


def produce(settings: Settings, progress: Progress) -> store.SavedRun:
    folder, style, data = store.job_folder(settings), settings.report, settings.data
    store.ensure_writable(folder)
    with ExitStack() as stack:
        if style.pdf:  # first, so that it warms up while this process imports its libraries
            start = stack.enter_context(open_background("draws the report"))
            ready, warm = start(partial(rendering.check_ready, style)), start(rendering.warm_up)
        from reporter.data.sources import fetch, fetch_other

        progress.stage("Reading the data")
        payloads = fetch(data, settings.folder), fetch_other(data.predict), fetch_other(data.test)
        from reporter.decision.output import write_csv, write_workbook
        from reporter.decision.tested_rows import predictions_table
        from reporter.questions.catalogue import kept_model
        from reporter.questions.plan import Inputs

        if style.pdf:
            ready()
        inputs = Inputs(*payloads, kept_model(data))
        output = analyse(inputs, settings, progress, store.load_history(folder, progress))
        if style.pdf:
            progress.stage("Writing the report")
            warm()
            rendered = start(partial(rendering.render_files, output.result, style))

        def write(run_folder: Path) -> None:
            write_csv(predictions_table(output.checked.evaluation), run_folder / "predictions.csv")
            if output.rows:
                output.rows.save(run_folder)
            if listed := output.listed:
                write_csv(listed.table, run_folder / "scored.csv")
                write_workbook(listed, listed.scoring.workbook_rows, run_folder / "scored.xlsx")
            files, advice = rendered() if style.pdf else ({}, None)
            for name, content in files.items():
                (run_folder / name).write_bytes(content)
            if advice:
                progress.say(f"Warning: {advice}")

        run = store.save_run(folder, output.result, write)
    if data.save_model is None:
        return run
    try:
        _protect_model(output.result, data.save_model)
        keep_model(output, data.save_model)
    except InputError as error:  # the report is still worth having, and mailing
        return store.SavedRun(run.folder, run.result, unkept=error)
    return run


def analyse(
    inputs: "Inputs", settings: Settings, progress: Progress, history: store.History
) -> "RunOutput":
    """Writes nothing."""
    from reporter.questions.assess import assess
    from reporter.questions.catalogue import ask
    from reporter.questions.since import compared_with_history
    from reporter.verdict.action import with_action

    question = ask(inputs, settings, history, progress)
    with question.workers() as workers:
        output = assess(question.predictions(workers, progress), workers, progress)
        if output.model and settings.data.save_model:
            output.model.get(workers)
    output = compared_with_history(output, history)
    output = replace(output, result=with_action(output.result, output.checked.evaluation))
    for source in filter(None, (inputs.data, inputs.new, inputs.test)):
        source.confirm()
    return output


def _protect_model(result: RunResult, path: Path) -> None:
    """What is in use must not give way to a model that its own report doubts."""
    from reporter.artifact.model_file import load_model

    if path.exists() and misses_floor(result.findings):
        raise InputError(
            f"The new model misses --min-score, so {path} is as it was. To replace it all the "
            "same, leave that option out."
        )
    if path.exists() and result.verdict.status == "suspect" and not load_model(path).doubt:
        raise InputError(
            f"The new model is suspect and the kept one is not, so {path} is as it was. Settle the "
            "doubt with the option that the finding names, or name another file."
        )


def keep_model(output: "RunOutput", path: Path) -> None:
    from reporter.artifact.model_file import save_model

    if output.model is None:
        raise InputError(f"No model is recommended, so none was kept. {path} is as it was.")
    save_model(output.model.get(in_turn), path)
