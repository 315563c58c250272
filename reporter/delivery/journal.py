"""A job's lock and log. The log is for people, and its dated lines also say how runs ended."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from reporter.config.secrets import redact
from reporter.errors import ReporterError
from reporter.wording import printable

LOG_NAME = "job.log"
# Long enough to outlast `is_running`, which takes the lock for an instant.
_LOCK_WAIT_SECONDS = 0.2

Kind = Literal["scheduled", "started", "saved", "mail", "note", "done", "failed", "skipped"]
_ENTRY = re.compile(r"^(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[+-]\d\d:\d\d) (\w+): (.*)$", re.MULTILINE)


class BusyError(ReporterError):
    """Another process holds the job's lock."""


@dataclass(frozen=True)
class Entry:
    time: datetime
    kind: str
    text: str  # its first line


class Journal:
    def __init__(self, job_folder: Path) -> None:
        self.folder = job_folder
        self.log = job_folder / LOG_NAME

    def write(self, kind: Kind, text: str) -> None:
        time = datetime.now().astimezone().isoformat(" ", "seconds")
        lines = "\n    ".join(map(printable, redact(text).splitlines()))
        with self.log.open("a", encoding="utf-8") as file:
            file.write(f"{time} {kind}: {lines}\n")

    def last(self, *kinds: Kind) -> Entry | None:
        text = self.log.read_text("utf-8", errors="replace") if self.log.exists() else ""
        for time, kind, message in reversed(_ENTRY.findall(text)):
            if kind in kinds:
                return Entry(datetime.fromisoformat(time), kind, message)
        return None

    def unfinished_run(self) -> Entry | None:
        """The start of the last run, if it has not ended: it is running, or was killed."""
        entry = self.last("started", "done", "failed")
        return entry if entry and entry.kind == "started" else None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system frees the lock when its holder dies, so none is ever left behind."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / "job.lock", timeout=_LOCK_WAIT_SECONDS)
        try:
            lock.acquire()
        except Timeout:
            raise BusyError(
                f"An earlier run of this job is still running and holds {lock.lock_file}. "
                "Wait for it to finish, or end it if it is stuck."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def is_running(self) -> bool:
        try:
            with self.locked():
                return False
        except BusyError:
            return True
