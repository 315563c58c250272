"""Mailing a run to its readers, once each: after the run, or on request."""

from collections.abc import Sequence
from dataclasses import dataclass
from email.message import EmailMessage
from functools import cached_property, partial
from pathlib import Path

from reporter.config.email import EmailSettings
from reporter.config.settings import Settings
from reporter.delivery.journal import Journal, Ledger
from reporter.delivery.notice import require_fresh
from reporter.delivery.report_mail import report_message
from reporter.delivery.smtp import Outcome, deliver, describe_failures, mail_secret
from reporter.errors import InputError, ReporterError
from reporter.history.store import (
    PastRun,
    SavedRun,
    ensure_writable,
    job_folder,
    latest_run,
    past_runs,
)
from reporter.progress import Progress
from reporter.records import RunSummary
from reporter.wording import long_date

_IN_DOUBT = Outcome("unknown", "outcome unknown, as an earlier attempt was cut short.")
_NOTABLE = ("better", "worse", "not_comparable")
_MOST_MISSED = 3


@dataclass
class Mailing:
    """Use it under the job's lock."""

    run: SavedRun
    settings: Settings
    email: EmailSettings
    progress: Progress

    def send_when_due(self) -> None:
        """After a run: to all readers, or under `when = "changed"` to those with news."""
        readers = self.email.readers
        if self.email.when == "changed":
            readers = [name for name in readers if has_news(name, self._history, self._ledger)]
        if readers:
            self._send(readers)
        else:
            self._tell('Nothing has changed and the job has when = "changed", so no mail is sent.')

    def send_outstanding(self, *, again: bool) -> None:
        addresses = self.outstanding(again=again)
        doubtful = [] if again else self._doubtful()
        if addresses or doubtful:
            self._send(addresses, doubtful)
        else:
            self._tell("Everyone has had the latest run. To send it once more, add --again.")

    def outstanding(self, *, again: bool) -> list[str]:
        """Readers who certainly have not had this run, or with `again` all of them."""
        if again:
            return self.email.readers
        doubtful = self._doubtful()
        return [
            address
            for address in self.email.readers
            if not (self._ledger.received(self.run.folder.name, address) or address in doubtful)
        ]

    def message(self, addresses: Sequence[str]) -> EmailMessage:
        missed_runs = missed_changes(addresses, self._history, self._ledger)
        notes = [
            f"The report of {long_date(missed.created)} did not reach every reader. "
            f"It said: {missed.change.headline} {missed.change.text}"
            for missed in missed_runs
        ]
        attempt = self._journal.last("started", "saved")
        if attempt and attempt.kind == "started":
            made = long_date(self.run.result.created)
            notes.append(
                f"The job has failed since this report was made on {made}, "
                "so it may be out of date."
            )
            self.progress.say(f"Warning: {notes[-1]}")
        return report_message(self.run, self.email, self.settings.report, notes, missed_runs)

    def _send(self, addresses: Sequence[str], doubtful: Sequence[str] = ()) -> None:
        outcomes = dict.fromkeys(doubtful, _IN_DOUBT)
        if addresses:
            self.progress.stage("Sending the report")
            outcomes |= self._deliver(addresses)
        if sent := [address for address in addresses if outcomes[address].state == "sent"]:
            self._tell(f"Sent the report to {', '.join(sent)}.")
        if problems := describe_failures(outcomes):
            lines = ["The report may not have reached everyone.", *problems, self._remedy()]
            raise ReporterError("\n".join(lines))

    def _deliver(self, addresses: Sequence[str]) -> dict[str, Outcome]:
        message = self.message(addresses)
        try:
            secret = mail_secret(self.email, self.settings.folder)
        except InputError as error:
            return dict.fromkeys(addresses, Outcome("refused", str(error)))
        record = partial(self._ledger.record, self.run.folder.name)
        return deliver(message, addresses, self.email, secret, record)

    def _remedy(self) -> str:
        remedy = (
            f"It is kept in {self.run.folder}. `reporter send {self.settings.job_file}` sends it "
            "to those who have not had it."
        )
        if self._doubtful():
            remedy += (
                " Where the outcome is unknown it may have arrived, so only --again sends it, "
                "and then to everyone."
            )
        return remedy

    def _doubtful(self) -> list[str]:
        run = self.run.folder.name
        return [address for address in self.email.readers if self._ledger.in_doubt(run, address)]

    def _tell(self, text: str) -> None:
        self._journal.write("mail", text)
        self.progress.say(text)

    @cached_property
    def _history(self) -> list[PastRun]:
        runs = past_runs(self.run.folder.parent, Progress())
        return [*(run for run in runs if run.folder.name < self.run.folder.name), self.run]

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(self.run.folder.parent)

    @cached_property
    def _journal(self) -> Journal:
        return Journal(self.run.folder.parent)


def has_news(address: str, runs: Sequence[PastRun], ledger: Ledger) -> bool:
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
    addresses: Sequence[str], runs: Sequence[PastRun], ledger: Ledger
) -> list[RunSummary]:
    """Earlier changes that some reader never got, and that "steady" would now hide."""
    unseen = max(
        (_since_last_received(address, runs, ledger)[1:-1] for address in addresses), key=len
    )
    return [result for result in unseen if result.change.status in _NOTABLE][-_MOST_MISSED:]


def _since_last_received(address: str, runs: Sequence[PastRun], ledger: Ledger) -> list[RunSummary]:
    """The last run that they got and all after it, or nothing for a new reader."""
    for position in reversed(range(len(runs))):
        if ledger.received(runs[position].folder.name, address):
            return [run.result for run in runs[position:]]
    return []


def _critical(result: RunSummary) -> set[tuple[str, ...]]:
    findings = (finding for finding in result.findings if finding.severity == "critical")
    return {(finding.code, *finding.columns) for finding in findings}


def send_latest(settings: Settings, progress: Progress, *, again: bool) -> None:
    mailing = _latest_mailing(settings, progress)
    journal = Journal(job_folder(settings))
    with journal.locked():
        require_fresh(mailing.run, settings)
        try:
            mailing.send_outstanding(again=again)
        except ReporterError as error:
            journal.write("mail", str(error))
            raise


def preview_latest(settings: Settings, progress: Progress, *, again: bool) -> Path:
    """Writes the message beside the job's log. Needs no secret and no server."""
    mailing = _latest_mailing(settings, progress)
    addresses = mailing.outstanding(again=again)
    path = job_folder(settings) / f"{mailing.run.folder.name}.eml"
    path.write_bytes(mailing.message(addresses or mailing.email.readers).as_bytes())
    try:
        require_fresh(mailing.run, settings)
    except ReporterError as error:
        progress.say(f"Warning: {error}")
    else:
        progress.say(f"Nothing was sent. It would go to {', '.join(addresses) or 'nobody new'}.")
    return path


def _latest_mailing(settings: Settings, progress: Progress) -> Mailing:
    if not settings.email:
        raise InputError(
            f"{settings.job_file} has no [email] section. Add one with to, from and host."
        )
    run = latest_run(job_folder(settings))
    ensure_writable(job_folder(settings))
    return Mailing(run, settings, settings.email, progress)
