"""Parts of the table where the winner is clearly worse."""

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.evaluation.evaluation import Evaluation
from reporter.records import Finding
from reporter.wording import count, number, percent, quote


@declare("weak_segment", "Is the winner much worse for some rows?", needs_signal=True)
def check(evaluation: Evaluation) -> Reply:
    if evaluation.winner.row_errors() is None or not evaluation.dataset.features:
        return Answer(not_applicable="It needs other columns, and labels or values to call wrong.")
    if not evaluation.weak_segments:
        return PASSED
    segment = evaluation.weak_segments[0]
    where = f"where {quote(segment.column)} {segment.condition}"
    ratio = segment.error / segment.error_elsewhere if segment.error_elsewhere else float("inf")
    times = "twice" if round(ratio, 1) == 2 else f"{ratio:.1f} times" if ratio < 10 else None
    if evaluation.winner.classes:
        seen = f"{percent(segment.error)} are labelled wrong, against "
        seen += percent(segment.error_elsewhere)
    else:
        seen = f"the average error is {number(segment.error)}, against "
        seen += number(segment.error_elsewhere)
    return Finding(
        code="weak_segment",
        severity="info",
        columns=[segment.column for segment in evaluation.weak_segments],
        title=f"Errors are {f'{times} as high' if times else 'far higher'} {where}.",
        text=f"Of those {count(segment.rows, 'row')}, {seen} elsewhere. "
        "That is more than the model's own scores imply, so trust it less there.",
    )
