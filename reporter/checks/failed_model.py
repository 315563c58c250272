"""Models that could not be fitted."""

from reporter.checks.check import Answer, Check
from reporter.checks.refitter import Refitter
from reporter.records import Finding
from reporter.wording import quote


def _ask(refitter: Refitter) -> Answer:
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


CHECK = Check("failed_model", "Did a model fail?", _ask)
