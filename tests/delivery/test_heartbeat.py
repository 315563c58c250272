import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests import tables

KEY = "3f1c9a52-77aa-4e1b"


@pytest.fixture
def monitor(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.calls.append(self.path)
            self.send_response(self.server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    monkeypatch.setattr("reporter.delivery.heartbeat.RETRY_WAITS", (0, 0))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.status = [], 200
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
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
