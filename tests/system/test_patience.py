"""Unattended mail outlasts a slow server, in real time."""

import threading

import pytest

from reporter.config.email import EmailSettings
from reporter.delivery.smtp import deliver, new_message
from tests.delivery.mail_server import MailServer

pytestmark = pytest.mark.system
READER = "lead@example.com"


def test_a_late_greeting_and_a_refusal_that_lasts_a_minute():
    message = new_message("Patience", "me@example.com", [READER])
    message.set_content("Hello")
    with MailServer() as server:
        server.greeting_delay, server.recipient_replies = 11, {READER: ["451 Try later"] * 99}
        threading.Timer(60, server.recipient_replies.clear).start()
        email = {"to": READER, "from": "me@example.com", "host": "127.0.0.1", "security": "none"}
        outcomes = deliver(message, [READER], EmailSettings(**email, port=server.port), None)
    assert (outcomes[READER].state, len(server.inbox)) == ("sent", 1)
