"""The commands that make a report, and `init`, which takes the same options."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from reporter.cli import options as o
from reporter.errors import InputError, suggestion

Data = Annotated[
    str, Argument(metavar="DATA", help="A table, a URL, - for standard input, or a JOB.toml.")
]


def demo(
    table: Annotated[
        str | None, Argument(metavar="[sonar|red-wine|white-wine]", help="Default: all three.")
    ] = None,
    output: o.Output = None,
    no_pdf: o.NoPdf = False,
    as_json: o.Json = False,
) -> None:
    """Report on the bundled tables. Works offline."""
    from reporter.cli.summary import print_run, produce_with_progress
    from reporter.data.demos import DEMOS

    if table is not None and table not in DEMOS:
        raise InputError(f"There is no demo “{table}”. {suggestion(table, DEMOS)}")
    if as_json and table is None:
        raise InputError(
            "--json prints one result. Name a table, as in: reporter demo sonar --json"
        )
    for name in [table] if table else DEMOS:
        settings = DEMOS[name].settings(output or Path("output"), pdf=not no_pdf)
        print_run(produce_with_progress(settings), as_json=as_json)


def run(
    context: Context,
    source: Data,
    target: o.Target = None,
    task: o.Task = None,
    positive: o.Positive = None,
    ignore: o.Ignore = None,
    keep: o.Keep = None,
    group: o.Group = None,
    time: o.Time = None,
    models: o.Models = None,
    metric: o.Metric = None,
    folds: o.Folds = None,
    holdout: o.Holdout = None,
    threshold: o.Threshold = None,
    cost_ratio: o.CostRatio = None,
    predict: o.Predict = None,
    seed: o.Seed = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    name: o.Name = None,
    output: o.Output = None,
    as_json: o.Json = False,
    no_pdf: o.NoPdf = False,
    no_email: o.NoEmail = False,
    strict: o.Strict = False,
    encoding: o.Encoding = None,
    delimiter: o.Delimiter = None,
    header: o.Header = None,
    sheet: o.Sheet = None,
    missing: o.Missing = None,
    dayfirst: o.DayFirst = None,
    decimal: o.Decimal = None,
) -> None:
    """Fit the models to a table, evaluate them and write the report."""
    _report(context.params)


def evaluate(
    context: Context,
    source: Data,
    truth: o.Truth = None,
    prediction: o.Prediction = None,
    probability: o.Probability = None,
    segment: o.Segment = None,
    task: o.Task = None,
    positive: o.Positive = None,
    ignore: o.Ignore = None,
    keep: o.Keep = None,
    group: o.Group = None,
    time: o.Time = None,
    metric: o.Metric = None,
    threshold: o.Threshold = None,
    cost_ratio: o.CostRatio = None,
    seed: o.Seed = None,
    jobs: o.Jobs = None,
    name: o.Name = None,
    output: o.Output = None,
    as_json: o.Json = False,
    no_pdf: o.NoPdf = False,
    no_email: o.NoEmail = False,
    strict: o.Strict = False,
    encoding: o.Encoding = None,
    delimiter: o.Delimiter = None,
    header: o.Header = None,
    sheet: o.Sheet = None,
    missing: o.Missing = None,
    dayfirst: o.DayFirst = None,
    decimal: o.Decimal = None,
) -> None:
    """Report on predictions made elsewhere."""
    if not (_is_job(source) or (truth and (prediction or probability))):
        raise InputError(
            "Name the true outcome with --truth, and each model's column with --prediction."
        )
    _report(context.params)


def init(
    context: Context,
    source: Annotated[str, Argument(metavar="DATA", help="A table, a glob or a URL.")],
    target: o.Target = None,
    task: o.Task = None,
    positive: o.Positive = None,
    ignore: o.Ignore = None,
    keep: o.Keep = None,
    group: o.Group = None,
    time: o.Time = None,
    models: o.Models = None,
    metric: o.Metric = None,
    folds: o.Folds = None,
    holdout: o.Holdout = None,
    threshold: o.Threshold = None,
    cost_ratio: o.CostRatio = None,
    predict: o.Predict = None,
    truth: o.Truth = None,
    prediction: o.Prediction = None,
    probability: o.Probability = None,
    segment: o.Segment = None,
    query: o.Query = None,
    seed: o.Seed = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    name: o.Name = None,
    output: o.Output = None,
    no_pdf: o.NoPdf = False,
    strict: o.Strict = False,
    encoding: o.Encoding = None,
    delimiter: o.Delimiter = None,
    header: o.Header = None,
    sheet: o.Sheet = None,
    missing: o.Missing = None,
    dayfirst: o.DayFirst = None,
    decimal: o.Decimal = None,
) -> None:
    """Write a commented job file, to schedule and email a report."""
    from reporter.cli.job_files import write_job

    write_job(_as_settings(context.params))


def render(
    run_folder: Annotated[Path, Argument(metavar="RUN_FOLDER", help="Such as output/NAME/latest.")],
    job: Annotated[
        Path | None, Option(metavar="JOB.toml", help="Take the style from its [report] section.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="A .pdf or .html file. Default: both, in the run's folder."),
    ] = None,
) -> None:
    """Write a run's report again from its result.json, without the data."""
    from reporter.cli.console import say
    from reporter.config.options import settings_from_options
    from reporter.config.settings import ReportSettings
    from reporter.history.store import RESULT_FILE, load_result
    from reporter.report.files import write_reports
    from reporter.report.fonts import missing_font_advice

    folder = run_folder.parent if run_folder.name == RESULT_FILE else run_folder
    result = load_result(folder)
    style = settings_from_options({}, job).report if job else ReportSettings()
    paths = [output] if output else [folder / "report.html", folder / "report.pdf"]
    write_reports(result, style, paths)
    if advice := missing_font_advice(result):
        say(f"Warning: {advice}")
    say(f"Report: {paths[-1]}")


def _is_job(source: str) -> bool:
    return source.casefold().endswith(".toml")


def _as_settings(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """A flag that was not given must not override a job file."""
    options = {k: v for k, v in parameters.items() if k not in ("as_json", "no_email", "no_pdf")}
    flags = {"strict": parameters["strict"] or None, "pdf": False if parameters["no_pdf"] else None}
    return options | flags


def _report(parameters: Mapping[str, Any]) -> None:
    from reporter.cli.console import open_progress
    from reporter.cli.summary import exit_as_asked, print_run, produce_with_progress
    from reporter.config.options import settings_from_options

    options, as_json = _as_settings(parameters), parameters["as_json"]
    if _is_job(options["source"]):
        from reporter.jobs import run_job

        job = Path(options.pop("source"))
        with open_progress() as progress:
            saved = run_job(
                job,
                options,
                progress,
                email=not parameters["no_email"],
                on_saved=lambda saved: print_run(saved, as_json=as_json),
            )
        settings = settings_from_options(options, job)
    else:
        settings = settings_from_options(options)
        saved = produce_with_progress(settings)
        print_run(saved, as_json=as_json)
    exit_as_asked(saved.result, settings)
