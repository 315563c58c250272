"""Tells a monitor such as Healthchecks how a job ended. Its silence then tells of the rest."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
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
        try:
            parts = urlsplit(url)
            address = parts._replace(path=parts.path.rstrip("/") + ending) if ending else parts
            opener = build_opener(ProxyHandler({} if is_loopback(parts.hostname or "") else None))
            opener.open(address.geturl(), timeout=TIMEOUT_SECONDS).close()
        except HTTPError as error:
            error.close()
            problem = f"its server answered {error.code}"
            if error.code < 500:
                break
        except (OSError, HTTPException, ValueError):
            problem = "its server could not be reached"
        else:
            return None
    return problem
