"""A flag or a grade that was made by cutting a numeric target, such as "low birth weight"."""

import numpy as np
import pandas as pd

from reporter.checks.check import Answer
from reporter.checks.refitter import Refitter
from reporter.checks.traps import Nomination, trap
from reporter.data.arrays import Floats

MOST_BANDS = FEWEST_ROWS = 10
STRAYS = 0.05  # of the smaller side


@trap("target_bands", "Was a column made by cutting the target?")
def check(refitter: Refitter) -> list[Nomination] | Answer:
    sample = refitter.sample
    if sample.target.classes:
        return Answer(not_applicable="The target is a class.")
    target = pd.Series(sample.target.values, sample.frame.index)
    columns = [name for name in refitter.open_columns() if _in_bands(sample.frame[name], target)]
    seen = f"{'Each' if columns[1:] else 'It'} splits the target at fixed values in nearly all rows"
    return [Nomination(columns, seen, lambda retest: retest.lower)]


def _in_bands(values: "pd.Series[float]", target: "pd.Series[float]") -> bool:
    if not 2 <= values.nunique() <= MOST_BANDS:
        return False
    bands = sorted(
        (rows.to_numpy() for _, rows in target.groupby(values, observed=True)), key=np.median
    )
    sides = ((np.concatenate(bands[:n]), np.concatenate(bands[n:])) for n in range(1, len(bands)))
    cuts = [_is_cut(*pair) for pair in sides if min(map(len, pair)) >= FEWEST_ROWS]
    return bool(cuts) and all(cuts)


def _is_cut(low: Floats, high: Floats) -> bool:
    low, high = np.sort(low), np.sort(high)
    strays = len(low) - np.searchsorted(low, high) + np.searchsorted(high, high)
    edge = min(len(low), len(high)) // 10
    step = np.diff(np.unique(np.concatenate([low, high]))).min(initial=np.inf)
    # Rows crowd on both sides of a cut. A cause that moves the target far leaves a valley instead.
    crowded = high[edge] - low[-1 - edge] <= max(low.std(), high.std(), step)
    return bool(crowded and strays.min() <= STRAYS * min(len(low), len(high)))
