from contextlib import ExitStack
from datetime import datetime

import pytest
import tomli_w
import trustme

from reporter import pipeline
from reporter.config.options import settings_from_options
from reporter.delivery import smtp
from reporter.history.ownership import job_of
from reporter.history.store import job_folder, save_run
from reporter.progress import Progress
from reporter.records import Change
from tests import tables
from tests.delivery.mail_server import MailServer


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(smtp, "RETRY_WAITS", (0,) * len(smtp.RETRY_WAITS))


@pytest.fixture
def start_server(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    with ExitStack() as servers:

        def start(security="none", *, secret=None, issuer=authority, issued_to="127.0.0.1"):
            certificate = issuer.issue_cert(issued_to)
            return servers.enter_context(MailServer(security, certificate, secret))

        yield start


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def write_job(tmp_path):
    """Writes churn.toml. Keywords go under [email], where None removes a key."""

    def write(server=None, *, folder=tmp_path, name="churn", data=None, report=None, **email):
        job = {"name": name, "data": {"source": "churn.csv", **(data or {})}}
        job |= {"evaluation": {"models": ["logistic"], "jobs": 1}, "report": report or {}}
        if server:
            usual = {
                "to": ["lead@example.com"],
                "from": "reports@example.com",
                "on_failure": ["analyst@example.com"],
                "host": "127.0.0.1",
                "port": server.port,
                "security": server.security,
            }
            job["email"] = {key: value for key, value in (usual | email).items() if value}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "churn.toml").write_text(tomli_w.dumps(job), encoding="utf-8")
        return folder / "churn.toml"

    return write


@pytest.fixture(scope="session")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    tables.binary().to_csv(folder / "churn.csv", index=False)
    options = {"source": folder / "churn.csv", "output": folder, "pdf": False}
    settings = settings_from_options(options | {"models": ["logistic"], "jobs": 1})
    return pipeline.produce(settings, Progress()).result


class Runs:
    """Stands in for the pipeline: saves a real result, altered as the test says."""

    def __init__(self, result):
        self.result = result
        self.upcoming()

    def upcoming(self, change="first_run", verdict="signal", drifted=(), source=None, **fields):
        headline = f"The score is {change}."
        data = self.result.data
        source = data.source.model_copy(update={"rows_digest": None, **(source or {})})
        self._altered = {
            "change": Change(status=change, headline=headline, drifted=list(drifted)),
            "verdict": self.result.verdict.model_copy(update={"status": verdict}),
            "data": data.model_copy(update={"source": source}),
        } | fields

    def produce(self, settings, progress):
        usual = {"name": settings.name, "created": datetime.now().astimezone()}
        usual["job"] = job_of(settings)
        names = ["predictions.csv", "scored.csv", *["report.pdf"] * settings.report.pdf]

        def files(folder):
            for name in names:
                (folder / name).write_text(f"content of {name}")

        result = self.result.model_copy(update=usual | self._altered)
        return save_run(job_folder(settings), result, files)


@pytest.fixture
def runs(fitted, monkeypatch):
    runs = Runs(fitted)
    monkeypatch.setattr(pipeline, "produce", runs.produce)
    monkeypatch.setattr("reporter.delivery.report_mail.png_of", lambda *_: b"chart")
    return runs
