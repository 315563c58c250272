"""Who has been sent which run. A send is claimed on disk before it starts."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from reporter.errors import ReporterError
from reporter.records import Record

# A claim that is neither "sent" nor "released" has an unknown outcome.
Event = Literal["claimed", "sent", "released"]


class _Line(Record):
    time: datetime
    run: str
    address: str
    event: Event


class Ledger:
    """Only ever appended to, and only under the job's lock."""

    def __init__(self, job_folder: Path) -> None:
        self._path = job_folder / "sent.jsonl"
        self._counts: Counter[tuple[str, str, Event]] = Counter()
        content = self._path.read_bytes() if self._path.exists() else b""
        self._torn = bool(content) and not content.endswith(b"\n")
        for text in content.splitlines():
            # Losing a torn line is safe: nothing is sent until its claim is whole.
            with suppress(ValidationError):
                line = _Line.model_validate_json(text)
                self._counts[line.run, line.address.lower(), line.event] += 1

    def received(self, run: str, address: str) -> bool:
        return self._count(run, address, "sent") > 0

    def in_doubt(self, run: str, address: str) -> bool:
        claims = self._count(run, address, "claimed") - self._count(run, address, "released")
        return claims > 0 and not self.received(run, address)

    def record(self, run: str, event: Event, addresses: Iterable[str]) -> None:
        try:
            self._append(run, event, addresses)
        except OSError as error:  # which would pass for the mail server's failure
            raise ReporterError(
                f"Cannot write the mail record {self._path}: {error.strerror}. Free some space, "
                "then use `reporter send`, which mails nobody twice."
            ) from None

    def _append(self, run: str, event: Event, addresses: Iterable[str]) -> None:
        now = datetime.now().astimezone()
        with self._path.open("a", encoding="utf-8") as file:
            file.write("\n" if self._torn else "")
            self._torn = False
            for address in addresses:
                line = _Line(time=now, run=run, address=address, event=event)
                file.write(line.model_dump_json() + "\n")
                self._counts[run, address.lower(), event] += 1
            file.flush()
            os.fsync(file.fileno())

    def _count(self, run: str, address: str, event: Event) -> int:
        return self._counts[run, address.lower(), event]
