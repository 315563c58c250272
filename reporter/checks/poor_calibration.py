"""Probabilities that do not mean what they say."""

import numpy as np
from scipy import stats

from reporter.checks.check import PASSED, Answer, Check, Scored, found
from reporter.checks.trial import NO_SIGNAL
from reporter.records import Finding
from reporter.wording import percent

MOST_BANDS, FEWEST_ROWS_PER_BAND = 10, 30
MATERIAL_GAP = 0.05
SIGNIFICANCE = 0.001


def _ask(scored: Scored) -> Answer:
    winner = scored.winner
    if winner.kind != "probability" or winner.scores is None:
        return Answer(not_applicable="The winner does not give probabilities.")
    if not scored.contest.has_signal:
        return Answer(not_applicable=NO_SIGNAL)
    bands = min(MOST_BANDS, len(winner.truth) // FEWEST_ROWS_PER_BAND)
    if bands < 3:
        return Answer(not_applicable="There are too few rows to tell.")
    stated, happened = winner.stated_and_happened()
    band = np.searchsorted(np.quantile(stated, np.arange(1, bands) / bands), stated)
    band = np.unique(band, return_inverse=True)[1]
    rows, expected, observed = (np.bincount(band, values) for values in (None, stated, happened))
    gaps = np.abs(observed - expected)
    variance = np.bincount(band, stated * (1 - stated)) + 0.5
    p_value = stats.chi2.sf(np.sum(gaps**2 / variance), len(rows))
    if gaps.sum() / len(stated) < MATERIAL_GAP or p_value > SIGNIFICANCE:
        return PASSED
    worst = gaps.argmax()
    finding = Finding(
        code="poor_calibration",
        severity="warning" if gaps.sum() / len(stated) >= 2 * MATERIAL_GAP else "info",
        title="The probabilities are off.",
        text=f"Where the winner gives a chance of about {percent(expected[worst] / rows[worst])}, "
        f"it happens {percent(observed[worst] / rows[worst])} of the time. Use the scores to rank "
        "rows, and do not quote them as chances.",
    )
    return found(finding)


CHECK = Check("poor_calibration", "Are the probabilities misleading?", _ask)
