"""Adding, listing and removing the crontab lines of jobs."""

import os
import subprocess
import sys
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import SplitResult, urlsplit
from urllib.request import proxy_bypass

from reporter.config.locations import is_loopback, public_location, source_kind, typed_credentials
from reporter.config.secrets import read_secret
from reporter.config.settings import Settings
from reporter.delivery import crontab
from reporter.delivery.crontab import (
    START_REPORTER,
    CronLine,
    checked_schedule,
    next_run,
    parse_line,
)
from reporter.delivery.journal import Journal
from reporter.delivery.smtp import mail_secret
from reporter.errors import InputError, ReporterError, suggestion
from reporter.history.store import ensure_writable, job_folder
from reporter.progress import Progress
from reporter.report.style import check_style
from reporter.wording import quote, shorten

_TIME_TO_START = timedelta(minutes=2)
_POSTGRES_VARIABLES = (
    *("PGHOST", "PGHOSTADDR", "PGPORT", "PGDATABASE", "PGUSER", "PGPASSWORD", "PGPASSFILE"),
    *(
        "PGSERVICE",
        "PGSERVICEFILE",
        "PGOPTIONS",
        "PGSSLMODE",
        "PGSSLROOTCERT",
        "PGSSLCERT",
        "PGSSLKEY",
    ),
)
_TRUST_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR")


def line_for(job: Path, settings: Settings, schedule: str) -> CronLine:
    if settings.data.source == "-":
        raise InputError(f"{job} reads standard input, and cron has none. Name a file as source.")
    check_style(settings.report)
    # The interpreter's path is not resolved: a link is what puts it in its virtual environment.
    python = Path(sys.executable)
    folder = job_folder(settings)
    return CronLine(settings.name, checked_schedule(schedule), job.resolve(), folder, python)


def add(new: CronLine, settings: Settings, progress: Progress) -> None:
    """Takes the place of the job's old line, or else goes last."""
    text = os.fsencode(new.text()) + b"\n"
    lines = crontab.read_lines()
    jobs = _jobs_by_position(lines)
    for other in jobs.values():
        if other.name == new.name and other.job != new.job:
            raise InputError(
                f"The name {quote(new.name)} is already scheduled for {other.job}. Give "
                f"{new.job} another name, or first run `reporter schedule remove` for the old one."
            )
    old = [position for position, other in jobs.items() if other.job == new.job]
    place = min(old, default=len(lines))
    _check_environment(new, settings, crontab.environment_after(lines[:place]), progress)
    ensure_writable(new.folder)

    kept = [line for position, line in enumerate(lines) if position not in old]
    crontab.write_lines([*kept[:place], text, *kept[place:]])
    new.folder.mkdir(parents=True, exist_ok=True)
    Journal(new.folder).write("scheduled", new.schedule)


def remove(name: str) -> None:
    """By the job's name, or the path of its file."""
    lines = crontab.read_lines()
    jobs = _jobs_by_position(lines)
    path = Path(name).resolve()
    old = [position for position, job in jobs.items() if job.name == name or job.job == path]
    if not old:
        names = [job.name for job in jobs.values()]
        advice = suggestion(name, names) if names else "The crontab has no report jobs."
        raise InputError(f"No job named {quote(name)} is scheduled. {advice}")
    crontab.write_lines([line for position, line in enumerate(lines) if position not in old])


def scheduled_jobs() -> list[CronLine]:
    return list(_jobs_by_position(crontab.read_lines()).values())


def last_outcome(job: CronLine, now: datetime) -> str:
    journal = Journal(job.folder)
    if started := journal.unfinished_run():
        if journal.is_running():
            return f"running since {started.time:%Y-%m-%d %H:%M}"
        return f"{started.time:%Y-%m-%d %H:%M} killed before it finished"
    if heard := journal.last("scheduled", "started", "skipped"):
        due = next_run(job.schedule, heard.time.astimezone().replace(tzinfo=None))
        if due and now - due > _TIME_TO_START:
            return f"{due:%Y-%m-%d %H:%M} did not start. Is cron running? See {journal.log}"
    if not (ended := journal.last("done", "failed")):
        return "not run yet"
    return f"{ended.time:%Y-%m-%d %H:%M} {ended.kind}: {shorten(ended.text)}"


def _jobs_by_position(lines: list[bytes]) -> dict[int, CronLine]:
    return {position: job for position, line in enumerate(lines) if (job := parse_line(line))}


def _check_environment(
    line: CronLine, settings: Settings, environment: Mapping[str, str], progress: Progress
) -> None:
    """What works in the user's shell may not work with cron's few variables."""
    where = (
        f"cron has none of your shell's variables, only those in {crontab.SYSTEM_ENVIRONMENT} "
        "and those set in the crontab above the job"
    )
    try:
        _read_secrets(settings, environment)
    except InputError as error:
        raise InputError(
            f"The job would fail under cron. {error}\n{where}, and its PATH is "
            f"{environment['PATH']}. A password_command that reads a private file works there."
        ) from None
    command = [str(line.python), *START_REPORTER, "--help"]
    trial = subprocess.run(command, env=environment, capture_output=True, errors="replace")
    if trial.returncode:
        cause = trial.stderr.strip().rpartition("\n")[2]
        raise ReporterError(f"reporter would not start under cron ({cause}): {where}.")
    for variable in sorted(os.environ.keys() - environment.keys()):
        if _is_needed(variable, settings, environment):
            raise InputError(
                f"The job could fail under cron: {variable} is set here, and {where}. Set it there "
                f"with `crontab -e`. If it is not needed, run this with `env -u {variable}`."
            )
        if variable in _TRUST_VARIABLES or (_is_proxy(variable) and _links(settings)):
            progress.say(f"Warning: {variable} is set here but not for cron. {where}.")
    if zone := environment.get("CRON_TZ"):
        progress.say(
            f"Warning: CRON_TZ={zone} stands above the job. Some crons (cronie) read the schedule "
            "in that zone, and Debian's ignores it. Times shown here are the machine's."
        )
    if not settings.email:
        progress.say("Warning: the job has no [email] section, so failures reach only its log.")


def _is_needed(variable: str, settings: Settings, environment: Mapping[str, str]) -> bool:
    if variable in _POSTGRES_VARIABLES:
        source = settings.data.source or ""
        data = settings.data
        given = data.password_env or data.password_command or ":" in typed_credentials(source)
        return source.startswith("postgres") and not (variable == "PGPASSWORD" and given)
    if not _is_proxy(variable) or variable.lower() in map(str.lower, environment):
        return False
    return any(
        variable.lower() in (f"{link.scheme}_proxy", "all_proxy")
        and not (is_loopback(link.hostname or "") or proxy_bypass(link.hostname or ""))
        for link in _links(settings)
    )


def _is_proxy(variable: str) -> bool:
    return variable.lower() in ("http_proxy", "https_proxy", "all_proxy")


def _links(settings: Settings) -> list[SplitResult]:
    data = settings.data
    named = filter(None, (data.source, data.predict, data.test, settings.heartbeat_url))
    return [urlsplit(public_location(each)) for each in named if source_kind(each) == "web"]


def _read_secrets(settings: Settings, environment: Mapping[str, str]) -> None:
    data = settings.data
    for variable, command, what in (
        (data.password_env, data.password_command, "the data's password"),
        (data.token_env, data.token_command, "the data's token"),
    ):
        if variable or command:
            read_secret(variable, command, what, settings.folder, environment)
    if settings.email:
        mail_secret(settings.email, settings.folder, environment)
