"""Writing a job file, and listing a job's runs."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from reporter.cli.options import Json

if TYPE_CHECKING:
    from reporter.config.settings import DataSettings, Settings
    from reporter.data.table import Table
    from reporter.history.store import PastRun


def write_job(options: Mapping[str, Any]) -> None:
    """Checks the options against the data, then writes NAME.toml in the working folder."""
    import shlex

    from reporter.cli.console import say, show
    from reporter.config.job_template import job_text, without_secrets
    from reporter.config.options import settings_from_options
    from reporter.errors import InputError
    from reporter.wording import quote

    settings = settings_from_options(options)
    path = Path(f"{settings.name}.toml")
    taken = InputError(f"{path} already exists. Edit it, or choose another name with --name.")
    if path.exists():
        raise taken
    pinned, variables = without_secrets(_pinned(settings))
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(job_text(pinned))
    except FileExistsError:
        raise taken from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Use another folder.") from None

    show(f"Wrote {path}")
    if pinned.data.target and not settings.data.target:
        say(f"The target is the last column, {quote(pinned.data.target)}. Edit it if need be.")
    for variable, content in variables.items():
        say(f"No secret is in the file. Set the variable {variable} to {content}.")
    job = shlex.quote(str(path))
    say("Fill in its [email] section if you want the report mailed. Then:")
    say(f"  reporter run {job}")
    say(f'  reporter schedule add {job} "0 7 * * 1"    # Mondays at 07:00')


def _pinned(settings: "Settings") -> "Settings":
    """With columns, task and positive class by name, so that later data cannot move them."""
    from reporter.analysis.plan import make_plan
    from reporter.config.locations import STANDARD_INPUT
    from reporter.data.reading import read_table
    from reporter.data.sources import fetch
    from reporter.errors import InputError
    from reporter.history.store import job_folder, load_history
    from reporter.progress import Progress

    data, silent = settings.data, Progress()
    if STANDARD_INPUT in (data.source, data.predict):
        raise InputError("A job cannot read standard input. Save the table, and name the file.")
    table = read_table(fetch(data), data)
    target = make_plan(
        table, settings, load_history(job_folder(settings), silent), silent
    ).dataset.target
    choices = {
        "task": "classification" if target.classes else "regression",
        "positive": target.positive,
    }
    pinned = data.model_copy(update=_column_names(table, data) | choices)
    return settings.model_copy(update={"data": pinned})


def _column_names(table: "Table", data: "DataSettings") -> dict[str, str | tuple[str, ...]]:
    names: dict[str, str | tuple[str, ...]] = {}
    for key in ("target", "truth", "group", "time"):
        if reference := getattr(data, key):
            names[key] = table.column(reference, f"--{key}")
    for key in ("ignore", "keep", "series", "prediction", "probability", "segment"):
        names[key] = tuple(table.column(item, f"--{key}") for item in getattr(data, key))
    if not (data.target or data.truth):
        names["target"] = str(table.frame.columns[-1])
    return names


def history(
    job: Annotated[Path, Argument(metavar="JOB.toml", help="The job file.")],
    as_json: Json = False,
) -> None:
    """List a job's past runs, oldest first."""
    import json

    from reporter.cli.console import open_progress, print_table, say, show
    from reporter.config.options import settings_from_options
    from reporter.history.store import job_folder, past_runs

    folder = job_folder(settings_from_options({}, job))
    with open_progress() as progress:
        runs = past_runs(folder, progress)
    if as_json:
        show(json.dumps([_as_record(run) for run in runs], indent=2))
    elif runs:
        headers = ["Run", "Rows", "Verdict", "Best model", "Score", "Change"]
        print_table(headers, [_as_row(run) for run in runs], right=[1])
    else:
        say(f"There is no run in {folder} yet. Make one with: reporter run {job}")


def _as_record(run: "PastRun") -> dict[str, object]:
    """The keys that `result.json` has for the same things."""
    wanted: dict[str, Any] = {
        "created": True,
        "data": {"rows_read", "rows_used", "target"},
        "verdict": {"status", "model", "metric", "value", "low", "high"},
        "change": {"status", "drifted", "data_unchanged"},
    }
    fields = run.result.model_dump(mode="json", include=wanted)
    return {"run": run.folder.name, "folder": str(run.folder), **fields}


def _as_row(run: "PastRun") -> list[str]:
    from reporter.wording import count, score_with_interval

    result = run.result
    verdict, change = result.verdict, result.change
    remarks = [change.status.replace("_", " ")]
    if change.data_unchanged:
        remarks.append("same data")
    if change.drifted:
        remarks.append(f"{count(len(change.drifted), 'column')} drifted")
    return [
        run.folder.name,
        f"{result.data.rows_used:,}",
        verdict.status.replace("_", " "),
        result.models[verdict.model].label,
        f"{result.metrics[verdict.metric].label} {score_with_interval(verdict.estimate)}",
        ", ".join(remarks),
    ]
