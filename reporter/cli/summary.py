"""What the terminal shows of a run, and the exit status that it earns."""

import sys
from functools import partial
from textwrap import fill

from typer import Exit

from reporter.cli.console import open_progress, print_table, say
from reporter.config.settings import Settings
from reporter.errors import STRICT_FAILURE, InputError
from reporter.history.store import RESULT_FILE, SavedRun
from reporter.records import RunResult
from reporter.report.news import news
from reporter.report.scores import luck_note, score_of
from reporter.report.summary import assumption, question, shown_profiles, status_of, unnamed
from reporter.wording import (
    capitalised,
    interval,
    money,
    number,
    percent,
    places_for,
    quote,
    quote_all,
    shorten,
)

WIDTH = 96
_SECOND_METRIC = {"binary": "accuracy", "multiclass": "accuracy", "regression": "mae"}


def produce_with_progress(settings: Settings) -> SavedRun:
    from reporter.pipeline import produce

    with open_progress() as progress:
        return produce(settings, progress)


def print_run(run: SavedRun, *, as_json: bool) -> None:
    result = run.result
    say("")
    _print_scores(result)
    say("")
    say(fill(f"Verdict: {status_of(result)}. {result.verdict.headline}", WIDTH))
    say(fill(result.verdict.text, WIDTH, break_on_hyphens=False))
    for doubt in result.verdict.doubts[1:]:
        say(fill(f"{doubt.headline} {doubt.remedy}", WIDTH, break_on_hyphens=False))
    for profile in shown_profiles(result):
        show = percent if profile.label is not None else partial(money, unit=result.unit, digits=3)
        levels = "; ".join(
            f"{show(each.outcome)} for {shorten(each.label, 40)}" for each in profile.levels
        )
        what = "Mean" if profile.label is None else f"Share {quote(profile.label)}"
        by = f"{'characters in ' * profile.of_length}{quote(profile.column)}"
        say(fill(f"  {what} by {by}: {levels}", WIDTH, subsequent_indent="    "))
    for asked in filter(None, [question(result), assumption(result)]):
        say(fill(f"- {asked.title} {asked.text}", WIDTH, subsequent_indent="  "))
    for finding in result.findings:
        if finding.severity != "info" or finding.is_choice:
            text = f"- {finding.title} {finding.text}{unnamed(finding)} [{finding.code}]"
            say(
                fill(
                    text,
                    WIDTH,
                    subsequent_indent="  ",
                    break_on_hyphens=False,
                    break_long_words=False,
                )
            )
    for item in news(result):
        status = f"Change: {result.change.status}. " * (item.title == result.change.headline)
        say(fill(f"{status}{item.title} {item.text}", WIDTH))
    say("")
    if result.scoring:
        say(f"The list: {run.folder / 'scored.xlsx'}, best first; every row is in scored.csv")
    if result.scoring and (columns := result.scoring.unreliable):
        say(f"It is in doubt: the model knows no rows like these in {quote_all(columns, 3)}.")
    pdf = run.folder / "report.pdf"
    say(f"Report: {pdf}" if pdf.exists() else f"Result: {run.folder / RESULT_FILE}")
    if as_json:
        sys.stdout.buffer.write((run.folder / RESULT_FILE).read_bytes())
        sys.stdout.buffer.flush()


def _print_scores(result: RunResult) -> None:
    metric, second = result.verdict.metric, _SECOND_METRIC[result.task]
    if second == metric:
        second = "rmse" if result.task == "regression" else "balanced_accuracy"
    best = {key: score_of(result, result.verdict.model, key) for key in (metric, second)}
    rows = [
        [
            model.label + (" *" if name == result.verdict.model else ""),
            number(score_of(result, name).value, places_for(best[metric])),
            interval(score_of(result, name), places_for(best[metric])),
            number(model.metrics[second].value, places_for(best[second])),
        ]
        for name, model in result.models.items()
    ]
    labels = [capitalised(result.metrics[name].label) for name in (metric, second)]
    print_table(["Model", labels[0], "95% interval", labels[1]], rows, right=(1, 3), stderr=True)
    if result.verdict.best:
        say("* In use")
    elif not result.validation.external and len(rows) > 2:
        best_by = f"Best by {result.verdict.chosen_by}" if result.verdict.chosen_by else "Best"
        say(f"* {best_by}.{luck_note(result)}")
    for naive in result.naive_forecasts:
        figure = number(naive.score.value, places_for(best[metric]))
        say(f"Without a model, by {naive.label}: {figure}")


def exit_as_asked(run: SavedRun, settings: Settings) -> None:
    result = run.result
    if run.unkept:
        raise run.unkept
    if settings.data.save_model:
        say(f"Kept model: {settings.data.save_model}")
    if settings.evaluation.strict and result.verdict.in_doubt:
        say(f"--strict: {result.verdict.doubts[0].headline}")
        raise Exit(STRICT_FAILURE)
    if settings.data.predict and result.scoring is None:
        reason = next(finding for finding in result.findings if finding.code == "not_scored")
        raise InputError(f"--predict wrote no scored.csv. {reason.text}")
