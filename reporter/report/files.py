"""Writes a result's report to files that the caller names."""

from pathlib import Path

from reporter.config.settings import ReportSettings
from reporter.errors import InputError
from reporter.files import replacing
from reporter.history.store import is_in_a_run
from reporter.records import RunResult
from reporter.report.html import render_html
from reporter.report.pdf import render_pdf


def write_report(result: RunResult, style: ReportSettings, path: Path) -> None:
    """As PDF or HTML by its ending. A failure leaves any file that was there as it was."""
    if path.suffix.lower() not in (".pdf", ".html"):
        raise InputError(f"A report cannot be written as {path}. Name a .pdf or .html file.")
    if path.resolve().name in ("report.pdf", "report.html") and path.exists() and is_in_a_run(path):
        raise InputError(f"{path} belongs to a run, whose files never change. Name a new file.")
    html = render_html(result, style)
    content = render_pdf(html) if path.suffix.lower() == ".pdf" else html.encode()
    with replacing(path) as unfinished:
        unfinished.write_bytes(content)
