"""A real SMTP server on loopback that keeps what it is sent and misbehaves on request."""

import asyncio
import socket
import ssl
import threading
from base64 import b64decode
from dataclasses import dataclass
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP, AuthResult

DROP = "drop"


@dataclass
class Delivery:
    recipients: list[str]
    content: bytes
    encrypted: bool

    @property
    def message(self):
        return message_from_bytes(self.content, policy=policy.default)

    @property
    def subject(self):
        return str(self.message["Subject"])

    def body(self, kind="plain"):
        return self.message.get_body([kind]).get_content()


class Session(SMTP):
    async def _handle_client(self):
        await asyncio.sleep(self.event_handler.greeting_delay)
        await super()._handle_client()

    async def smtp_DATA(self, arg):
        if self.event_handler.drops_before_body:
            self.event_handler.drops_before_body -= 1
            self.transport.abort()
        else:
            await super().smtp_DATA(arg)


class MailServer:
    def __init__(self, security="none", certificate=None, secret=None):
        self.inbox = []
        self.logins = []
        self.recipient_replies = {}  # address: a reply for each attempt, then it is accepted
        self.body_replies = []  # likewise; DROP takes the message and hangs up
        self.on_body = lambda: None
        self.most_recipients, self.too_many = 1000, "452 Too many recipients"
        self.most_after_body = 1000
        self.drops_before_body = 0
        self.greeting_delay = 0
        self.size_limit = 30_000_000
        self.security = security
        self._secret = secret
        self._context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        if certificate:
            certificate.configure_cert(self._context)
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.port = self._socket.getsockname()[1]

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        self._thread = threading.Thread(target=self._run)
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    def to(self, address):
        return [delivery for delivery in self.inbox if address in delivery.recipients]

    def _run(self):
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self):
        context = self._context if self.security == "tls" else None
        server = await self._loop.create_server(self._session, sock=self._socket, ssl=context)
        await self._stop.wait()
        server.close()
        await asyncio.sleep(0.02)  # lets connections that are closing finish

    def _session(self):
        return Session(
            self,
            data_size_limit=self.size_limit,
            hostname="mail.test",
            tls_context=self._context if self.security == "starttls" else None,
            authenticator=self._check_password,
            auth_require_tls=False,  # so that a login in the clear would be seen
            loop=self._loop,
        )

    def _check_password(self, server, session, envelope, mechanism, login):
        self.logins.append((login.login.decode(), login.password.decode()))
        return AuthResult(success=login.password.decode() == self._secret, handled=False)

    async def auth_XOAUTH2(self, server, words):
        response = b64decode(words[1]) if words[1:] else await server.challenge_auth("")
        self.logins.append(response.decode())
        if response.endswith(f"Bearer {self._secret}\x01\x01".encode()):
            return AuthResult(success=True)
        await server.push("334 eyJzdGF0dXMiOiI0MDEifQ==")
        await server._reader.readline()
        return AuthResult(success=False, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.recipient_replies.get(address):
            return self.recipient_replies[address].pop(0)
        if len(envelope.rcpt_tos) == self.most_recipients:
            return self.too_many
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.on_body()
        if len(envelope.rcpt_tos) > self.most_after_body:
            return "554 Transaction failed: Recipient count exceeds 50."
        reply = self.body_replies.pop(0) if self.body_replies else "250 OK"
        if reply in ("250 OK", DROP):
            encrypted = server.transport.get_extra_info("ssl_object") is not None
            self.inbox.append(Delivery(list(envelope.rcpt_tos), envelope.content, encrypted))
        if reply == DROP:
            server.transport.abort()
        return reply
