"""The verdict's metric from run to run."""

from reporter import wording
from reporter.records import RunResult
from reporter.report.drawing.palette import Palette, tint
from reporter.report.drawing.plot import Line, Plot, dots, reference, segments
from reporter.report.drawing.scale import Scale, scale_for
from reporter.report.scores import direction, span_of
from reporter.report.summary import baseline_name

MOST_RUNS = 52


def trend(result: RunResult, palette: Palette) -> Plot | None:
    runs = [run for run in result.change.trend if run.score.value is not None][-MOST_RUNS:]
    if len(runs) < 2:
        return None
    values, places = [run.score.value or 0 for run in runs], range(len(runs))
    spans = {place: span for place, run in enumerate(runs) if (span := span_of(run.score))}
    days = (runs[-1].created - runs[0].created).days
    pattern = "%d %b %H:%M" if days < 2 else "%d %b" if days < 365 else "%b %Y"
    labelled = places[:: -((len(runs) + 3) // 4)]
    dates = {float(place): runs[place].created.strftime(pattern).lstrip("0") for place in labelled}
    x = Scale(-0.5, len(runs) - 0.5, dates)
    metric, baseline = result.metrics[result.verdict.metric], result.verdict.baseline
    ends = [end for span in spans.values() for end in span]
    y = scale_for([*values, *ends], wording.capitalised(metric.label), most=4)
    lines = [
        dots(places[-1:], values[-1:], x, palette.lead, 7),
        dots(places, values, x, palette.lead, 4),
        Line(places, values, palette.lead),
        segments([((at, at), span) for at, span in spans.items()], tint(palette.lead, 0.35), 2),
    ]
    if baseline is not None and y.low <= baseline <= y.high:
        lines.append(reference([x.low, x.high], [baseline] * 2, baseline_name(result)))
    first, last = (wording.score(run.score) for run in (runs[0], runs[-1]))
    movement = f"began and ended at {last}" if first == last else f"went from {first} to {last}"
    return Plot(
        f"Over {len(runs)} runs, {metric.label} {movement}",
        f"Each run's headline with its 95% interval; {direction(result)}. "
        "Where intervals overlap widely, the difference may be chance.",
        x,
        y,
        lines,
    )
