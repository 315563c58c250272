"""Secrets come from a variable or a command, and are kept out of everything that is written."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from reporter.config.locations import HIDDEN, SCHEME, public_location
from reporter.errors import InputError

COMMAND_SECONDS = 60
SECRET_KEY = re.compile(r"pass|pwd|token|secret|key$|sig(nature)?$|auth$|cred|odbc", re.IGNORECASE)
_SHORT_SECRET = 12
_NOT_FOUND = 127

_known: set[str] = set()


def read_secret(
    variable: str | None,
    command: str | None,
    what: str,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> str:
    """The variable's value, or the first line that the command prints when run in `folder`.

    `what` names the secret in messages, as in "the mail password".
    """
    environment = os.environ if environment is None else environment
    if variable:
        secret = _from_variable(variable, what, environment)
    elif command:
        secret = _from_command(command, what, folder, environment)
    else:
        raise InputError(f"Cannot get {what}. Name a variable or a command that gives it.")
    remember_secret(secret)
    return secret


def remember_secret(secret: str) -> None:
    """Has `redact` remove this text from now on."""
    if secret.strip():
        _known.update({secret, quote(secret, safe="", errors="replace")})


def redact(text: str) -> str:
    """Text without the credentials of any URL in it, or any secret that has been read."""
    for secret in sorted(_known, key=len, reverse=True):
        # A short secret also turns up inside ordinary words, where hiding it would give it away.
        pattern = re.escape(secret)
        if len(secret) < _SHORT_SECRET:
            pattern = rf"(?<![^\W_]){pattern}(?![^\W_])"
        text = re.sub(pattern, HIDDEN, text)
    return re.sub(rf"{SCHEME}\S*[^\s.,:;'\"”)]", lambda url: public_location(url[0]), text)


def _from_variable(variable: str, what: str, environment: Mapping[str, str]) -> str:
    if secret := environment.get(variable, "").rstrip("\r\n"):
        return secret
    if re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z]+(_[a-z]+)+", variable):
        raise InputError(
            f"Cannot get {what}: the variable {variable} is not set. "
            "Set it, or give a command that prints the secret."
        )
    # This may be the secret itself, typed where its variable's name belongs.
    raise InputError(
        f"Cannot get {what}: its variable is not set. A key that ends in _env takes the name of "
        "an environment variable, not the secret itself."
    )


def _from_command(
    command: str, what: str, folder: Path | None, environment: Mapping[str, str]
) -> str:
    # Neither the command nor its output is quoted in a message: either may hold the secret.
    problem = f"Cannot get {what}: its command"
    try:
        done = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8-sig",
            errors="replace",
            timeout=COMMAND_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{problem} took over {COMMAND_SECONDS} seconds. It must work without a prompt."
        ) from None
    if done.returncode == _NOT_FOUND:
        raise InputError(f"{problem} was not found. Give the program's full path.")
    if done.returncode:
        raise InputError(
            f"{problem} exited with status {done.returncode}. Run it by hand to see why."
        )
    if secret := done.stdout.lstrip("\n").partition("\n")[0]:
        return secret
    raise InputError(f"{problem} printed nothing. It must print the secret on standard output.")
