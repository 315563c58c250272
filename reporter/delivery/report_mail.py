"""The message that carries a report: page one as text and HTML, with the PDF attached."""

from collections.abc import Sequence
from email.message import EmailMessage

from reporter import wording
from reporter.config.email import EmailSettings
from reporter.config.settings import ReportSettings
from reporter.delivery.smtp import new_message
from reporter.history.store import SavedRun
from reporter.records import ChangeOutline, ChangeStatus, RunResult, RunSummary, Status
from reporter.report.drawing.palette import palette_for
from reporter.report.environment import blaming_templates, template_environment
from reporter.report.figures import png_of
from reporter.report.sections.buys import buys, buys_table
from reporter.report.sections.change import trend
from reporter.report.sections.leaderboard import is_on_page_one, leaderboard
from reporter.report.sections.profiles import profiles
from reporter.report.style import accent_of, in_house_terms
from reporter.report.summary import assumption, key_figures, page_one_findings, question, title_of

_CHART_ID = "chart@reporter"
_LONGEST_TITLE = 60  # leaves room for the verdict in a list of messages
_VERDICTS: dict[Status, str] = {
    "signal": "signal found",
    "no_signal": "no signal",
    "suspect": "suspect result",
}
_CHANGES: dict[ChangeStatus, str] = {
    "first_run": "",
    "steady": "steady",
    "better": "better",
    "worse": "worse",
    "not_comparable": "not comparable",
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


def _subject(result: RunResult, style: ReportSettings, missed: Sequence[RunSummary]) -> str:
    """'Customer churn: steady, signal found (AUC 0.84)'."""
    verdict = result.verdict
    title = wording.shorten(style.title or result.title or result.name, _LONGEST_TITLE)
    change: ChangeOutline = result.change
    if missed and missed[-1].data.source.sha256 == result.data.source.sha256:
        change = missed[-1].change  # a rerun, as after a preview, is no reason to say "steady"
    data = "far fewer rows" if change.rows_fell else "data shifted" if change.drifted else ""
    words = ", ".join(filter(None, [_CHANGES[change.status], _VERDICTS[verdict.status], data]))
    if verdict.status != "signal" or verdict.value is None or not verdict.metric_reliable:
        return f"{title}: {words}"  # a score that cannot be trusted is not shown alone
    score = f"{result.metrics[verdict.metric].label} {wording.score(verdict.estimate)}"
    return f"{title}: {words} ({score})"
