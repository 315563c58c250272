"""Telling those who look after a job that it has failed, or that its data is stale."""

import socket
from datetime import datetime, timedelta
from email.message import EmailMessage
from itertools import takewhile

from reporter.config.email import EmailSettings
from reporter.config.secrets import redact
from reporter.config.settings import Settings
from reporter.delivery.journal import Journal
from reporter.delivery.smtp import deliver, describe_failures, mail_secret, new_message
from reporter.errors import InputError, ReporterError
from reporter.history.store import SavedRun, job_folder, past_runs
from reporter.progress import Progress
from reporter.records import RunSummary
from reporter.wording import number, printable, quote


def send_notice(cause: str, settings: Settings, email: EmailSettings) -> str:
    """Returns what became of it, for the log. A notice that fails must not hide its cause."""
    try:
        secret = mail_secret(email, settings.folder)
    except InputError as error:
        problems = [str(error)]
    else:
        notice = _notice(cause, settings, email)
        problems = describe_failures(deliver(notice, email.maintainers, email, secret))
    if problems:
        return "\n".join(["The failure notice was not delivered.", *problems])
    return f"Sent a failure notice to {', '.join(email.maintainers)}."


def _notice(cause: str, settings: Settings, email: EmailSettings) -> EmailMessage:
    # No template and no chart: those may be what is broken.
    lines = [
        f"The report job “{settings.name}” needs your attention.",
        "",
        *redact(cause).splitlines(),
        "",
        f"Time: {datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        f"Machine: {socket.gethostname()}",
        f"Job file: {settings.job_file}",
        f"Log: {Journal(job_folder(settings)).log}",
    ]
    message = new_message(f"Report job failed: {settings.name}", email.sender, email.maintainers)
    message.set_content("\n".join(map(printable, lines)))
    return message


def require_fresh(run: SavedRun, settings: Settings) -> None:
    """Judged at the time of the run, so that `send` agrees with it later."""
    limit = settings.data.max_age_days
    if limit is None:
        return
    source = run.result.data.source
    changed = (source.modified or _first_seen(run.result, settings)).astimezone()
    age = (run.result.created - changed) / timedelta(days=1)
    if age > limit:
        raise ReporterError(
            f"The data is stale: {quote(source.name)} has not changed since "
            f"{changed:%Y-%m-%d %H:%M}, which is {number(age)} days, and max_age_days is "
            f"{limit:g}. The report is in {run.folder} but is not mailed to its readers. "
            "Refresh the data and run the job again, or raise max_age_days."
        )


def _first_seen(result: RunSummary, settings: Settings) -> datetime:
    """For a source with no date: when the present streak of identical data began."""
    newest_first = (run.result for run in reversed(past_runs(job_folder(settings), Progress())))
    digest = result.data.source.sha256
    streak = takewhile(lambda past: past.data.source.sha256 == digest, newest_first)
    return min((past.created for past in streak), default=result.created)
