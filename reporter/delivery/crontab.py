"""The user's crontab, as lines of bytes that go back exactly as they came."""

import getpass
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from reporter.errors import ReporterError

_ASSIGNMENT = re.compile(r"""\s*(\w+)\s*=[ \t]*(["']?)(.*?)\2[ \t]*\n?""")


def read_lines() -> list[bytes]:
    listed = _crontab("-l")
    if listed.returncode == 0:
        return re.findall(rb"[^\n]*\n|[^\n]+", _unescaped(listed.stdout))
    # Any other failure, taken for an empty table, would lose the user's jobs.
    if b"no crontab for" in listed.stderr.lower():
        return []
    raise ReporterError(f"The crontab could not be read, so it is unchanged: {_complaint(listed)}")


def write_lines(lines: Sequence[bytes]) -> None:
    # cron ignores or refuses a last line with no newline.
    written = _crontab("-", b"".join(line.removesuffix(b"\n") + b"\n" for line in lines))
    if written.returncode:
        raise ReporterError(f"The crontab could not be changed: {_complaint(written)}")


def environment_after(lines: Sequence[bytes]) -> dict[str, str]:
    """The variables that cron gives a job placed below these lines."""
    environment = {
        "HOME": str(Path.home()),
        "LOGNAME": getpass.getuser(),
        "PATH": "/usr/bin:/bin",
        "SHELL": "/bin/sh",
    }
    assignments = (_ASSIGNMENT.fullmatch(os.fsdecode(line)) for line in lines)
    return environment | {found[1]: found[3] for found in assignments if found}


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
