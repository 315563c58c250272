"""Charts as PNG, with their words, for mail programs, which show no SVG."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.transforms import Bbox, BboxTransform, Transform, offset_copy

from reporter import wording
from reporter.config.settings import ReportSettings
from reporter.records import RunResult
from reporter.report.drawing.palette import GRID, INK, MUTED, palette_for
from reporter.report.drawing.plot import artist_for, default_style, dots, reference, segments
from reporter.report.fonts import font_for
from reporter.report.sections.change import trend
from reporter.report.sections.leaderboard import leaderboard

WIDTH = 5.0  # inches, so that the words stay legible on a phone
_ROW_HEIGHT = 0.3
_LABEL_WIDTH = 0.33  # of the picture


def leaderboard_png(result: RunResult, style: ReportSettings) -> bytes:
    chart = leaderboard(result, palette_for(result, style))
    x, count = chart.x, len(chart.rows)
    with _picture(_ROW_HEIGHT * (count + 2), png := BytesIO()) as figure:
        limits = Bbox([[x.low, count + 0.5], [x.high, -1.5]])
        area = Bbox([[_LABEL_WIDTH + 0.03, 0], [0.85, 1]])
        data = BboxTransform(limits, area) + figure.transFigure
        down = (-0.5, count - 0.5)
        lines = [segments([((tick, tick), down) for tick in x.ticks], GRID, 0.7)]
        for tick, label in list(x.ticks.items())[:: 1 if len(x.ticks) < 7 else 2]:
            _write(figure, data, (tick, count), label, ha="center", color=MUTED, size=9)
        if chart.baseline is not None:
            lines.append(reference([chart.baseline] * 2, down))
            side = "right" if x.at(chart.baseline) > 50 else "left"
            words = chart.baseline_label
            _write(figure, data, (chart.baseline, -0.9), words, ha=side, color=MUTED, size=9)
        for place, row in enumerate(chart.rows):
            _write(figure, data, (x.low, place), row.label, shift=(-10, 0), ha="right")
            _write(figure, data, (x.high, place), row.text, shift=(50, 0), ha="right")
            if row.span:
                ends = [min(max(end, x.low), x.high) for end in row.span]
                lines.append(segments([(ends, (place, place))], row.colour, 2))
            if row.value is not None:
                lines.append(dots([row.value], [place], x, row.colour, 8))
        for line in lines:
            figure.add_artist(artist_for(line, data))
    return png.getvalue()


def trend_png(result: RunResult, style: ReportSettings) -> bytes:
    """The leaderboard stands in until there are two scores to join."""
    if (chart := trend(result, palette_for(result, style))) is None:
        return leaderboard_png(result, style)
    x, y = chart.x, chart.y
    with _picture(2.4, png := BytesIO()) as figure:
        data = chart.draw(figure, Bbox([[0.12, 0.14], [0.95, 0.86]]))
        _write(figure, data, (x.low, y.high), y.title, shift=(0, 14), color=MUTED)
        for tick, label in x.ticks.items():
            _write(figure, data, (tick, y.low), label, (0, -12), ha="center", color=MUTED, size=9)
        for tick, label in y.ticks.items():
            _write(figure, data, (x.low, tick), label, (-5, 0), ha="right", color=MUTED, size=9)
    return png.getvalue()


@contextmanager
def _picture(height: float, png: BytesIO) -> Iterator[Figure]:
    with default_style(), warnings.catch_warnings():
        # `missing_font_advice` says this once, with the remedy.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        canvas = FigureCanvasAgg(Figure(figsize=(WIDTH, height), dpi=220))
        yield canvas.figure
        canvas.figure.savefig(png, format="png", metadata={"Software": None})


def _write(
    figure: Figure,
    data: Transform,
    at: tuple[float, float],
    words: str,
    shift: tuple[float, float] = (0, 0),
    size: float = 10,
    ha: str = "left",
    color: str = INK,
) -> None:
    """At a data position, shifted by points, and shortened to the width of a label."""
    words = wording.shorten(words, 40)
    text = figure.text(
        *at,
        words,
        transform=offset_copy(data, figure, *shift, units="points"),
        fontproperties=FontProperties(fname=font_for(words), size=size),
        parse_math=False,
        ha=ha,
        va="center_baseline",
        color=color,
    )
    while text.get_window_extent().width > _LABEL_WIDTH * figure.bbox.width:
        text.set_text(wording.shorten(words, len(text.get_text()) - 1))
