"""The latest complete period, against those before it: its score, and its number of cases."""

from functools import partial

import numpy as np

from reporter.checks.check import Answer, Reply, declare
from reporter.evaluation.evaluation import Evaluation
from reporter.monitoring.significance import Gap, real, standard_error
from reporter.records import Estimate, Finding
from reporter.wording import number, places_for, quote, quote_all, score_with_interval

FEWEST_EARLIER = 3
CHANCE, CHANCE_AMONG_PERIODS = 0.0014, 0.02
SCORE_MATTERS, RATIO_MATTERS = 0.05, 0.25  # of the earlier figure

Series = list[tuple[str, Estimate]]


@declare("latest_period", "Do the score and the cases hold in the latest complete period?")
def check(evaluation: Evaluation) -> Reply:
    metric, several = evaluation.selection.metric, bool(evaluation.in_use[1:])
    fallen, off, period = dict[str, str](), dict[str, str](), ""
    for name in evaluation.in_use:
        scores, whose = complete_scores(evaluation, name), f" of {quote(name)}" * several
        if len(scores) <= FEWEST_EARLIER:
            continue
        period, now = scores[-1]
        usual = _departs_from(scores, SCORE_MATTERS)
        if usual is not None and (usual - (now.value or 0)) * metric.direction > 0:
            what = f"The {metric.label}{whose}" if several else f"Its {metric.label}"
            fallen[name] = _against(what, scores, usual)
        ratios = _complete(evaluation, name, "observed_to_expected")
        usual = _departs_from(ratios, RATIO_MATTERS) if len(ratios) > FEWEST_EARLIER else None
        if usual is not None and _distance(ratios[-1][1].value or 0) > _distance(usual):
            off[name] = _against(
                f"The ratio of cases to those {f'that {quote(name)} ' * several}predicted",
                ratios,
                usual,
            )
    if not period:
        return Answer(not_applicable="There are too few complete periods.")
    found = {"latest_period": fallen, "latest_calibration": off}
    return Answer(
        [_finding(code, said, period, several=several) for code, said in found.items() if said]
    )


def complete_scores(evaluation: Evaluation, name: str) -> Series:
    return _complete(evaluation, name, "scores")


def _complete(evaluation: Evaluation, name: str, figure: str) -> Series:
    """Those with an interval, provided that the latest has one."""
    figures = [
        (each.period, getattr(each, figure).get(name))
        for each in evaluation.periods
        if each.complete
    ]
    measured = [(period, each) for period, each in figures if each and each.low is not None]
    return measured if measured[-1:] == figures[-1:] else []


def _departs_from(series: Series, matters: float) -> float | None:
    """The earlier median, if the latest is further from it than sampling and periods explain."""
    *values, now = (each.value or 0 for _, each in series)
    *errors, error = (standard_error(each) or 0 for _, each in series)
    usual, periods = float(np.median(values)), len(values)
    sampling = np.hypot(error, 1.25 * np.median(errors) / np.sqrt(periods))
    spread = 1.48 * float(np.median(np.abs(np.subtract(values, usual))))
    gap = partial(Gap.of, now - usual, least=matters * abs(usual))
    departs = real(gap(sampling), level=CHANCE) and real(
        gap(spread, freedom=periods), level=CHANCE_AMONG_PERIODS
    )
    return usual if departs else None


def _distance(ratio: float) -> float:
    return max(ratio, 1 / max(ratio, 1e-9))


def _against(what: str, series: Series, usual: float) -> str:
    now = series[-1][1]
    return (
        f"{what} is {score_with_interval(now)} there, against about "
        f"{number(usual, places_for(now))} in the {len(series) - 1} periods before."
    )


def _finding(code: str, sentences: dict[str, str], period: str, *, several: bool) -> Finding:
    names = list(sentences) * several
    subject = f"{quote_all(names, 3)} {'are' if names[1:] else 'is'}" if names else "The model is"
    return Finding(
        code=code,
        severity="warning",
        priority=4,
        columns=names,
        title=f"{subject} worse in the latest complete period, {period}.",
        text=" ".join(sentences.values()),
    )
