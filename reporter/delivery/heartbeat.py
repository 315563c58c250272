"""Tells a monitor such as Healthchecks how a job ended. Its silence then tells of the rest."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
from queue import Empty, SimpleQueue
from threading import Thread
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from reporter.config.locations import is_loopback, source_kind
from reporter.config.secrets import remember_secret
from reporter.config.settings import Settings
from reporter.delivery.journal import Journal
from reporter.history.store import job_folder
from reporter.progress import Progress

TIMEOUT_SECONDS = 10
RETRY_WAITS = (0, 1, 2)
_Answer = tuple[str | None, bool]  # the problem, and whether it may pass
# Hosted Healthchecks says these with the status 200.
_IGNORED: dict[bytes, _Answer] = {
    b"OK (not found)": ("its server knows no such check", False),
    b"OK (rate limited)": ("its server has had too many calls", True),
}


@contextmanager
def heartbeat(settings: Settings, progress: Progress) -> Iterator[None]:
    url = (settings.heartbeat_url or "").strip()
    remember_secret(url)

    def call(ending: str) -> None:
        if source_kind(url) == "web" and (problem := _call(url, ending)):
            text = f"The heartbeat was not heard: {problem}. Check heartbeat_url."
            progress.say(f"Warning: {text}")
            with suppress(OSError):
                Journal(job_folder(settings)).write("note", text)

    try:
        yield
    except Exception:
        call("/fail")
        raise
    call("")


def _call(url: str, ending: str) -> str | None:
    """What went wrong, in words that do not quote the address."""
    for wait in RETRY_WAITS:
        time.sleep(wait)
        # A socket's time-out starts again with each byte, so it never ends a reply that trickles.
        answers: SimpleQueue[_Answer] = SimpleQueue()
        Thread(target=_ping, args=(url, ending, answers), daemon=True).start()
        try:
            problem, may_pass = answers.get(timeout=TIMEOUT_SECONDS)
        except Empty:
            problem, may_pass = "its server did not answer in time", True
        if not may_pass:
            break
    return problem


def _ping(url: str, ending: str, answers: SimpleQueue[_Answer]) -> None:
    try:
        parts = urlsplit(url)
        address = parts._replace(path=parts.path.rstrip("/") + ending) if ending else parts
        opener = build_opener(ProxyHandler({} if is_loopback(parts.hostname or "") else None))
        with opener.open(address.geturl(), timeout=TIMEOUT_SECONDS) as reply:
            answer = _IGNORED.get(reply.read(64).strip(), (None, False))
    except HTTPError as error:
        error.close()
        answer = f"its server answered {error.code}", error.code >= 500 or error.code == 429
    except (OSError, HTTPException, ValueError):
        answer = "its server could not be reached", True
    answers.put(answer)
