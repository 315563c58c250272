"""Turns scores into probabilities that mean what they say.

For two classes this is Platt's scaling, and for more, temperature scaling. A prior holds both near
the model's own word where rows are few.
"""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy import special

from reporter.data.arrays import Floats, Ints

Source = Literal["probability", "share", "margin"]  # a share is least squares' fit to 0 and 1

MOST_CELLS = 200_000
# Prior standard deviations of the slope's logarithm and of the intercept.
_PRIORS = {"probability": (0.5, 1.0), "share": (1.0, 2.0), "margin": (3.0, 3.0)}
_LOG_SLOPES = {"probability": (-3, 2), "share": (-3, 3), "margin": (-12, 12)}


@dataclass(frozen=True)
class Calibrator:
    source: Source
    floor: float = 1e-3  # keeps a stated 0 or 1 finite
    slope: float = 1
    intercept: float = 0

    @classmethod
    def learn(
        cls, source: Source, scores: Floats, truth: Ints, weights: Floats | None = None
    ) -> Self:
        from scipy.optimize import minimize

        rows = np.unique(truth, return_counts=True)[1]
        if len(rows) < 2:
            return cls(source)
        start = cls(source, floor=0.002 * max(rows.min() / len(truth), 0.005))
        sample = slice(None, None, 1 + scores.size // MOST_CELLS)
        odds, truth = start._log_odds(scores[sample]), truth[sample]
        counted = np.ones(len(truth)) if weights is None else weights[sample] / weights.mean()
        spreads, places = np.array(_PRIORS[source]), np.arange(len(truth))
        if two := odds.ndim == 1:
            odds = np.column_stack([np.zeros(len(odds)), odds])
        second = np.arange(odds.shape[1]) * two

        def loss(terms: Floats) -> tuple[float, Floats]:
            scaled = np.exp(terms[0]) * odds
            logs = special.log_softmax(scaled + terms[1] * second, axis=1)
            excess = np.exp(logs)
            excess[places, truth] -= 1
            slopes = [counted @ (excess * scaled).sum(axis=1), counted @ excess @ second]
            prior = terms / spreads**2
            return float(terms @ prior / 2 - counted @ logs[places, truth]), slopes + prior

        bounds = [_LOG_SLOPES[source], (-20, 20)]
        found = minimize(loss, np.zeros(2), jac=True, method="L-BFGS-B", bounds=bounds).x
        return replace(start, slope=float(np.exp(found[0])), intercept=float(found[1]))

    def _log_odds(self, scores: Floats) -> Floats:
        if self.source == "probability":
            inside = self.floor + (1 - 2 * self.floor) * scores
            return np.asarray(special.logit(inside) if scores.ndim == 1 else np.log(inside))
        return 4 * (scores - 0.5) if self.source == "share" else scores

    def apply(self, scores: Floats) -> Floats:
        odds = self.slope * self._log_odds(scores) + self.intercept
        return np.asarray(special.expit(odds) if odds.ndim == 1 else special.softmax(odds, axis=1))
