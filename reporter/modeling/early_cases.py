"""Where cases show early, a row that is still pending is less likely to be one than it looked.

The cases to come are those expected less those that have shown, which magnifies any error in what
was expected. So the model's guess at how these very periods differ counts as doubt, not as fact.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import isotonic_regression

from reporter.data.arrays import Floats, Ints, Mask, Numbers, Rows
from reporter.data.dataset import weights_in
from reporter.data.table import Table
from reporter.modeling.predictor import Scorer
from reporter.monitoring.pending import moments, pending_stretch
from reporter.monitoring.significance import Z_95, Gap, real

CASES_PER_BAND, MOST_BANDS = 30, 12
MOST_SHOWN = 0.98  # of a band's cases; some may always be still to come
CHANCE = 0.01


@dataclass(frozen=True)
class EarlyCases:
    """Bayes' rule, on the share of each class that is known so far in each band of time."""

    shown: int
    clock: str | None  # the column of time, unless it is the order of the rows
    edges: Floats  # on that clock: the first moment of all, then the last of each band
    band: Ints  # of each row; one that is not pending is in the last, which changes nothing
    odds: Floats  # the factor, by band
    # Its relative change with one deviation in the cases shown, with the level of all the
    # chances, and with the model's own idea of the period.
    by_luck: Floats
    by_level: Floats
    by_period: Floats

    @classmethod
    def learn(
        cls,
        model: Scorer,
        table: Table,
        target: str,
        cases: Mask,
        time: str | None,
        weight: str | None,
    ) -> Self | None:
        if model.kind != "probability" or not cases.any():
            return None
        if (
            stretch := pending_stretch(table, target, time if time in table.kinds else None)
        ) is None:
            return None
        late, blank = stretch.rows, table.frame[target].isna().to_numpy()
        stated, chances = _with_and_without_time(model, table, late, stretch.clock)
        weights, known, cases = weights_in(table, weight)[late], ~blank[late], cases[late]
        surprise, variance = weights * (cases - chances), weights**2 * chances * (1 - chances)
        if not real(Gap.of(surprise[known].sum(), math.sqrt(variance @ known)), level=CHANCE):
            return None
        times, bands = stretch.times[late], np.clip(chances.sum() // CASES_PER_BAND, 1, MOST_BANDS)
        ends = np.unique(np.quantile(times, np.arange(1, bands + 1) / bands, method="lower"))
        band = np.searchsorted(ends, times)

        def total(values: Numbers) -> Floats:
            return np.maximum(np.bincount(band, weights * values), 1e-9)

        expected, others = total(chances), total(1 - chances)
        # The later the band, the fewer of its cases can have shown.
        shown = isotonic_regression(total(cases) / expected, weights=expected, increasing=False).x
        to_come, to_clear = (
            1 - np.minimum(s, MOST_SHOWN) for s in (shown, total(known & ~cases) / others)
        )
        timeless = expected / others * total(1 - stated) / total(stated)
        every = np.full(len(late), len(expected))
        every[late & blank] = band[~known]
        changes = (np.sqrt(total(weights * cases)) / expected, shown, total(stated) / expected - 1)
        odds = np.append(timeless * to_come / to_clear, 1)
        return cls(
            int(cases.sum()),
            stretch.clock,
            np.append(times.min(), ends),
            every,
            odds,
            *(np.append(each / to_come, 0) for each in changes),
        )

    def by_time(self, table: Table, pending: Mask) -> Self | None:
        """For another table's rows of the same periods, which have lasted at least as long."""
        if table.kinds.get(self.clock or "") not in ("date", "number"):
            return None
        times = moments(table.frame[str(self.clock)])
        inside = pending & (self.edges[0] <= times) & (times <= self.edges[-1])
        band = np.where(inside, np.searchsorted(self.edges[1:], times), len(self.odds) - 1)
        return replace(self, band=band) if inside.any() else None

    def take(self, rows: Rows) -> Self:
        return replace(self, band=self.band[rows])

    def allowed_for(self, chances: Floats) -> Floats:
        raised = chances * self.odds[self.band]
        return np.asarray(raised / (1 - chances + raised)).round(12)

    def errors(self, chances: Floats, worth: Floats) -> tuple[float, float]:
        """Of the sum of chance × worth: its own variance, and its slope in the chances' level."""
        moves = np.bincount(self.band, worth * chances * (1 - chances), len(self.odds))
        variance = np.sum((moves * self.by_luck) ** 2) + (moves @ self.by_period / Z_95) ** 2
        return float(variance), float(moves @ self.by_level)


def _with_and_without_time(
    model: Scorer, table: Table, late: Mask, clock: str | None
) -> tuple[Floats, Floats]:
    """The late rows' chances as they are, and with the dates of earlier rows."""
    features = table.frame[list(model.schema.columns)]
    earlier = np.random.default_rng(0).choice(np.flatnonzero(~late), late.sum())
    clocks = [name for name in features if name == clock or table.kinds[str(name)] == "date"]
    undated = features[late].assign(**{str(n): features[n].to_numpy()[earlier] for n in clocks})
    return model.output(features[late]), model.output(undated)
