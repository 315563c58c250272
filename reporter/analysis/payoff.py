"""What acting earns: on the tested rows, where it is known, and on the list, where it is hoped."""

import math

import numpy as np

from reporter.analysis.plan import Plan
from reporter.config.settings import Settings
from reporter.data.arrays import Floats
from reporter.evaluation.decision import Choice, choose
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.intervals import Z_95
from reporter.evaluation.metrics import Metric
from reporter.records import Decision, Estimate, Scoring, Terms
from reporter.scoring.listing import value_column
from reporter.scoring.output import ScoredList

FEWEST_PEERS = 40  # tested rows by which the list's probabilities are judged


def terms_of(settings: Settings) -> Terms | None:
    given = settings.decision.model_dump(exclude_none=True)
    return Terms(**given, example=settings.demo) if settings.decision.asked else None


def tested_choice(plan: Plan, evaluation: Evaluation) -> Choice | None:
    winner, table = evaluation.winner, plan.tested.table
    if winner.task != "binary" or winner.scores is None:
        return None
    values = value_column(table, plan.settings, np.zeros(len(table.frame), dtype=bool))
    if values is not None:
        values = values[
            table.frame.index.get_indexer(evaluation.dataset.frame.index[evaluation.rows])
        ]
    flagged = None if winner.labels is None else winner.labels == 1
    return choose(winner.scores, plan.settings.decision, values, flagged)


def decision(evaluation: Evaluation, choice: Choice | None, terms: Terms | None) -> Decision | None:
    if choice is None or choice.worth is None or terms is None:
        return None
    winner = evaluation.winner
    truth, weights, act = winner.truth, winner.counted, choice.acts(len(winner.truth))
    nets = choice.nets(truth)
    net = Metric(
        "net",
        "net gain",
        "",
        "probabilities",
        lambda counts: counts.mean(nets * act) * weights.sum(),
        limits=(-math.inf, 1e300),
    )
    return Decision(
        rows=choice.chosen,
        cases=(truth * act) @ weights,
        net=evaluation.intervals.estimate(evaluation.selection.winner, net),
        everyone=nets @ weights,
        break_even=choice.break_even(truth, terms.success_rate, weights),
    )


def with_intervals(listed: ScoredList, evaluation: Evaluation, tested: Choice | None) -> Scoring:
    """They allow for the list's own luck, and for how far the probabilities may be off."""
    scoring, choice, winner = listed.scoring, listed.choice, evaluation.winner
    if scoring.cases is None or tested is None or not choice.chosen:
        return scoring
    chosen = choice.order[: choice.chosen]
    chances, stated = np.asarray(listed.predictions.scores)[chosen], np.asarray(winner.scores)
    # The tested rows that this list would have held.
    if choice.worth is None or tested.worth is None:
        like = np.count_nonzero(stated >= chances.min())
    else:
        like = np.count_nonzero(stated * tested.worth >= (chances * choice.worth[chosen]).min())
    peers = tested.order[: max(like, FEWEST_PEERS)]
    block = evaluation.intervals.drawn.block[peers]

    def around(expected: Estimate, worth: Floats, peers_worth: Floats, least: float) -> Estimate:
        assert expected.value is not None
        shares = winner.counted[peers] / (float(winner.counted[peers] @ peers_worth) or 1)
        excess = shares * peers_worth * (winner.truth[peers] - stated[peers])
        binomial = np.sum((shares * peers_worth) ** 2 * stated[peers] * (1 - stated[peers]))
        between = np.sum(np.bincount(block, excess - excess.sum() * shares * peers_worth) ** 2)
        off = max(binomial, between, excess.sum() ** 2)
        luck = np.sum(worth**2 * chances * (1 - chances))
        margin = Z_95 * math.sqrt(luck + off * worth.sum() ** 2)
        low, high = expected.value - margin, expected.value + margin
        return Estimate(
            value=expected.value, low=max(low, least), high=min(high, least + worth.sum())
        )

    update = {"cases": around(scoring.cases, np.ones(len(chosen)), np.ones(len(peers)), 0)}
    if scoring.net and choice.worth is not None and tested.worth is not None:
        spent = choice.cost * len(chosen)
        update["net"] = around(scoring.net, choice.worth[chosen], tested.worth[peers], -spent)
    return scoring.model_copy(update=update)
