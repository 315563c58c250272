"""The report as one web page that needs nothing else."""

from markupsafe import Markup

from reporter.config.settings import ReportSettings
from reporter.records import RunResult
from reporter.report import summary
from reporter.report.contents import CHARTS, TABLES, build
from reporter.report.drawing.palette import palette_for
from reporter.report.environment import blaming_templates, template_environment
from reporter.report.fonts import FAMILY, font_faces
from reporter.report.key_figures import key_figures
from reporter.report.news import news
from reporter.report.sections import chosen_sections
from reporter.report.sections.leaderboard import is_on_page_one
from reporter.report.style import check_style, in_house_terms, logo_of
from reporter.wording import long_date


def render_html(result: RunResult, style: ReportSettings) -> str:
    """The names given to the templates are listed in docs/style.md."""
    check_style(style)
    result = in_house_terms(result, style)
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
        "key_figures": key_figures(result),
        "page_one_findings": summary.page_one_findings(result),
        "news": news(result),
        "question": summary.question(result),
        "assumption": summary.assumption(result),
        "models_lead": is_on_page_one(result),
        "charts": build(CHARTS, result, palette),
        "tables": build(TABLES, result, palette),
    }
    with blaming_templates(style.templates):
        return template_environment(style.templates).get_template("report.html.j2").render(context)
