"""A column named after a leak or after the outcome, such as the date of a final status."""

from reporter.checks.check import Answer, Check, found
from reporter.checks.trial import CANNOT_RETEST, NO_SIGNAL, Trial, doubt_as_leak
from reporter.data import names
from reporter.wording import quote


def _ask(trial: Trial) -> Answer:
    dataset = trial.dataset
    if not trial.scored.contest.has_signal:
        return Answer(not_applicable=NO_SIGNAL)
    leaks = [name for name, why in dataset.excluded.items() if why == "target_leak"]
    siblings = {
        name: relative
        for name in dataset.features
        if name not in trial.settled() and name != dataset.time
        for relative in [*leaks, dataset.target.name]
        if (names.extends if relative in leaks else names.describes_outcome)(name, relative)
    }
    if not siblings:
        return Answer(not_applicable="No column is named after the outcome or a leak.")
    if (retest := trial.without(*siblings)) is None:
        return Answer(not_applicable=CANNOT_RETEST)
    seen = f"The name ties it to {quote(next(iter(siblings.values())))}"
    finding = doubt_as_leak(trial, list(siblings), retest, seen)
    if retest.clearly_lower:
        return found(finding)
    title = finding.title.replace("may give the answer away", "may be known too late")
    return Answer([finding.model_copy(update={"severity": "info", "title": title})], harmless=True)


CHECK = Check("leak_sibling", "Is a column recorded along with the outcome?", _ask)
