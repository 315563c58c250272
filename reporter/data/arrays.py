"""Names for the array types that the computation passes around, and helpers for weighted rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Moments = NDArray[np.datetime64]
Mask = NDArray[np.bool_]
Numbers = NDArray[Any]  # class numbers or values, by task
Rows = Ints | Mask


def quantile(values: Numbers, shares: Any, weights: Floats | None) -> Any:
    if weights is None:
        return np.quantile(values, shares)
    return np.quantile(values, shares, weights=weights, method="inverted_cdf")


def effective_rows(weights: Floats, units: Ints | None = None) -> float:
    """Kish's. The rows of one unit count as one."""
    totals = (
        weights if units is None else np.bincount(np.unique(units, return_inverse=True)[1], weights)
    )
    return float(totals.sum() ** 2 / (totals @ totals))


def typical_rows(weights: Floats, most: int) -> Ints:
    """Evenly spaced by weight, so that each counts alike. A heavy row comes more than once."""
    places = np.arange(0, len(weights), 1 + len(weights) // most) + 0.5
    return np.searchsorted(np.cumsum(weights / weights.mean()), places)
