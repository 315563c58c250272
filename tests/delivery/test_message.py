from email import message_from_bytes, policy
from email.header import decode_header, make_header
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reporter.delivery.smtp import new_message
from tests import tables


def attachments(delivery):
    return {part.get_filename(): part.get_content() for part in delivery.message.iter_attachments()}


def test_real_runs_mail_their_verdict_chart_and_pdf(cli, server, write_job, tmp_path):
    tables.binary().to_csv(tmp_path / "churn.csv", index=False)
    job = write_job(server, report={"title": "Customer churn"})
    assert cli("run", job, "--no-pdf").exit_code == cli("run", job).exit_code == 0

    first, second = server.inbox
    assert first.subject.startswith("Customer churn: signal found (AUC 0.")
    assert second.subject.startswith("Customer churn: model steady, signal found (AUC 0.")
    assert not attachments(first) and "without a PDF" in first.body()
    pdf = (tmp_path / "output/churn/latest/report.pdf").read_bytes()
    assert list(attachments(second).values()) == [pdf]
    for delivery in server.inbox:
        (chart,) = [part for part in delivery.message.walk() if part["Content-ID"]]
        assert chart.get_content().startswith(b"\x89PNG")
        assert f'src="cid:{chart["Content-ID"].strip("<>")}"' in delivery.body("html")
        assert delivery.message["Date"] and delivery.message["Message-ID"]


@pytest.mark.parametrize(
    ("change", "verdict", "subject"),
    [
        ("worse", "no_signal", "churn: model worse, no signal"),
        ("better", "suspect", "churn: model better, suspect result"),
        ("not_comparable", "no_signal", "churn: model not comparable, no signal"),
    ],
)
def test_subject_and_both_bodies_say_what_happened(
    cli, server, write_job, runs, change, verdict, subject
):
    runs.upcoming(change, verdict)
    cli("run", write_job(server))
    (delivery,) = server.inbox
    assert delivery.subject == subject
    assert runs.result.verdict.text in delivery.body()
    assert all(f"The score is {change}." in delivery.body(kind) for kind in ("plain", "html"))


def test_only_the_pdf_is_attached_and_names_need_not_be_ascii(cli, server, write_job, runs):
    to = ['"Müller, Zoë" <zoe@example.com>', "李雷 <li@example.com>"]
    cli("run", write_job(server, name="客户流失", report={"title": "Отток клиентов"}, to=to))
    (delivery,) = server.inbox
    ((name, content),) = attachments(delivery).items()
    assert name.startswith("客户流失-") and content == b"content of report.pdf"
    assert delivery.subject.startswith("Отток клиентов: ")
    names = [address.display_name for address in delivery.message["To"].addresses]
    assert names == ["Müller, Zoë", "李雷"]
    assert delivery.content.isascii()


def test_everyone_gets_one_copy_and_bcc_stays_hidden(cli, server, write_job, runs):
    lists = {"to": "a@example.com; b@example.com", "cc": ["Al <a@example.com>, c@example.com"]}
    cli("run", write_job(server, bcc=["hidden@example.com"], **lists))
    (delivery,) = server.inbox
    assert delivery.recipients == [f"{name}@example.com" for name in ("a", "b", "c", "hidden")]
    assert "c@example.com" in delivery.message["Cc"]
    assert b"hidden@" not in delivery.content


@pytest.mark.parametrize(
    "title", ["<b>Q1</b>\r\nX-Extra: 1", "<b>Q1</b> =?utf-8?q?=0D=0AX-Extra:_1?="]
)
def test_a_title_is_only_text(cli, server, write_job, runs, title):
    assert cli("run", write_job(server, report={"title": title})).exit_code == 0
    (delivery,) = server.inbox
    assert "X-Extra" not in delivery.message
    assert "&lt;b&gt;Q1" in delivery.body("html") and "<b>Q1</b>" in delivery.body()


@pytest.mark.parametrize("key", ["to", "cc", "bcc", "from", "on_failure"])
@pytest.mark.parametrize("address", ["a@example.com\r\nX-Extra: 1", "nobody"])
def test_a_bad_address_is_refused(cli, server, write_job, runs, key, address):
    done = cli("run", write_job(server, **{key: address}))
    assert done.exit_code == 2
    assert key in done.stderr and "not an email address" in done.stderr
    for delivery in server.inbox:
        assert delivery.recipients == ["analyst@example.com"]
        assert "X-Extra" not in delivery.message


@given(st.text(max_size=200), st.lists(st.text("aé李 ,;.@<", max_size=60), min_size=1, max_size=5))
def test_headers_survive_any_subject_and_names(subject, names):
    to = [f'"{name}" <user{number}@example.com>' for number, name in enumerate(names)]
    content = new_message(subject, "me@example.com", to).as_bytes()
    message = message_from_bytes(content, policy=policy.default)
    assert message.keys() == ["Subject", "From", "To", "Date", "Message-ID", "Auto-Submitted"]
    users = [address.username for address in message["To"].addresses]
    assert users == [f"user{number}" for number in range(len(names))]
    if subject.isprintable() and "=?" not in subject:
        decoded = make_header(decode_header(message_from_bytes(content)["Subject"]))
        assert str(decoded).split() == subject.split()


def test_dry_run_writes_the_message_and_claims_nothing(cli, server, write_job, runs):
    job = write_job(server)
    cli("run", job, "--no-email")
    written = Path(cli("send", job, "--dry-run").stdout.strip())
    assert written.suffix == ".eml" and server.inbox == []
    assert cli("send", job).exit_code == 0
    assert message_from_bytes(written.read_bytes())["Subject"] == server.inbox[0].subject


def test_send_needs_mail_settings_and_a_run(cli, server, write_job):
    for job_server, cause in ((None, "no [email] section"), (server, "no run")):
        done = cli("send", write_job(job_server))
        assert done.exit_code == 2 and cause in done.stderr
