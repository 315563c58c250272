"""Models that could not be fitted."""

from reporter.checks.check import Answer, Reply, declare
from reporter.checks.refitter import Refitter
from reporter.records import Finding
from reporter.wording import quote


@declare("failed_model", "Did a model fail?")
def check(refitter: Refitter) -> Reply:
    return Answer(
        [
            Finding(
                code="failed_model",
                severity="warning",
                title=f"The model {quote(name)} failed.",
                text=f"It is not in the comparison. {reason.public}",
            )
            for name, reason in refitter.cross_validation.failures.items()
        ]
    )
