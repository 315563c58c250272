"""Which rows to act on, and what that earns. Nothing here is tuned on the tested rows."""

import math
from dataclasses import dataclass

import numpy as np

from reporter.config.settings import DecisionSettings
from reporter.data.arrays import Floats, Ints, Mask, Numbers
from reporter.records import Step

STEPS = 50
_ROUND_COUNTS = np.outer(10 ** np.arange(1, 7), [1, 2, 5]).ravel()


@dataclass(frozen=True)
class Choice:
    order: Ints  # the rows that may be acted on, best first
    chosen: int  # how many of them are
    worth: Floats | None  # what acting on each row earns if it is a case; None without prices
    cost: float

    def acts(self, rows: int) -> Mask:
        act = np.zeros(rows, dtype=bool)
        act[self.order[: self.chosen]] = True
        return act

    def nets(self, cases: Numbers) -> Floats:
        """Of acting on each row, given its outcome or its probability."""
        assert self.worth is not None
        return np.asarray(cases * self.worth - self.cost)

    def steps(self, cases: Numbers, weights: Floats | float = 1) -> list[Step]:
        """Cases and net gain as ever more of the best rows are acted on."""
        total = len(self.order)
        even = np.linspace(0, total, STEPS + 1).round().astype(int)
        counts = np.unique([*even, *_ROUND_COUNTS[total > _ROUND_COUNTS], self.chosen])

        def running(values: Floats) -> Floats:
            return np.asarray(np.append(0, np.cumsum((values * weights)[self.order]))[counts])

        nets = [None] * len(counts) if self.worth is None else running(self.nets(cases)).tolist()
        found = zip(counts.tolist(), running(cases).tolist(), nets, strict=True)
        return [Step(rows=rows, cases=hits, net=net) for rows, hits, net in found]

    def break_even(self, cases: Numbers, rate: float, weights: Floats | float = 1) -> float | None:
        """The success rate below which acting on the chosen rows loses money."""
        if self.worth is None or not self.cost:
            return None
        counted = self.acts(len(cases)) * weights
        earned = float((counted * cases) @ self.worth)
        return rate * self.cost * float(counted.sum()) / earned if earned else None


def choose(
    scores: Floats,
    settings: DecisionSettings,
    values: Floats | None,
    flagged: Mask | None,
    allowed: Mask | None = None,
) -> Choice:
    """By the prices, else the top of the capacity, else the flags. `values` is --value's column."""
    worth, merit, cost = None, scores, settings.action_cost or 0
    if settings.value is not None:
        amounts = np.full(len(scores), settings.value, dtype=float) if values is None else values
        worth = amounts * (settings.success_rate or 1)
        merit = scores * worth - cost
    order = np.lexsort((-scores, -merit))
    order = order if allowed is None else order[allowed[order]]
    if worth is not None:
        wanted = int(np.count_nonzero(merit[order] > 0))
    elif settings.capacity or flagged is None:
        wanted = len(order) if settings.capacity else 0
    else:
        wanted = int(np.count_nonzero(flagged[order]))
    return Choice(order, int(min(wanted, settings.capacity or math.inf)), worth, cost)
