import pytest

from reporter.config import secrets
from reporter.config.secrets import read_secret, redact
from reporter.errors import InputError


def test_a_secret_that_was_read_is_redacted_also_when_url_encoded():
    assert read_secret("PW", None, "it", environment={"PW": "two words/9"}) == "two words/9"
    assert redact("a two words/9 b two%20words%2F9") == "a *** b ***"


def test_a_short_secret_does_not_mangle_other_words():
    read_secret("PW", None, "it", environment={"PW": "zq"})
    assert redact("pw=zq in azqb") == "pw=*** in azqb"


def test_a_command_runs_in_the_folder_and_gives_its_first_line(tmp_path):
    (tmp_path / "pw").write_bytes(b" s3cret-one \r\nuser: ada\r\n")
    assert read_secret(None, "cat pw", "it", tmp_path) == " s3cret-one "


@pytest.mark.parametrize(
    ("variable", "command", "message"),
    [
        ("ABSENT_PASSWORD", None, "ABSENT_PASSWORD is not set"),
        ("hunter2", None, "not the secret itself"),
        (None, "echo hunter2; echo hunter2 >&2; exit 3", "status 3"),
        (None, "./absent hunter2", "not found"),
        (None, "true hunter2", "printed nothing"),
    ],
)
def test_a_failure_gives_the_cause_and_no_secret(variable, command, message):
    with pytest.raises(InputError, match=f"the password.*{message}") as failure:
        read_secret(variable, command, "the password")
    assert "hunter2" not in str(failure.value)


def test_a_command_that_hangs_is_given_up(monkeypatch):
    monkeypatch.setattr(secrets, "COMMAND_SECONDS", 0.05)
    with pytest.raises(InputError, match="without a prompt"):
        read_secret(None, "exec sleep 30", "it")


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://ada:a?b=c@host/t.csv", "https://host/***"),
        ("https://TOKEN@host/t.csv", "https://host/***"),
        ("postgresql+psycopg://ada:p@s/s#?x@host:5432/db", "postgresql+psycopg://host:5432/db"),
        ("postgresql://ada:123/x@host/db", "postgresql://host/db"),
        ("https://host/t?a=1&sig=x%3D&bare#key", "https://host/***"),
        ("https://host:8443/t?user=a@b.c&token=xyz", "https://host:8443/***"),
        ("https://ada:pw@host/t?user=a@b.c&token=xyz", "https://host/***"),
        ("https://host/@ada/t.csv", "https://host/***"),
    ],
)
def test_urls_in_a_message_lose_their_credentials(url, shown):
    assert redact(f"Cannot read {url}: no.") == f"Cannot read {shown}: no."
    assert redact(shown) == shown
