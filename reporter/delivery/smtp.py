"""Addressing a message, handing it to a verified server, and learning its fate for each reader."""

import smtplib
import ssl
import time
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import formataddr, formatdate, make_msgid, parseaddr
from pathlib import Path
from typing import Literal

from reporter.config.email import EmailSettings, bare_address
from reporter.config.secrets import read_secret, redact
from reporter.delivery.journal import Event
from reporter.wording import printable

RETRY_WAITS = (1, 3)
LAST_RETRY_SECONDS = 8  # since the first attempt began
ACCEPT_SECONDS = 60  # servers scan a message before they answer, and giving up settles nothing

Recorder = Callable[[Event, Sequence[str]], None]
REPLY_SECONDS = 10
_LONGEST_COMMAND = 510
# Headers are encoded here and left alone afterwards. Refolding them decodes "=?...?=" in a title,
# line breaks included, and in some Python versions it garbles lists of non-ASCII names.
_POLICY = policy.SMTP.clone(refold_source="none", cte_type="7bit")


@dataclass(frozen=True)
class Outcome:
    state: Literal["sent", "refused", "deferred", "unknown"]
    reason: str = ""


def deliver(
    message: EmailMessage,
    addresses: Sequence[str],
    email: EmailSettings,
    secret: str | None,
    record: Recorder = lambda event, addresses: None,
) -> dict[str, Outcome]:
    """Tries again only for those who certainly have not had it, and whom waiting may help."""
    content = message.as_bytes()
    deadline = time.monotonic() + LAST_RETRY_SECONDS
    outcomes = _attempt(content, addresses, email, secret, record)
    for wait in RETRY_WAITS:
        deferred = [address for address in addresses if outcomes[address].state == "deferred"]
        if not deferred or time.monotonic() + wait > deadline:
            break
        time.sleep(wait)
        outcomes |= _attempt(content, deferred, email, secret, record)
    return outcomes


def describe_failures(outcomes: Mapping[str, Outcome]) -> list[str]:
    """A line for each reason, naming everyone that it applies to."""
    by_reason: dict[str, list[str]] = {}
    for address, outcome in outcomes.items():
        if outcome.state != "sent":
            by_reason.setdefault(outcome.reason, []).append(address)
    return [f"{', '.join(addresses)}: {reason}" for reason, addresses in by_reason.items()]


def _attempt(
    content: bytes,
    addresses: Sequence[str],
    email: EmailSettings,
    secret: str | None,
    record: Recorder,
) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    try:
        with connect(email, secret) as server:
            size = [f"SIZE={len(content)}"] if server.has_extn("size") else []
            code, reply = server.mail(bare_address(email.sender), size)
            if code != 250:
                raise smtplib.SMTPResponseException(code, reply)
            for address in addresses:
                code, reply = server.rcpt(address)
                if code not in (250, 251):
                    outcomes[address] = _refusal(code, reply)
            if accepted := [address for address in addresses if address not in outcomes]:
                record("claimed", accepted)
                outcome = _transmit(server, content)
                outcomes |= dict.fromkeys(accepted, outcome)
                if outcome.state != "unknown":
                    record("sent" if outcome.state == "sent" else "released", accepted)
    except OSError as error:  # smtplib's and ssl's errors are all of this kind
        return dict.fromkeys(addresses, _failure(error, email)) | outcomes
    return outcomes


def _transmit(server: smtplib.SMTP, content: bytes) -> Outcome:
    if server.sock:
        server.sock.settimeout(ACCEPT_SECONDS)
    try:
        code, reply = server.data(content)
    except smtplib.SMTPDataError as error:  # refused before the body
        return _refusal(error.smtp_code, error.smtp_error)
    except OSError:
        return Outcome("unknown", "outcome unknown, as the connection ended with no answer.")
    if code == 250:
        return Outcome("sent")
    if 400 <= code < 600:
        return _refusal(code, reply)
    return Outcome("unknown", "outcome unknown, as the server's answer made no sense.")


def _refusal(code: int, reply: bytes | str, what: str = "the server said") -> Outcome:
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    reason = f"{what} “{code} {printable(redact(text))}”."
    return Outcome("deferred" if 400 <= code < 500 else "refused", reason)


def _failure(error: OSError, email: EmailSettings) -> Outcome:
    """What went wrong before any of the message was sent."""
    server = f"{email.host}:{email.server_port}"
    advice = "Check host, port and security under [email]."
    match error:
        case smtplib.SMTPAuthenticationError():
            what = f"{server} refused the login of “{email.user}”, saying"
            return _refusal(error.smtp_code, error.smtp_error, what)
        case smtplib.SMTPResponseException():
            return _refusal(error.smtp_code, error.smtp_error)
        case ssl.SSLCertVerificationError():
            return Outcome(
                "refused",
                f"the certificate of {server} is not trusted ({error.verify_message}). Check "
                "host, or set SSL_CERT_FILE to your organisation's certificate authority.",
            )
        case smtplib.SMTPServerDisconnected() | ssl.SSLEOFError():
            return Outcome("deferred", f"{server} stopped answering ({error}). {advice}")
        case smtplib.SMTPException() | ssl.SSLError():
            return Outcome("refused", f"no secure session with {server} ({error}). {advice}")
        case _:
            return Outcome("deferred", f"sending through {server} failed ({error}). {advice}")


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


def new_message(
    subject: str, sender: str, to: Sequence[str], cc: Sequence[str] = ()
) -> EmailMessage:
    message = EmailMessage(policy=_POLICY)
    message.set_raw("Subject", Header(printable(subject), header_name="Subject").encode())
    message.set_raw("From", _mailbox_list([sender]))
    message.set_raw("To", _mailbox_list(to) or "undisclosed-recipients:;")
    if cc:
        message.set_raw("Cc", _mailbox_list(cc))
    message["Date"] = formatdate(localtime=True)
    message.set_raw("Message-ID", make_msgid(domain=bare_address(sender).rpartition("@")[2]))
    message["Auto-Submitted"] = "auto-generated"  # stops out-of-office replies
    return message


def _mailbox_list(mailboxes: Sequence[str]) -> str:
    pairs = map(parseaddr, mailboxes)
    return ",\n ".join(formataddr((printable(name), address)) for name, address in pairs)
