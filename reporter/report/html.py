"""The report as one web page that needs nothing else."""

from markupsafe import Markup

from reporter.config.settings import ReportSettings
from reporter.records import RunResult
from reporter.report import summary
from reporter.report.drawing.palette import palette_for
from reporter.report.environment import blaming_templates, template_environment
from reporter.report.fonts import FAMILY, font_faces
from reporter.report.sections import (
    change,
    chosen_sections,
    classes,
    classification,
    data,
    drivers,
    insides,
    leaderboard,
    models,
    regression,
)
from reporter.report.style import check_style, logo_of
from reporter.wording import long_date

# Each gives None, or an empty list, where the result has nothing for it.
CHARTS = (
    leaderboard.leaderboard,
    leaderboard.training_gap,
    change.trend,
    classification.roc,
    classification.precision_recall,
    classification.calibration,
    classification.threshold,
    classification.cost,
    regression.predicted_against_actual,
    regression.residuals,
    regression.within_error,
    drivers.importance,
    insides.blend,
    insides.words,
    insides.coefficients,
    insides.pruning,
    insides.out_of_bag,
    insides.tree,
    data.target,
)
TABLES = (
    models.models,
    models.naive_forecasts,
    models.comparisons,
    models.metrics,
    classes.confusion,
    classes.per_class,
    drivers.weak_segments,
    drivers.segments,
    data.excluded,
    data.columns,
)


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
        "charts": {draw.__name__: draw(result, palette) for draw in CHARTS},
        "tables": {build.__name__: build(result, palette) for build in TABLES},
    }
    with blaming_templates(style.templates):
        return template_environment(style.templates).get_template("report.html.j2").render(context)
