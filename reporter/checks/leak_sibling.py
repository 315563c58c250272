"""A column named after a leak or after the outcome, such as the date of a final status."""

from reporter.checks.check import Answer, Reply, declare
from reporter.checks.refitter import CANNOT_RETEST, Refitter, doubt_as_leak
from reporter.data import names
from reporter.records import Finding
from reporter.wording import quote


@declare("leak_sibling", "Is a column recorded along with the outcome?", needs_signal=True)
def check(refitter: Refitter) -> Reply:
    dataset = refitter.dataset
    leaks = dataset.leaks
    siblings = {
        name: relative
        for name in dataset.features
        if name not in refitter.settled() and name != dataset.time
        for relative in [*leaks, dataset.target.name]
        if (names.extends if relative in leaks else names.describes_outcome)(name, relative)
    }
    if not siblings:
        return Answer(not_applicable="No column is named after the outcome or a leak.")
    if (retest := refitter.without(*siblings)) is None:
        return Answer(not_applicable=CANNOT_RETEST)
    seen = f"The name ties it to {quote(next(iter(siblings.values())))}"
    finding = doubt_as_leak(refitter, list(siblings), retest, seen)
    if retest.clearly_lower:
        return finding
    title = finding.title.replace("may give the answer away", "may be known too late")
    milder = {"severity": "info", "title": title, "doubt": None}
    return Answer([Finding(**dict(finding) | milder)], harmless=True)
