import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests import tables

KEY = "3f1c9a52-77aa-4e1b"


@pytest.fixture
def monitor(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.calls.append(self.path)
            reply = b"HTTP/1.0 %d Fine\r\n\r\n%s" % (self.server.status, self.server.body)
            for byte in reply:
                self.wfile.write(bytes([byte]))
                self.server.over.wait(self.server.pause)

        def log_message(self, *_):
            pass

    monkeypatch.setattr("reporter.delivery.heartbeat.RETRY_WAITS", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.status = [], 200
        server.body, server.pause, server.over = b"OK", 0, threading.Event()
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.over.set()
        server.shutdown()
        thread.join()


@pytest.fixture
def job(monitor, write_job, tmp_path):
    tables.binary().to_csv(tmp_path / "churn.csv", index=False)
    job = write_job()
    url = f"http://127.0.0.1:{monitor.server_port}/{KEY}?create=1"
    job.write_text(f'heartbeat_url = "{url}"\n{job.read_text()}')
    return job


def test_every_ending_is_told(cli, monitor, job):
    statuses = [cli("run", job, "--no-pdf").exit_code]
    statuses.append(cli("run", job, "--no-pdf", "--strict", "--min-score", 1).exit_code)
    job.write_text(job.read_text().replace("source =", "sorce ="))
    statuses.append(cli("run", job).exit_code)
    assert statuses == [0, 3, 2]
    assert monitor.calls == [f"/{KEY}?create=1", *[f"/{KEY}/fail?create=1"] * 2]


def test_its_own_failure_fails_nothing_and_shows_no_secret(cli, monitor, job):
    monitor.status = 503
    done = cli("run", job)
    assert (done.exit_code, len(monitor.calls)) == (0, 2)
    assert "heartbeat" in done.stderr and KEY not in done.stderr
    files = [path for path in Path("output").rglob("*") if path.is_file()]
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []


@pytest.mark.parametrize(
    ("status", "body", "calls", "warning"),
    [
        (200, b"OK", 1, ""),
        (200, b'{"ok": true}', 1, ""),
        (200, b"OK (not found)", 1, "no such check"),
        (200, b"OK (rate limited)", 2, "too many calls"),
        (429, b"", 2, "answered 429"),
    ],
)
def test_a_call_that_was_ignored_is_not_heard(
    cli, runs, monitor, job, status, body, calls, warning
):
    monitor.status, monitor.body = status, body
    done = cli("run", job)
    assert (done.exit_code, len(monitor.calls)) == (0, calls)
    assert warning in done.stderr and ("not heard" in done.stderr) == bool(warning)


def test_a_reply_that_trickles_does_not_hold_the_job(cli, runs, monitor, job, monkeypatch):
    monkeypatch.setattr("reporter.delivery.heartbeat.TIMEOUT_SECONDS", 1)
    monitor.pause, monitor.body, start = 0.5, b"." * 60, time.monotonic()
    done = cli("run", job)
    assert done.exit_code == 0 and "did not answer in time" in done.stderr
    assert time.monotonic() - start < 15
