"""Opening a verified, logged-in SMTP session."""

import smtplib
import ssl
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from reporter.config.email import EmailSettings
from reporter.config.secrets import read_secret

REPLY_SECONDS = 10
_LONGEST_COMMAND = 510


def mail_secret(
    email: EmailSettings, folder: Path | None, environment: Mapping[str, str] | None = None
) -> str | None:
    """The password or token, where the server needs a login. Commands run in `folder`."""
    if not email.user:
        return None
    what = "the mail token" if email.token_command else "the mail password"
    command = email.token_command or email.password_command
    return read_secret(email.password_env, command, what, folder, environment)


@contextmanager
def connect(email: EmailSettings, secret: str | None) -> Iterator[smtplib.SMTP]:
    address = email.host, email.server_port
    # Without a context of its own, smtplib accepts any certificate.
    if email.encryption == "tls":
        context = ssl.create_default_context()
        server: smtplib.SMTP = smtplib.SMTP_SSL(*address, timeout=REPLY_SECONDS, context=context)
    else:
        server = smtplib.SMTP(*address, timeout=REPLY_SECONDS)
    with closing(server):
        if email.encryption == "starttls":
            server.starttls(context=ssl.create_default_context())
        server.ehlo_or_helo_if_needed()
        if email.user and secret:
            _log_in(server, email.user, secret, token=bool(email.token_command))
        yield server
        with suppress(OSError):  # the message is already settled
            server.quit()


def _log_in(server: smtplib.SMTP, user: str, secret: str, *, token: bool) -> None:
    if token:
        _authenticate(server, "XOAUTH2", f"user={user}\x01auth=Bearer {secret}\x01\x01")
    elif (user + secret).isascii():
        server.login(user, secret)
    else:
        _authenticate(server, "PLAIN", f"\0{user}\0{secret}")


def _authenticate(server: smtplib.SMTP, mechanism: str, response: str) -> None:
    """Unlike `SMTP.auth`, this takes UTF-8, and tokens too long to share a line with AUTH."""
    encoded = b64encode(response.encode(errors="surrogateescape")).decode()
    command = f"AUTH {mechanism} {encoded}"
    fits = len(command) <= _LONGEST_COMMAND
    code, reply = server.docmd(command if fits else f"AUTH {mechanism}")
    if code == 334 and not fits:
        code, reply = server.docmd(encoded)
    if code == 334:  # a refused token: the server gives its reason after an empty line
        code, reply = server.docmd("")
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, reply)
