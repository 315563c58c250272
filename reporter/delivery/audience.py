"""What a reader has yet to hear, judged from the last run that reached them."""

from collections.abc import Sequence

from reporter.delivery.ledger import Ledger
from reporter.history.store import SavedRun
from reporter.records import RunResult

_NOTABLE = ("better", "worse", "not_comparable")
_MOST_MISSED = 3


def has_news(address: str, runs: Sequence[SavedRun], ledger: Ledger) -> bool:
    """`runs` is the job's history, ending with the run to be sent."""
    results = _since_last_received(address, runs, ledger)
    if not results:
        return True
    seen, *unseen = results
    return any(
        result.change.status != "steady"
        or result.change.drifted
        or result.change.rows_fell
        or result.verdict.status != seen.verdict.status
        or _critical(result) != _critical(seen)
        for result in unseen
    )


def missed_changes(
    addresses: Sequence[str], runs: Sequence[SavedRun], ledger: Ledger
) -> list[RunResult]:
    """Earlier changes that some reader never got, and that "steady" would now hide."""
    unseen = max(
        (_since_last_received(address, runs, ledger)[1:-1] for address in addresses), key=len
    )
    return [result for result in unseen if result.change.status in _NOTABLE][-_MOST_MISSED:]


def _since_last_received(address: str, runs: Sequence[SavedRun], ledger: Ledger) -> list[RunResult]:
    """The last run that they got and all after it, or nothing for a new reader."""
    for position in reversed(range(len(runs))):
        if ledger.received(runs[position].folder.name, address):
            return [run.result for run in runs[position:]]
    return []


def _critical(result: RunResult) -> set[tuple[str, ...]]:
    findings = (finding for finding in result.findings if finding.severity == "critical")
    return {(finding.code, *finding.columns) for finding in findings}
