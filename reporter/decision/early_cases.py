"""Where cases show early, a row that is still pending is less likely to be one than it looked."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reporter.artifact.kept import KeptModel
from reporter.data.arrays import Floats, Ints, Mask, Numbers, Rows
from reporter.data.dataset import weights_in
from reporter.data.table import Table
from reporter.monitoring.pending import pending_stretch
from reporter.monitoring.significance import Gap, real

CASES_PER_BAND, MOST_BANDS = 30, 12
MOST_SHOWN = 0.95  # of a band's cases; some may always be still to come
CHANCE = 0.01


@dataclass(frozen=True)
class EarlyCases:
    """For each row of a table. Bayes' rule, on the shares of each class that are known so far."""

    shown: int
    band: Ints  # of time
    odds: Floats  # the factor on a pending row's
    error: Floats  # how much larger the factor would be, had luck shown one deviation fewer cases

    @classmethod
    def of(cls, kept: KeptModel, table: Table, cases: Mask) -> Self | None:
        if kept.scorer.kind != "probability" or not cases.any():
            return None
        time = kept.time if kept.time in table.kinds else None
        if (stretch := pending_stretch(table, kept.target, time)) is None:
            return None
        late, known = stretch.rows, table.frame[kept.target].notna().to_numpy()
        chances, weights = np.zeros(len(late)), weights_in(table, kept.weight) * late
        chances[late] = kept.scorer.output(kept.features_of(table)[late])
        surprise, variance = (
            weights * known * (cases - chances),
            weights**2 * known * chances * (1 - chances),
        )
        if not real(Gap.of(surprise.sum(), math.sqrt(variance.sum())), level=CHANCE):
            return None
        bands = int(np.clip(chances.sum() // CASES_PER_BAND, 1, MOST_BANDS))
        band = np.searchsorted(
            np.quantile(stretch.times[late], np.arange(1, bands) / bands), stretch.times
        )

        def total(values: Numbers) -> Floats:
            return np.asarray(np.bincount(band, weights * values)[band])

        expected, others = (np.maximum(total(each), 1e-9) for each in (chances, 1 - chances))
        to_come = 1 - np.minimum(total(cases) / expected, MOST_SHOWN)
        to_clear = 1 - np.minimum(total(known & ~cases) / others, MOST_SHOWN)
        error = np.sqrt(total(weights * cases)) / expected / to_clear
        pending = late & ~known
        return cls(
            int(cases[late].sum()), band, np.where(pending, to_come / to_clear, 1), error * pending
        )

    def take(self, rows: Rows) -> Self:
        return replace(self, band=self.band[rows], odds=self.odds[rows], error=self.error[rows])

    def allowed_for(self, chances: Floats) -> Floats:
        return np.asarray(chances * self.odds / (1 - chances + chances * self.odds)).round(12)

    def variance(self, chances: Floats, worth: Floats) -> float:
        """Of the sum of chance × worth, from the luck in what has shown. `chances` allow for it."""
        moves = worth * chances * (1 - chances) * self.error / self.odds
        return float(np.sum(np.bincount(self.band, moves) ** 2))
