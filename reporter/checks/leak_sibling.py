"""A column named after a leak or after the outcome, such as the date of a final status."""

from reporter.checks.check import Answer
from reporter.checks.refitter import Refitter
from reporter.checks.traps import Nomination, trap
from reporter.data import names
from reporter.wording import quote


@trap("leak_sibling", "Is a column recorded along with the outcome?")
def check(refitter: Refitter) -> list[Nomination] | Answer:
    dataset = refitter.dataset
    siblings = {
        name: relative
        for name in dataset.features
        if name not in refitter.settled() and name != dataset.time
        if (relative := named_after(name, dataset.leaks, dataset.target.name))
    }
    if not siblings:
        return Answer(not_applicable="No column is named after the outcome or a leak.")
    seen = f"The name ties it to {quote(next(iter(siblings.values())))}"
    return [Nomination(list(siblings), seen, serious=lambda retest: retest.clearly_lower)]


def named_after(name: str, leaks: list[str], target: str) -> str | None:
    outcome = target if names.describes_outcome(name, target) else None
    return next((leak for leak in leaks if names.extends(name, leak)), outcome)
