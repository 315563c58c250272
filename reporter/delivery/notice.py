"""Telling those who look after a job that it has failed."""

import socket
from datetime import datetime
from email.message import EmailMessage

from reporter.config.email import EmailSettings
from reporter.config.secrets import redact
from reporter.config.settings import Settings
from reporter.delivery.journal import Journal
from reporter.delivery.message import new_message
from reporter.delivery.smtp import deliver, describe_failures, mail_secret
from reporter.errors import InputError
from reporter.history.store import job_folder
from reporter.wording import printable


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
