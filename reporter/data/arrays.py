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
