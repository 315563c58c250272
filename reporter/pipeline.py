"""The whole job, for every question: read, answer, compare with history, render, save."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from reporter.config.settings import Settings
from reporter.errors import STRICT_FAILURE, InputError
from reporter.history import store
from reporter.progress import Progress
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
        output = analyse(inputs, settings, progress, store.load_history(folder, progress, settings))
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
                in_doubt = output.result.verdict.in_doubt or bool(listed.doubts)
                rows, path = listed.scoring.workbook_rows, run_folder / "scored.xlsx"
                write_workbook(listed, rows, path, in_doubt=in_doubt)
            files, advice = rendered() if style.pdf else ({}, None)
            for name, content in files.items():
                (run_folder / name).write_bytes(content)
            if advice:
                progress.say(f"Warning: {advice}")

        run = store.save_run(folder, output.result, write)
    if data.save_model is None:
        return run
    try:
        keep_model(output, data.save_model)
    except InputError as error:  # the report is still worth having, and mailing
        if settings.evaluation.strict and run.result.verdict.in_doubt:
            error.exit_status = STRICT_FAILURE
        return store.SavedRun(run.folder, run.result, unkept=error)
    return run


def analyse(
    inputs: "Inputs", settings: Settings, progress: Progress, history: store.History
) -> "RunOutput":
    """Writes nothing."""
    from reporter.decision.status import reasons_for_doubt
    from reporter.questions.assess import assess
    from reporter.questions.catalogue import ask
    from reporter.questions.since import compared_with_history
    from reporter.verdict.action import concluded

    question = ask(inputs, settings, history, progress)
    with question.workers() as workers:
        output = assess(question.predictions(workers, progress), workers, progress)
        if output.model and settings.data.save_model:
            output.model.get(workers)
    output = compared_with_history(output, history)
    doubts = reasons_for_doubt(output.result, history.previous, wants_list=settings.wants_list)
    result = concluded(output.result, doubts, output.checked.evaluation, history.previous)
    output = replace(output, result=result)
    if output.model:
        output.model.doubts = doubts
    for source in filter(None, (inputs.data, inputs.new, inputs.test)):
        source.confirm()
    return output


def keep_model(output: "RunOutput", path: Path) -> None:
    from reporter.artifact.model_file import save_model

    if output.model is None:
        raise InputError(f"No model is recommended, so none was kept. {path} is as it was.")
    save_model(output.model.get(in_turn), path)
