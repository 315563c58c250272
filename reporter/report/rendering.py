"""The report's tasks for the render process. Their slow imports overlap with the fitting."""

from reporter.config.settings import ReportSettings
from reporter.records import RunResult


def check_ready(style: ReportSettings) -> None:
    """Raises what would stop the report, so that no fitting is wasted."""
    from reporter.report.pdf import require_pango
    from reporter.report.style import check_style

    check_style(style)
    require_pango()


def warm_up() -> None:
    """Does the work that needs no result."""
    from reporter.report import html  # noqa: F401
    from reporter.report.drawing.plot import warm_up_figures
    from reporter.report.environment import template_environment
    from reporter.report.pdf import render_pdf

    warm_up_figures()
    environment = template_environment(None)
    for name in environment.list_templates():
        if not name.startswith(("default/", "email/")):
            environment.get_template(name)
    render_pdf('<html lang="en"><title>-</title><table><tr><td>-</table>')


def render_files(result: RunResult, style: ReportSettings) -> tuple[dict[str, bytes], str | None]:
    """The files by name, and any advice on fonts."""
    from reporter.report.fonts import missing_font_advice
    from reporter.report.html import render_html
    from reporter.report.pdf import render_pdf

    html = render_html(result, style)
    files = {"report.html": html.encode(), "report.pdf": render_pdf(html)}
    return files, missing_font_advice(result)
