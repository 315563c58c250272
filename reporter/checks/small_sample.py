"""Too few rows, or groups, for small differences to mean anything."""

import numpy as np

from reporter.checks.check import PASSED, Reply, declare
from reporter.data.arrays import effective_rows
from reporter.evaluation.evaluation import Evaluation
from reporter.records import Finding
from reporter.wording import count

SMALL, VERY_SMALL = 300, 100
FEW_GROUPS = 30


@declare("small_sample", "Are there too few rows to be sure?")
def check(evaluation: Evaluation) -> Reply:
    dataset, tested = evaluation.dataset, len(evaluation.rows)
    groups = (
        len(np.unique(dataset.groups)) if dataset.group and dataset.groups is not None else None
    )
    remedy = ""
    if groups is not None and groups < FEW_GROUPS:
        title, serious = f"There are only {count(groups, 'group')}.", True
        text = "Rows of one group are not independent evidence, so the scores are uncertain."
    elif (worth := effective_rows(evaluation.winner.counted)) < min(VERY_SMALL, tested / 3):
        title, serious = "A few rows hold most of the weight.", True
        text = (
            f"The {tested:,} rows tested count for about {worth:,.0f}, so the scores are uncertain."
        )
    elif tested >= SMALL:
        return PASSED
    elif evaluation.validation.holdout:
        title, serious = f"Only {count(tested, 'row')} were tested.", True
        text = "One small split often misses real signal."
        remedy = "Leave out --holdout to test more rows."
    else:
        title, serious = "The table is small.", tested < VERY_SMALL
        text = (
            f"With {count(tested, 'row')} tested, a small difference between models may be "
            "chance. More rows would narrow the intervals."
        )
    severity = "warning" if serious else "info"
    return Finding(code="small_sample", severity=severity, title=title, text=text, remedy=remedy)
