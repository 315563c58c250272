"""Flags that each name one way for a rare outcome to happen, as kinds of failure do."""

import numpy as np
import pandas as pd

from reporter.checks.check import Answer
from reporter.checks.refitter import Refitter
from reporter.checks.traps import Nomination, trap

PURE, COVERED = 0.98, 0.5  # of a flag's rows, and of the class
FEWEST_FLAGGED = 10
FEWEST_ROWS = 300  # in a small table, feathers mark the birds just as well


@trap("outcome_flags", "Do some flags spell out the outcome?")
def check(refitter: Refitter) -> list[Nomination] | Answer:
    dataset = refitter.sample
    if not dataset.target.classes or len(dataset) < FEWEST_ROWS:
        return Answer(not_applicable="The target is a number, or there are too few rows to tell.")
    truth = dataset.target.values.astype(int)
    rows = np.bincount(truth)
    flags: dict[int, list[str]] = {}
    flagged = np.zeros(len(truth), dtype=bool)
    for name in refitter.open_columns():
        codes, values = pd.factorize(dataset.frame[name], use_na_sentinel=False)
        if len(values) != 2:
            continue
        raised = codes == np.bincount(codes).argmin()
        counts = np.bincount(truth[raised])
        if counts.sum() >= FEWEST_FLAGGED and counts.max() >= PURE * counts.sum():
            flags.setdefault(int(counts.argmax()), []).append(name)
            flagged |= raised & (truth == counts.argmax())
    seen = "Nearly all flagged rows are of one class, and they are most of it"
    return [
        Nomination(columns, seen, lambda retest: retest.lower and retest.clearly_lower)
        for outcome, columns in flags.items()
        if outcome != rows.argmax() and flagged[truth == outcome].mean() >= COVERED
    ]
