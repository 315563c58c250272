"""The user's crontab, as lines of bytes that go back exactly as they came, and a job's line."""

import getpass
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from cronsim import CronSim, CronSimError

from reporter.delivery.journal import LOG_NAME
from reporter.errors import InputError, ReporterError
from reporter.wording import quote

_ASSIGNMENT = re.compile(r"""\s*(\w+)\s*=[ \t]*(["']?)(.*?)\2[ \t]*\n?""")
SYSTEM_ENVIRONMENT = Path("/etc/environment")
# As pam_env reads it: nothing is expanded, and # starts a comment even inside quotes.
_SYSTEM_ASSIGNMENT = re.compile(r"(?m)^[ \t]*(?:export )?(\w+)=([^#\n]*)")
LONGEST_COMMAND = 998
# -P keeps the home folder, where cron starts a job, from shadowing installed modules.
START_REPORTER = ("-P", "-m", "reporter")

# The second is BusyBox's.
_NO_TABLE = re.compile(rb"(?i)no crontab for|can't open '[^/']*': No such file or directory")
# cron mails what a job prints, which tells of a failure even when the job's own mail is broken.
_ON_FAILURE = "|| { s=$?; [ $s = 3 ] || echo The report job failed. See its job.log; exit $s; }"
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


def read_lines() -> list[bytes]:
    listed = _crontab("-l")
    if listed.returncode == 0:
        return re.findall(rb"[^\n]*\n|[^\n]+", _unescaped(listed.stdout))
    # Any other failure, taken for an empty table, would lose the user's jobs.
    if _NO_TABLE.search(listed.stderr):
        return []
    raise ReporterError(f"The crontab could not be read, so it is unchanged: {_complaint(listed)}")


def write_lines(lines: Sequence[bytes]) -> None:
    # cron ignores or refuses a last line with no newline.
    written = _crontab("-", b"".join(line.removesuffix(b"\n") + b"\n" for line in lines))
    if written.returncode:
        raise ReporterError(f"The crontab could not be changed: {_complaint(written)}")


def environment_after(lines: Sequence[bytes]) -> dict[str, str]:
    """The variables that cron gives a job placed below these lines."""
    environment = _system_environment() | {
        "HOME": str(Path.home()),
        "LOGNAME": getpass.getuser(),
        "PATH": "/usr/bin:/bin",
        "SHELL": "/bin/sh",
    }
    assignments = (_ASSIGNMENT.fullmatch(os.fsdecode(line)) for line in lines)
    return environment | {found[1]: found[3] for found in assignments if found}


def _system_environment() -> dict[str, str]:
    """cron gets these through PAM, and its own, such as PATH, override them."""
    with suppress(OSError):
        text = os.fsdecode(SYSTEM_ENVIRONMENT.read_bytes()).replace("\\\n", "")
        pairs = _SYSTEM_ASSIGNMENT.findall(text)
        return {name: re.sub(r"""^["'](.*?)["']?$""", r"\1", value) for name, value in pairs}
    return {}


def _unescaped(listing: bytes) -> bytes:
    """Debian lists a carriage return as \\r and a backspace as \\b, just as if those were typed.

    An editor is given the true bytes, and `cat` as the editor changes nothing.
    """
    if not re.search(rb"\\[rb]", listing):
        return listing
    exact = _crontab("-e").stdout
    return exact if exact.replace(b"\r", rb"\r").replace(b"\b", rb"\b") == listing else listing


def _crontab(argument: str, table: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["crontab", argument],
            input=table,
            capture_output=True,
            # Its messages are read, so they must not be translated.
            env=os.environ | {"LC_ALL": "C", "VISUAL": "cat", "EDITOR": "cat"},
        )
    except FileNotFoundError:
        raise ReporterError(
            "There is no crontab program. Install cron (Debian: sudo apt install cron), or use "
            "`reporter schedule add --print` and give the line to another scheduler."
        ) from None


def _complaint(finished: subprocess.CompletedProcess[bytes]) -> str:
    message = finished.stderr.decode(errors="replace").strip()
    return message or f"crontab ended with status {finished.returncode}."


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
            f"{_ON_FAILURE} {_MARKER} {_quote(self.name)}"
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
