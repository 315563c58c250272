import socket

import pytest
import trustme

from reporter.config.email import EmailSettings
from reporter.delivery import smtp
from tests.delivery.mail_server import DROP

pytestmark = pytest.mark.usefixtures("runs")

THREE = ["a@example.com", "b@example.com", "c@example.com"]
PASSWORD = "correct-horse-battery"


@pytest.fixture
def login(monkeypatch):
    monkeypatch.setenv("SMTP_PASSWORD", PASSWORD)
    return {"user": "reports", "password_env": "SMTP_PASSWORD"}


def copies(server):
    return [len(server.to(address)) for address in THREE]


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_logs_in_over_verified_tls(cli, start_server, write_job, login, security):
    server = start_server(security, secret=PASSWORD)
    assert cli("run", write_job(server, **login)).exit_code == 0
    assert server.logins == [("reports", PASSWORD)]
    assert [delivery.encrypted for delivery in server.inbox] == [True]


def test_password_outside_ascii_from_a_command_run_beside_the_job(
    cli, start_server, write_job, tmp_path
):
    server = start_server("starttls", secret="pässwörd-£")
    job = write_job(server, folder=tmp_path / "jobs", user="me", password_command="cat secret")
    job.with_name("secret").write_text("pässwörd-£\n", encoding="utf-8")
    assert cli("run", job).exit_code == 0
    assert server.logins == [("me", "pässwörd-£")]


@pytest.mark.parametrize("token", ["short-token", "long-token" * 60], ids=["short", "long"])
def test_oauth_token(cli, start_server, write_job, token):
    server = start_server("starttls", secret=token)
    assert cli("run", write_job(server, user="me", token_command=f"echo {token}")).exit_code == 0
    assert server.logins == [f"user=me\x01auth=Bearer {token}\x01\x01"]


@pytest.mark.parametrize("key", ["password_command", "token_command"])
def test_refused_login_is_named_without_the_secret(cli, start_server, write_job, tmp_path, key):
    server = start_server("starttls", secret="another")
    done = cli("run", write_job(server, user="me", **{key: f"echo {PASSWORD}"}))
    assert done.exit_code == 1
    assert "refused the login" in done.stderr and "535" in done.stderr
    assert PASSWORD not in done.stderr + (tmp_path / "output/churn/job.log").read_text()


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("fault", [{"issuer": trustme.CA()}, {"issued_to": "other.example"}])
def test_untrusted_certificate_gets_nothing(cli, start_server, write_job, login, security, fault):
    server = start_server(security, secret=PASSWORD, **fault)
    done = cli("run", write_job(server, **login))
    assert done.exit_code == 1
    assert "certificate" in done.stderr
    assert server.logins == server.inbox == []


@pytest.mark.parametrize(("security", "status"), [("starttls", 1), (None, 1), ("none", 2)])
def test_no_login_in_the_clear(cli, server, write_job, login, security, status):
    done = cli("run", write_job(server, security=security, **login))
    assert done.exit_code == status
    assert "starttls" in done.stderr.lower()
    assert server.logins == server.inbox == []


def test_temporary_refusals_are_retried_without_duplicates(cli, server, write_job):
    server.body_replies = ["451 Try later"]
    server.recipient_replies = {"b@example.com": ["450 Greylisted"] * 2}
    assert cli("run", write_job(server, to=THREE)).exit_code == 0
    assert copies(server) == [1, 1, 1]


def test_retries_are_bounded(cli, server, write_job):
    server.recipient_replies = {"lead@example.com": ["450 Mailbox busy"] * 20}
    done = cli("run", write_job(server))
    assert done.exit_code == 1
    assert "450 Mailbox busy" in done.stderr
    assert len(server.recipient_replies["lead@example.com"]) == 19 - len(smtp.RETRY_WAITS)


def test_one_of_three_refused_then_send_finishes_the_job(cli, server, write_job, tmp_path):
    server.recipient_replies = {"b@example.com": ["550 No such user"]}
    job = write_job(server, to=THREE)
    done = cli("run", job)
    assert done.exit_code == 1
    assert "b@example.com: the server said “550 No such user”" in done.stderr
    assert "b@example.com" in server.to("analyst@example.com")[0].body()
    assert (tmp_path / "output/churn/latest/report.pdf").exists()
    assert copies(server) == [1, 0, 1]

    assert [cli("send", job).exit_code for _ in range(2)] == [0, 0]
    assert copies(server) == [1, 1, 1]
    assert cli("send", job, "--again").exit_code == 0
    assert copies(server) == [2, 2, 2]


def test_failed_second_copy_does_not_forget_the_first(cli, server, write_job):
    job = write_job(server, to=THREE)
    cli("run", job)
    server.body_replies = ["554 No"]
    assert cli("send", job, "--again").exit_code == 1
    assert cli("send", job).exit_code == 0
    assert copies(server) == [1, 1, 1]


