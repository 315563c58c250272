"""The messages that carry a run: page one as text and HTML with the PDF, and the list."""

from collections.abc import Sequence
from email.message import EmailMessage

from reporter import wording
from reporter.config.email import EmailSettings
from reporter.config.settings import ReportSettings
from reporter.delivery.smtp import new_message
from reporter.errors import InputError
from reporter.history.store import SavedRun
from reporter.records import ChangeStatus, RunResult, RunSummary, Status
from reporter.report.drawing.palette import palette_for
from reporter.report.environment import blaming_templates, template_environment
from reporter.report.figures import png_of
from reporter.report.key_figures import key_figures
from reporter.report.news import figures_of, news, shifted_columns
from reporter.report.sections.change import trend
from reporter.report.sections.gains import buys, buys_table
from reporter.report.sections.leaderboard import is_on_page_one, leaderboard
from reporter.report.sections.profiles import profiles
from reporter.report.style import accent_of, in_house_terms
from reporter.report.summary import assumption, page_one_findings, question, title_of

LIST_FILE = "scored.xlsx"
LARGEST_LIST = 17e6  # bytes; encoding adds 37%, and many servers stop at 25 MB
_WORKBOOK = "vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_CHART_ID = "chart@reporter"
_LONGEST_TITLE = 60  # leaves room for the verdict in a list of messages
_VERDICTS: dict[Status, str] = {
    "signal": "signal found",
    "no_signal": "no signal",
    "suspect": "suspect result",
}
_CHANGES: dict[ChangeStatus, str] = {
    "first_run": "",
    "steady": "model steady",
    "better": "model better",
    "worse": "model worse",
    "not_comparable": "model not comparable",
}


def report_message(
    run: SavedRun,
    email: EmailSettings,
    style: ReportSettings,
    notes: Sequence[str],
    missed: Sequence[RunSummary] = (),
) -> EmailMessage:
    """`notes` are sentences about the delivery itself, shown above the verdict.

    `missed` are earlier runs with a change that some reader never got.
    """
    result = in_house_terms(run.result, style)
    palette = palette_for(result, style)
    bought = None if is_on_page_one(result) else buys(result, palette)
    chart = trend(result, palette) or bought or leaderboard(result, palette)
    pdf = run.folder / "report.pdf"
    pdf_name = f"{result.name}-{result.created:%Y-%m-%d}.pdf" if pdf.is_file() else None
    shows_trend = len(result.change.trend) > 1
    context = {
        "result": result,
        "title": title_of(result, style),
        "date": wording.long_date(result.created),
        "style": style,
        "accent": accent_of(style),
        "figures": key_figures(result),
        "findings": page_one_findings(result),
        "news": news(result),
        "question": question(result),
        "assumption": assumption(result),
        "profiles": profiles(result, palette),
        "buys": bought,
        "buys_table": bought and buys_table(result, palette),
        "chart": chart,
        "notes": notes,
        "chart_id": _CHART_ID,
        "shows_trend": shows_trend,
        "pdf_name": pdf_name,
    }
    templates = template_environment(style.templates)
    with blaming_templates(style.templates):
        text = templates.get_template("email/report.txt.j2").render(context)
        html = templates.get_template("email/report.html.j2").render(context)

    message = new_message(_subject(result, style, missed), email.sender, email.to, email.cc)
    message.set_content(text)
    message.add_alternative(html, subtype="html")
    _, html_part = message.iter_parts()
    html_part.add_related(
        png_of(chart),
        "image",
        "png",
        cid=f"<{_CHART_ID}>",
        disposition="inline",
        filename="chart.png",
    )
    if pdf_name:
        message.add_attachment(pdf.read_bytes(), "application", "pdf", filename=pdf_name)
    return message


def list_message(run: SavedRun, email: EmailSettings, style: ReportSettings) -> EmailMessage:
    """For `list_to` alone."""
    result, workbook = in_house_terms(run.result, style), run.folder / LIST_FILE
    if (size := workbook.stat().st_size) > LARGEST_LIST:
        raise InputError(
            f"The list is {size / 1e6:.0f} MB, and mail takes about {LARGEST_LIST / 1e6:.0f}. Hand "
            f"over {workbook} another way, or score fewer rows."
        )
    assert result.scoring
    rows, day = wording.nouns(result.scoring.workbook_rows, result.noun), result.created
    subject = f"{_title(result, style)}: the list of {wording.long_date(day)}"
    message = new_message(
        subject + " (in doubt)" * result.verdict.in_doubt, email.sender, email.list_to
    )
    lines = [f"{item.title} {item.text}" for item in news(result)[: bool(result.change.broken)]]
    lines += [result.verdict.headline, f"The workbook has {rows}, best first."]
    if result.scoring.act is not None:
        lines[-1] += f" {result.scoring.act:,} have “yes” under “act”."
    lines.append("It names them, so pass it on only to those who may see it.")
    message.set_content("\n\n".join(map(wording.printable, lines)))
    name = f"{result.name}-{day:%Y-%m-%d}.xlsx"
    message.add_attachment(workbook.read_bytes(), "application", _WORKBOOK, filename=name)
    return message


def _title(result: RunResult, style: ReportSettings) -> str:
    return wording.shorten(style.title or result.title or result.name, _LONGEST_TITLE)


def _subject(result: RunResult, style: ReportSettings, missed: Sequence[RunSummary]) -> str:
    """News first: 'Customer churn: “Churn” up from 26% to 55% among new rows, signal found'."""
    verdict, change = result.verdict, result.change
    # A rerun, as after a preview, is no reason to say "steady".
    rerun = missed[-1].change if missed and missed[-1].has_data_of(result) else change
    status = rerun.status if change.status == "steady" else change.status
    words = []
    if broken := [wording.shorten(each.column, 30) for each in change.broken]:
        words.append(f"{wording.quote_all(broken, 2)} {'look' if broken[1:] else 'looks'} broken")
    words += ["far fewer rows"] * rerun.rows_fell
    if change.outcome and change.outcome_moved:
        before, now = figures_of(change.outcome, result.unit)
        what = wording.quote(wording.shorten(result.data.target, 30))
        what = wording.quote(change.outcome.label or "") if result.task == "multiclass" else what
        where = "" if change.outcome.whole_table else " among new rows"
        words.append(f"{what} {change.outcome.status} from {before} to {now}{where}")
    if status != "worse" and (falls := [run for run in missed if run.change.status == "worse"]):
        words.append(f"model worse on {falls[-1].created.day} {falls[-1].created:%B}")
    elif not words and (
        lost := [run for run in missed if run.change.outcome_moved or run.change.broken]
    ):
        words.append(f"news of {lost[-1].created.day} {lost[-1].created:%B} inside")
    if status == "worse" and change.fallen:
        words.append(f"{wording.quote_all(change.fallen, 3)} worse")
    elif status != "steady" or not words:
        words.append(_CHANGES[status])
    words += ["misses the agreed score" for each in verdict.doubts if each.code == "below_floor"][
        :1
    ]
    doubted = verdict.in_doubt and verdict.status == "signal"
    shifted = bool(shifted_columns(result, rerun)) and not broken
    words += [_VERDICTS[verdict.status], "in doubt" * doubted, "data shifted" * shifted]
    subject = (
        f"{_title(result, style)}: {wording.with_noun(', '.join(filter(None, words)), result.noun)}"
    )
    if verdict.in_doubt or verdict.value is None or not verdict.metric_reliable:
        return subject  # a score that cannot be trusted is not shown alone
    return f"{subject} ({result.metrics[verdict.metric].label} {wording.score(verdict.estimate)})"
