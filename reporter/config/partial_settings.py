"""From a job file that does not validate, enough to log the fault and tell someone."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reporter.config.email import EmailSettings
from reporter.config.job_file import plain_keys
from reporter.config.locations import anchor
from reporter.config.options import settings_from_options
from reporter.config.settings import Options, Settings, known_keys
from reporter.errors import InputError

_ONLY_FOR_REPORTS = ("to", "cc", "bcc", "list_to", "when")


def partial_settings(path: Path, options: Options) -> Settings:
    job = path.resolve()
    values = _readable_sections(job)
    # As a source, the job file gives the name that it has by default.
    settings = settings_from_options({"source": str(job)})
    with suppress(InputError):
        name = options.get("name") or values.get("name")
        settings = settings_from_options({"source": str(job), "name": name})
    output = options.get("output") or anchor(str(values.get("output", "output")), job.parent)
    email = _notice_settings(values.get("email"))
    return settings.model_copy(
        update={"output": Path(output), "job_file": job, "folder": job.parent, "email": email}
        | {"heartbeat_url": str(values.get("heartbeat_url", "")) or None}
    )


def _readable_sections(job: Path) -> dict[str, Any]:
    """Each is parsed alone, so that a stray quote in one does not take [email] with it."""
    values: dict[str, Any] = {}
    with suppress(OSError):
        for section in re.split(r"(?m)^(?=[ \t]*\[)", job.read_text("utf-8-sig", "replace")):
            with suppress(tomllib.TOMLDecodeError, InputError):
                values |= plain_keys(tomllib.loads(section), job)
    return values


def _notice_settings(section: object) -> EmailSettings | None:
    if not isinstance(section, dict):
        return None
    needed = set(known_keys()["email"]).difference(_ONLY_FOR_REPORTS)
    values = {key: value for key, value in section.items() if key in needed}
    try:
        return EmailSettings.model_validate(values | {"to": values.get("from")})
    except ValidationError:
        return None
