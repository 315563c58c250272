"""Mailing a job's latest run on request."""

from pathlib import Path

from reporter.config.settings import Settings
from reporter.delivery.freshness import require_fresh
from reporter.delivery.journal import Journal
from reporter.delivery.mailing import Mailing
from reporter.errors import InputError, ReporterError
from reporter.history.store import ensure_writable, job_folder, latest_run
from reporter.progress import Progress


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