def test_drop_after_the_body_is_reported_and_not_repeated(cli, server, write_job):
    server.body_replies = [DROP]
    job = write_job(server, to=THREE)
    for command in ("run", "send"):
        done = cli(command, job)
        assert done.exit_code == 1
        assert "unknown" in done.stderr and "--again" in done.stderr
        assert copies(server) == [1, 1, 1]
    assert cli("send", job, "--again").exit_code == cli("send", job).exit_code == 0
    assert copies(server) == [2, 2, 2]


def test_death_during_a_send_leaves_a_claim(cli, server, write_job, tmp_path):
    ledger = tmp_path / "output/churn/sent.jsonl"
    during = []
    server.on_body = lambda: during.append(ledger.read_bytes())
    job = write_job(server, to=THREE)
    cli("run", job)
    ledger.write_bytes(during[0] + b'{"time": "torn')

    assert cli("send", job).exit_code == 1
    assert copies(server) == [1, 1, 1]
    assert cli("send", job, "--again").exit_code == cli("send", job).exit_code == 0


@pytest.mark.parametrize("listening", [False, True], ids=["refusing", "silent"])
def test_unreachable_server_keeps_the_report(cli, server, write_job, monkeypatch, listening):
    with socket.socket() as dead, monkeypatch.context() as patch:
        patch.setattr(smtp, "REPLY_SECONDS", 0.05)
        dead.bind(("127.0.0.1", 0))
        if listening:
            dead.listen()
        port = dead.getsockname()[1]
        done = cli("run", write_job(server, port=port))
    assert done.exit_code == 1
    assert f"127.0.0.1:{port}" in done.stderr
    assert cli("send", write_job(server)).exit_code == 0
    assert len(server.inbox) == 1


def test_missing_password_is_noticed_early_but_keeps_the_report(cli, server, write_job, tmp_path):
    job = write_job(server, security="starttls", user="me", password_env="UNSET_PASSWORD")
    done = cli("run", job)
    assert done.exit_code == 1
    assert "UNSET_PASSWORD" in done.stderr.splitlines()[0]
    assert (tmp_path / "output/churn/latest/report.pdf").exists()


def test_send_on_a_full_disk_mails_nobody_and_gives_the_remedy(
    cli, server, write_job, runs, monkeypatch
):
    job = write_job(server)
    cli("run", job, "--no-email")

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    done = cli("send", job)
    assert (done.exit_code, server.inbox) == (1, [])
    assert "Free some space" in done.stderr


@pytest.mark.parametrize("reply", ["452 Too many recipients", "552 Too many recipients"])
def test_more_readers_than_the_server_takes_at_once(cli, server, write_job, reply):
    server.most_recipients, server.too_many = 40, reply
    readers = [f"reader{number}@example.com" for number in range(150)]
    assert cli("run", write_job(server, bcc=readers, to=None)).exit_code == 0
    assert [address for each in server.inbox for address in each.recipients] == readers


def test_a_server_that_counts_its_readers_only_after_the_body(cli, server, write_job):
    server.most_after_body = 50
    readers = [f"reader{number}@example.com" for number in range(120)]
    assert cli("run", write_job(server, bcc=readers, to=None)).exit_code == 0
    assert [each.recipients for each in server.inbox] == [
        readers[:50],
        readers[50:100],
        readers[100:],
    ]


def test_a_drop_before_the_body_is_tried_again(cli, server, write_job):
    server.drops_before_body = 2
    assert cli("run", write_job(server, to=THREE)).exit_code == 0
    assert copies(server) == [1, 1, 1]


def test_lines_that_begin_with_a_full_stop_arrive_whole(server):
    message = smtp.new_message("Dots", "me@example.com", THREE)
    message.set_content(".one\n.\n..two\n")
    email = {"to": THREE, "from": "me@example.com", "host": "127.0.0.1", "security": "none"}
    smtp.deliver(message, THREE, EmailSettings(**email, port=server.port), None)
    assert server.inbox[0].body().splitlines() == [".one", ".", "..two"]


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: bytes(len(b)), lambda b: b[:40]])
def test_a_damaged_mail_record_repeats_nothing_unasked(cli, server, write_job, tmp_path, damage):
    job, ledger = write_job(server, to=THREE), tmp_path / "output/churn/sent.jsonl"
    cli("run", job)
    ledger.write_bytes(damage(ledger.read_bytes()))
    done = cli("send", job)
    assert (done.exit_code, copies(server)) == (1, [1, 1, 1])
    assert "sent.jsonl is damaged" in done.stderr
    assert cli("send", job, "--again").exit_code == cli("send", job).exit_code == 0
    assert cli("run", job).exit_code == 0
    assert copies(server) == [3, 3, 3]
