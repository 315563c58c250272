"""A job's line in the crontab: writing it, recognising it, and working out when it runs."""

import os
import re
import shlex
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from cronsim import CronSim, CronSimError

from reporter.delivery.journal import LOG_NAME
from reporter.errors import InputError
from reporter.wording import quote

LONGEST_COMMAND = 998
# -P keeps the home folder, where cron starts a job, from shadowing installed modules.
START_REPORTER = ("-P", "-m", "reporter")

_MARKER = "# reporter job"
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
# cronsim also takes seconds, L, # and 5/10, which cron does not.
_VALUE = r"(?:[0-9]+|[A-Za-z]{3})"
_TERM = rf"(?:(?:\*|{_VALUE}-{_VALUE})(?:/[0-9]+)?|{_VALUE})"
_FIELD = rf"{_TERM}(?:,{_TERM})*"
_SCHEDULE = rf"{'|'.join(_NICKNAMES)}|{_FIELD}(?:[ \t]+{_FIELD}){{4}}"
_WORD = r"""(?:[^\s'"]|'[^']*'|"[^"]*")+"""
_LINE = re.compile(
    rf"\s*(?P<schedule>{_SCHEDULE})\s+mkdir -p (?P<folder>{_WORD}) && .*?(?P<python>{_WORD}) "
    rf"{' '.join(START_REPORTER)} run (?P<job>{_WORD}) .*{_MARKER} (?P<name>{_WORD})\s*"
)


@dataclass(frozen=True)
class CronLine:
    name: str
    schedule: str
    job: Path
    folder: Path
    python: Path

    def text(self) -> str:
        # The shell opens the log, so that even a Python that cannot start leaves a trace.
        command = (
            f"mkdir -p {_quote(self.folder)} && {_quote(self.python)} {' '.join(START_REPORTER)} "
            f"run {_quote(self.job)} >> {_quote(self.folder / LOG_NAME)} 2>&1 "
            f"{_MARKER} {_quote(self.name)}"
        )
        if "\n" in command:
            raise InputError("cron cannot run a job with a line break in its path. Rename it.")
        if (length := len(os.fsencode(command))) > LONGEST_COMMAND:
            raise InputError(
                f"The cron command would be {length:,} bytes long, and cron stops at "
                f"{LONGEST_COMMAND}. Move the job file or its output to a shorter path."
            )
        return f"{self.schedule} {command}"


def parse_line(line: bytes) -> CronLine | None:
    """None for a line that belongs to someone else, or is commented out."""
    if not (found := _LINE.fullmatch(os.fsdecode(line))):
        return None
    job, folder, python = (Path(_unquote(found[part])) for part in ("job", "folder", "python"))
    return CronLine(_unquote(found["name"]), found["schedule"], job, folder, python)


def checked_schedule(text: str) -> str:
    schedule = " ".join(text.split())
    if not re.fullmatch(_SCHEDULE, schedule) or not next_run(schedule, datetime.now()):
        raise InputError(
            f"{quote(text)} is not a schedule that cron would run. Give five fields in quotes: "
            "minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-7), such as "
            '"0 7 * * 1" for Mondays at 07:00. @hourly, @daily, @weekly and @monthly work too.'
        )
    return schedule


def next_run(schedule: str, after: datetime) -> datetime | None:
    """In the machine's local time, without an offset, as cron counts it."""
    try:
        return next(CronSim(_NICKNAMES.get(schedule, schedule), after), None)
    except CronSimError:
        return None


def _quote(word: object) -> str:
    """For the shell, then for cron, which reads % as a line break.

    Versions of cron differ on two backslashes in a row, so empty quotes follow each one.
    """
    return shlex.quote(str(word)).replace("\\", "\\''").replace("%", "\\%")


def _unquote(word: str) -> str:
    return shlex.split(word.replace("\\%", "%"))[0]
