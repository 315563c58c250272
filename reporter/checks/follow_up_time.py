"""Survival data, whose follow-up ends at the event and so is known only afterwards."""

from reporter.checks.check import Answer
from reporter.checks.refitter import LEADING_COLUMNS, Refitter
from reporter.checks.traps import Nomination, trap
from reporter.data import names
from reporter.data.identifiers import MANY_VALUES

MOST_OUTCOMES = 3  # an event, a competing one, and none


@trap("follow_up_time", "Does the score rest on how long each case was followed?")
def check(refitter: Refitter) -> list[Nomination] | Answer:
    dataset = refitter.dataset
    target = dataset.target.name
    is_event = names.like_event(target) or any(map(names.plainly_follow_up, dataset.features))
    if not is_event or dataset.frame[target].nunique() > MOST_OUTCOMES:
        return Answer(not_applicable="The target does not look like an event that ends follow-up.")
    columns = refitter.open_columns()
    times = [
        name
        for name in columns
        if dataset.kinds[name] == "number" and name != dataset.time and names.like_follow_up(name)
        if dataset.frame[name].nunique() >= MANY_VALUES
    ]
    seen = "A follow-up time ends at the event, and that is what this looks like"
    return [Nomination(times, seen)] if set(times) & set(columns[:LEADING_COLUMNS]) else []
