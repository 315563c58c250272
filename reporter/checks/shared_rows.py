"""Tested rows that are also in the table that the model learned from."""

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.evaluation.evaluation import Evaluation
from reporter.records import FEWEST_OF_A_CLASS, Alternative, Doubt, Estimate, Finding
from reporter.wording import count, percent, quote

DOUBTFUL_SHARE = 0.1


@declare("shared_rows", "Had the model learned from the rows that test it?")
def check(evaluation: Evaluation) -> Reply:
    if (shared := evaluation.shared_rows) is None:
        return Answer(not_applicable="There is no second table to compare with.")
    if not shared.any():
        return PASSED
    winner, score = evaluation.selection.winner, Estimate(value=None)
    if (~shared).sum() >= FEWEST_OF_A_CLASS:
        score = evaluation.subset(~shared, [winner]).score(winner)
    group, serious = evaluation.dataset.group, shared.mean() >= DOUBTFUL_SHARE
    doubt = Doubt(
        reason="the model had learned from rows that tested it",
        condition="To judge it on new rows,",
        options="a table that lacks those rows",
    )
    return Finding(
        code="shared_rows",
        severity="critical" if serious else "warning",
        title="The two tables share rows.",
        text=f"{count(int(shared.sum()), 'tested row')} ({percent(shared.mean())}) "
        f"{f'or their {quote(group)} ' if group else ''}had been in the training table, which "
        "flatters the score.",
        alternative=Alternative(label="Without the shared rows", score=score),
        doubt=doubt if serious else None,
    )
