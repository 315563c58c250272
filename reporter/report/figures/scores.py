"""Charts of the verdict's metric: by model, against training, and over time."""

from reporter import wording
from reporter.records import BASELINE, Estimate, MetricInfo, RunResult
from reporter.report.figures.palette import DOUBT, GREY, Palette, tint
from reporter.report.figures.plot import Line, Plot, dots, reference, segments
from reporter.report.figures.rows import Dots, Row, left_over
from reporter.report.figures.scale import Scale, scale_for
from reporter.report.summary import baseline_name, in_mid_sentence, page_one_findings

MOST_MODELS = 8
MOST_RUNS = 52
_NUMERALS = ("No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")


def ranked_models(result: RunResult) -> list[str]:
    """The winner, then the rest from best to worst, without the baseline."""
    sign = -1 if result.metrics[result.verdict.metric].higher_is_better else 1

    def rank(name: str) -> tuple[bool, bool, float]:
        value = score_of(result, name).value
        return name != result.verdict.model, value is None, sign * (value or 0)

    return sorted((name for name in result.models if name != BASELINE), key=rank)


def score_of(result: RunResult, model: str, metric: str | None = None) -> Estimate:
    return result.models[model].metrics.get(metric or result.verdict.metric, Estimate(value=None))


def shared_places(estimates: list[Estimate]) -> int:
    """Decimal places for a column of scores: the first's, which is the one that matters."""
    return next((wording.places_for(each) for each in estimates if each.value is not None), 2)


def leaderboard(result: RunResult, palette: Palette) -> Dots:
    verdict, ranked = result.verdict, ranked_models(result)
    shown = ranked[:MOST_MODELS]
    places = shared_places([verdict.estimate, *(score_of(result, name) for name in shown)])
    colours = {name: tint(palette.lead, 0.6) for name in verdict.ties} | {
        verdict.model: palette.lead
    }
    if verdict.status == "no_signal":
        colours = {}
    rows = [
        _row(
            result.models[name].label,
            score_of(result, name),
            places,
            colours.get(name, GREY),
            strong=name == verdict.model and name in colours,
        )
        for name in shown
    ]
    rows += [
        _row(
            other.label,
            other.score,
            wording.places_for(other.score),
            DOUBT,
            strong=verdict.status == "suspect",
        )
        for finding in page_one_findings(result)
        if (other := finding.alternative) and other.score.value is not None
    ]
    caption = _leaderboard_caption(result, rows, len(shown))
    return Dots(
        _leaderboard_heading(result, ranked),
        caption + left_over(len(shown), len(ranked), "models"),
        rows,
        _scale(result, rows),
        verdict.baseline,
        in_mid_sentence(baseline_name(result)),
    )


def training_gap(result: RunResult, palette: Palette) -> Dots | None:
    ranked = ranked_models(result)[:MOST_MODELS]
    places = shared_places([score_of(result, name) for name in ranked])
    rows = [
        Row(
            result.models[name].label,
            held_out,
            f"{wording.number(training, places)} → {wording.number(held_out, places)}",
            palette.models[name],
            span=(min(training, held_out), max(training, held_out)),
            ring=training,
            strong=name == result.verdict.model and result.verdict.status != "no_signal",
        )
        for name in ranked
        if not result.models[name].frozen
        if (training := result.models[name].training_score) is not None
        and (held_out := score_of(result, name).value) is not None
    ]
    if not rows:
        return None
    metric = result.metrics[result.verdict.metric]
    sign = 1 if metric.higher_is_better else -1
    drops = {row.label: sign * ((row.ring or 0) - (row.value or 0)) for row in rows}
    worst = max(drops, key=drops.__getitem__)
    heading = f"{wording.shorten(worst, 40)} loses most on rows it has not seen"
    low, high = _span(result.verdict.estimate) or (0, 0)
    memorises = any(finding.code == "overfitting" for finding in result.findings)
    if round(drops[worst], places) <= (high - low) / 4 and not memorises:
        heading = "Held-out rows score about as well as training rows"
    elif len(rows) == 1:
        heading = "The score is worse on rows the model has not seen"
    caption = (
        f"{wording.capitalised(metric.label)} on the rows a model learned from (ring) and on "
        "held-out rows (dot). A long line means that it memorised, or that the rows differ. Only "
        "the dot says how it may do in use."
    )
    return Dots(heading, caption, rows, _scale(result, rows))


