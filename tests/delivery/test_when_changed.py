import pytest

from reporter.records import Finding

LEAK = Finding(code="target_leak", severity="critical", title="A leak.", text="Left out.")


@pytest.mark.parametrize(
    ("second", "mails"),
    [
        ({"change": "steady"}, 1),
        ({"change": "better"}, 2),
        ({"change": "worse"}, 2),
        ({"change": "not_comparable"}, 2),
        ({"change": "steady", "verdict": "suspect"}, 2),
        ({"change": "steady", "drifted": ["width"]}, 2),
        ({"change": "steady", "findings": [LEAK]}, 2),
    ],
)
def test_only_news_is_mailed(cli, server, write_job, runs, second, mails):
    job = write_job(server, when="changed")
    cli("run", job)
    runs.upcoming(**second, source={"sha256": "new"})
    assert cli("run", job).exit_code == 0
    assert len(server.inbox) == mails


def test_a_change_that_did_not_arrive_goes_with_the_next_run(cli, server, write_job, runs):
    job = write_job(server, when="changed", to=["a@example.com", "b@example.com"])
    cli("run", job)
    server.recipient_replies = {"b@example.com": ["550 Mailbox closed"]}
    for week, change in enumerate(["worse", "steady", "steady"]):
        runs.upcoming(change, source={"sha256": str(week)})
        cli("run", job)

    assert len(server.to("a@example.com")) == 2
    _, late = server.to("b@example.com")
    assert "model worse on" in late.subject and "The score is worse." in late.body()


def test_a_rerun_after_a_preview_still_says_worse(cli, server, write_job, runs):
    job = write_job(server)
    cli("run", job)
    runs.upcoming("worse", source={"sha256": "new"})
    cli("run", job, "--no-email")
    runs.upcoming("steady", source={"sha256": "new"})
    cli("run", job)
    assert "worse" in server.inbox[1].subject


def test_a_new_reader_gets_a_first_report(cli, server, write_job, runs):
    cli("run", write_job(server, when="changed"))
    runs.upcoming("steady")
    cli("run", write_job(server, when="changed", cc=["new@example.com"]))
    assert server.inbox[1].recipients == ["new@example.com"]
