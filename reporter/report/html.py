"""The report as one web page that needs nothing else."""

from markupsafe import Markup

from reporter.config.settings import ReportSettings
from reporter.records import RunResult
from reporter.report import summary, tables
from reporter.report.environment import blaming_templates, template_environment
from reporter.report.figures import draw_charts
from reporter.report.figures.palette import palette_for
from reporter.report.fonts import FAMILY, font_faces
from reporter.report.sections import chosen_sections
from reporter.report.style import check_style, logo_of
from reporter.wording import long_date


def render_html(result: RunResult, style: ReportSettings) -> str:
    """The names given to the templates are listed in docs/style.md."""
    check_style(style)
    palette = palette_for(result, style)
    context = {
        "result": result,
        "style": style,
        "title": summary.title_of(result, style),
        "date": long_date(result.created),
        "logo": logo_of(style),
        "accent": palette.accent,
        "accent_text": palette.legible_accent,
        "font_family": FAMILY,
        "font_faces": Markup(font_faces()),
        "sections": chosen_sections(result, style.sections),
        "key_figures": summary.key_figures(result),
        "page_one_findings": summary.page_one_findings(result),
        "question": summary.question(result),
        "charts": draw_charts(result, palette),
        "tables": tables.build_tables(result, palette),
    }
    with blaming_templates(style.templates):
        return template_environment(style.templates).get_template("report.html.j2").render(context)
