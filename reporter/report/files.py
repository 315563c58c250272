"""Writes a result's report to files that the caller names."""

from collections.abc import Sequence
from pathlib import Path
from secrets import token_hex

from reporter.config.settings import ReportSettings
from reporter.errors import InputError
from reporter.records import RunResult
from reporter.report.html import render_html
from reporter.report.pdf import render_pdf


def write_reports(result: RunResult, style: ReportSettings, paths: Sequence[Path]) -> None:
    """Each as PDF or HTML by its ending. A failure leaves any file that was there as it was."""
    for path in paths:
        if path.suffix.lower() not in (".pdf", ".html"):
            raise InputError(f"A report cannot be written as {path}. Name a .pdf or .html file.")
    html = render_html(result, style)
    contents = [render_pdf(html) if p.suffix.lower() == ".pdf" else html.encode() for p in paths]
    for path, content in zip(paths, contents, strict=True):
        unfinished = path.with_name(f".unfinished-{token_hex(8)}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                unfinished.write_bytes(content)
                unfinished.replace(path)
            finally:
                unfinished.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot write {path}: {error.strerror}. Choose another place for the report."
            ) from None
