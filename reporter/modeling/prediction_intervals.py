"""Where nine true values in ten lie, going by the held-out errors of rows like the one in hand.

Errors are divided by a factor for each column that sets their size, as in normalised conformal
prediction. What is left is read off among the rows that are nearest in prediction.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import special

from reporter.data.arrays import Floats, Ints, effective_rows
from reporter.evaluation.predictions import Predictions
from reporter.modeling.scales import limits_of
from reporter.monitoring.significance import Gap, real

FEWEST_NEIGHBOURS, RANGE_POINTS = 60, 31
MOST_SPREADS, MOST_COLUMNS, MOST_ROWS = 3, 200, 20_000
MOST_BANDS, FEWEST_IN_A_BAND = 10, 25
CHANCE, SMALLEST_RATIO = 0.01, 1.3  # of the largest factor to the smallest
CHANCE_OF_PREDICTION = 0.1
PRIOR_ROWS = 2  # draw a small band's factor towards 1


@dataclass(frozen=True)
class Spread:
    """How the size of the errors goes with one column."""

    column: str
    at: Any  # labels; or numbers, between which the factor is interpolated
    factors: Floats  # at each of those, then for any other label or a blank

    @classmethod
    def learn(cls, values: pd.Series, sizes: Floats, weights: Floats) -> Self:
        at, band = _bands(values)
        totals, rows = (np.bincount(band, each, len(at) + 1) for each in (sizes * weights, weights))
        usual = totals.sum() / rows.sum() or 1
        return cls(str(values.name), at, (totals / usual + PRIOR_ROWS) / (rows + PRIOR_ROWS))

    def of(self, frame: pd.DataFrame) -> Floats:
        values = frame[self.column]
        if isinstance(self.at, list):
            return self.factors[pd.Index(self.at).get_indexer(pd.Index(values))]
        between = np.interp(values, self.at, self.factors[:-1])
        return np.where(values.isna(), self.factors[-1], between)


def _bands(values: pd.Series) -> tuple[Any, Ints]:
    """What stands for each, and each row's. The last is for blanks and rare labels."""
    if values.dtype == "category":
        rows = values.value_counts()
        labels = rows.index[rows >= FEWEST_IN_A_BAND / 2].tolist()
        return labels, pd.Index(labels, dtype=str).get_indexer(pd.Index(values)) % (len(labels) + 1)
    most = int(np.clip(values.count() // (2 * FEWEST_IN_A_BAND), 2, MOST_BANDS))
    # A value that fills most rows still leaves those above it a band.
    band = pd.factorize(np.ceil(values.rank(pct=True).to_numpy() * most), sort=True)[0]
    middles = values[band >= 0].groupby(band[band >= 0]).median().to_numpy()
    return middles, band % (len(middles) + 1)


@dataclass(frozen=True)
class PredictionIntervals:
    predicted: Floats
    below: Floats
    above: Floats
    limits: tuple[float, float]
    growth: float  # errors grow as this power of the prediction, and are held divided by it
    spreads: list[Spread]

    @classmethod
    def learn(cls, held_out: Predictions, features: pd.DataFrame) -> Self:
        predicted, weights = np.asarray(held_out.scores), held_out.counted
        errors, sample = (
            held_out.truth - predicted,
            slice(None, None, 1 + len(weights) // MOST_ROWS),
        )
        spreads = _spreads(
            predicted[sample], np.abs(errors[sample]), weights[sample], features[sample]
        )
        errors = errors / _factor(spreads, features)
        windows, growth = _neighbours(predicted), 0.0
        if not _go_with(predicted, errors):  # all rows then tell more than the nearest few
            windows = [np.argsort(predicted)]
        middles = np.array([predicted[rows[len(rows) // 2]] for rows in windows])
        typical = np.array([np.quantile(np.abs(errors[rows]), 0.7) for rows in windows])
        upper = slice(len(windows) // 2, None)
        if middles[0] > 0 and typical.all() and middles[-1] > 1.2 * middles[upper][0]:
            growth = np.polyfit(np.log(middles[upper]), np.log(typical[upper]), 1)[0].clip(0, 1)
        errors = errors / np.maximum(predicted, middles[0]) ** growth
        below, above = np.transpose([_ends(errors[rows], weights[rows]) for rows in windows])
        return cls(middles, below, above, limits_of(held_out.truth), float(growth), spreads)

    def around(self, predicted: Floats, features: pd.DataFrame) -> tuple[Floats, Floats]:
        scale = np.maximum(predicted, self.predicted[0]) ** self.growth * _factor(
            self.spreads, features
        )
        low, high = (
            np.clip(predicted + scale * np.interp(predicted, self.predicted, each), *self.limits)
            for each in (self.below, self.above)
        )
        return np.minimum(low, predicted), np.maximum(high, predicted)


def _factor(spreads: list[Spread], features: pd.DataFrame) -> Floats:
    return np.asarray(
        math.prod((spread.of(features) for spread in spreads), start=np.ones(len(features)))
    )


def _neighbours(predicted: Floats) -> list[Ints]:
    """Overlapping runs of rows, from the lowest predictions to the highest."""
    order = np.argsort(predicted, kind="stable")
    size = min(len(order), max(len(order) // 6, FEWEST_NEIGHBOURS))
    starts = np.unique(np.linspace(0, len(order) - size, RANGE_POINTS).astype(int))
    return [order[start : start + size] for start in starts]


def _go_with(predicted: Floats, errors: Floats) -> bool:
    """In their size or their sign. Keeping the nearest rows needlessly costs little."""
    band = _bands(pd.Series(predicted))[1]
    gaps = (
        _kruskal_wallis(band, pd.Series(each).rank().to_numpy())
        for each in (np.abs(errors), errors)
    )
    return bool(real(*map(Gap, gaps), level=CHANCE_OF_PREDICTION))


def _ends(errors: Floats, weights: Floats) -> Floats:
    """Weibull's positions give a new value its stated chance of falling inside."""
    order, rows = np.argsort(errors), effective_rows(weights)
    middles = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    return np.interp([0.05, 0.95], (middles * rows + 0.5) / (rows + 1), errors[order])


def _spreads(
    predicted: Floats, sizes: Floats, weights: Floats, features: pd.DataFrame
) -> list[Spread]:
    """Column by column, for as long as one explains what the prediction and the others do not."""
    usable = features.select_dtypes([float, "category"]).iloc[:, :MOST_COLUMNS]
    bands = {str(name): _bands(values)[1] for name, values in usable.items() if values.count()}
    windows, spreads = _neighbours(predicted), list[Spread]()

    def by_prediction(left: Floats) -> Floats:
        usual = [(predicted[rows[len(rows) // 2]], left[rows].mean()) for rows in windows]
        return np.asarray(np.interp(predicted, *np.transpose(usual)).clip(left.mean() / 1000 or 1))

    while len(spreads) < MOST_SPREADS:
        left = sizes / _factor(spreads, features)
        left /= by_prediction(left)
        ranks = pd.Series(left).rank().to_numpy()
        if not (
            found := real(
                *(_sets_size(band, left, ranks).about(n) for n, band in bands.items()), level=CHANCE
            )
        ):
            break
        del bands[name := found[0].subject]
        spreads.append(Spread.learn(features[name], sizes / _factor(spreads, features), weights))
        for place in [*range(len(spreads))] * 3:  # each is fitted again to what the rest leave
            rest = _factor([*spreads[:place], *spreads[place + 1 :]], features)
            rest = rest * by_prediction(sizes / _factor(spreads, features))
            spreads[place] = Spread.learn(features[spreads[place].column], sizes / rest, weights)
    return spreads


def _sets_size(band: Ints, sizes: Floats, ranks: Floats) -> Gap:
    rows = np.bincount(band)
    if (enough := rows >= FEWEST_IN_A_BAND / 2).sum() < 2:
        return Gap(1)
    means = np.bincount(band, sizes)[enough] / rows[enough]
    return Gap(_kruskal_wallis(band, ranks), means.max() / max(means.min(), 1e-9) / SMALLEST_RATIO)


def _kruskal_wallis(band: Ints, ranks: Floats) -> float:
    """The p-value. SciPy's would rank the rows again for each column."""
    rows = np.bincount(band)
    between = np.sum(np.bincount(band, ranks - ranks.mean()) ** 2 / np.maximum(rows, 1))
    return float(special.chdtrc(max(np.count_nonzero(rows) - 1, 1), between / (ranks.var() or 1)))