def trend(result: RunResult, palette: Palette) -> Plot | None:
    runs = [run for run in result.change.trend if run.score.value is not None][-MOST_RUNS:]
    if len(runs) < 2:
        return None
    values, places = [run.score.value or 0 for run in runs], range(len(runs))
    spans = {place: span for place, run in enumerate(runs) if (span := _span(run.score))}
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
        f"Each run's headline with its 95% interval; {_direction(result)}. "
        "Where intervals overlap widely, the difference may be chance.",
        x,
        y,
        lines,
    )


def _row(label: str, score: Estimate, places: int, colour: str, *, strong: bool) -> Row:
    text = wording.number(score.value, places)
    return Row(label, score.value, text, colour, _span(score), strong=strong)


def _span(score: Estimate) -> tuple[float, float] | None:
    return None if score.low is None or score.high is None else (score.low, score.high)


def _scale(result: RunResult, rows: list[Row]) -> Scale:
    values = [
        result.verdict.baseline,
        *(end for row in rows for end in (row.value, *(row.span or ()))),
    ]
    if result.metrics[result.verdict.metric].higher_is_better:
        # These metrics stop at 1, though an interval centred on a near-perfect score may not.
        values = [min(value, 1) for value in values if value is not None]
    return scale_for(values, most=7)


def _definition(metric: MetricInfo) -> str:
    meaning = metric.meaning.rstrip(".")
    return f"{wording.capitalised(metric.label)}: {meaning[:1].lower()}{meaning[1:]}."


def _direction(result: RunResult) -> str:
    higher = result.metrics[result.verdict.metric].higher_is_better
    return f"{'higher' if higher else 'lower'} is better"


def _leaderboard_heading(result: RunResult, ranked: list[str]) -> str:
    verdict = result.verdict
    winner = wording.shorten(result.models[verdict.model].label, 40)
    if result.validation.scheme == "given":
        winner = wording.quote(winner)
    rival = in_mid_sentence(baseline_name(result))
    leaders = len({verdict.model, *verdict.ties} - {BASELINE})
    if verdict.status == "no_signal":
        return f"No model clearly beats {rival}"
    if verdict.status == "suspect":
        return "These scores may not hold in use"
    if verdict.chosen_by:
        return f"{winner} was chosen by {verdict.chosen_by}, not by these figures"
    if len(ranked) == 1:
        return f"{winner} beats {rival}"
    if leaders == 1:
        return f"{winner} leads"
    number = _NUMERALS[leaders] if leaders < len(_NUMERALS) else str(leaders)
    if leaders == len(ranked):
        return f"The {number.lower()} models are too close to separate"
    return f"{number} models lead, too close to separate"


def _leaderboard_caption(result: RunResult, rows: list[Row], models: int) -> str:
    verdict, metric = result.verdict, result.metrics[result.verdict.metric]
    where = "the rows given" if result.validation.scheme == "given" else "held-out rows"
    intervals = ", with 95% intervals" if any(row.span for row in rows) else ""
    caption = f"{_definition(metric)} Measured on {where}{intervals}; {_direction(result)}."
    if not verdict.metric_reliable:
        caption += " A few extreme rows make these figures unreliable."
    places = wording.places_for(verdict.estimate)
    if rows and wording.number(rows[0].value, places) != wording.score(verdict.estimate):
        caption += " The headline differs as it allows for the luck of picking a winner."
    if len(rows) > models:
        caption += " Orange is the score when tested another way."
    return caption
