"""Debian's cron runs a scheduled job for a throw-away user, and the mail arrives."""

import re
import shutil
import subprocess
import sysconfig
import tempfile
import time
from functools import partial
from pathlib import Path
from secrets import token_hex

import pytest
import tomli_w
import trustme

import reporter
from reporter.report.environment import BUILT_IN
from tests import tables
from tests.delivery.mail_server import MailServer

pytestmark = pytest.mark.system

PASSWORD = "only-for-this-test"
PATIENCE_SECONDS = 240


@pytest.fixture
def workspace():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory(prefix="reporter-cron-") as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture
def python(workspace):
    """Debian's Python with a copy of our packages, since ours may lie where only root can read."""
    prefix = workspace / "venv"
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", prefix], check=True)
    packages = prefix / f"lib/python{sysconfig.get_python_version()}/site-packages"
    assert packages.is_dir(), "Run this test with the same version of Python as /usr/bin/python3."
    for source, target in (
        (sysconfig.get_path("purelib"), packages),
        (Path(reporter.__file__).parent, packages / "reporter"),
        (BUILT_IN, packages / "reporter/templates"),
    ):
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("*.pth"), dirs_exist_ok=True)
    subprocess.run(["chmod", "-R", "a+rX", prefix], check=True)
    return prefix / "bin/python"


@pytest.fixture
def user(workspace):
    name = f"reporter-{token_hex(4)}"
    subprocess.run(["useradd", "--create-home", "--home-dir", workspace / "home", name], check=True)
    yield name
    subprocess.run(["crontab", "-u", name, "-r"], capture_output=True)
    subprocess.run(["userdel", "--force", name], check=True)


@pytest.fixture
def as_user(user, workspace):
    def run(*command, input=None):
        done = subprocess.run(
            command,
            input=input,
            user=user,
            group=user,
            extra_groups=[],
            cwd=workspace / "home",
            env={"PATH": "/usr/bin:/bin", "HOME": str(workspace / "home")},
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    return run


@pytest.fixture
def daemon():
    """Where cron is running already this one exits at once, and the other does the work."""
    with subprocess.Popen(["/usr/sbin/cron", "-f"]) as process:
        yield
        process.terminate()


def wait_until(condition, log):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.5)


def write_job(folder, port):
    email = {
        "to": ["lead@example.com"],
        "from": "reports@example.com",
        "host": "127.0.0.1",
        "port": port,
        "user": "reports",
        "password_env": "SMTP_PASSWORD",
    }
    job = {"data": {"source": "churn.csv"}, "evaluation": {"models": ["logistic"]}, "email": email}
    tables.binary().to_csv(folder / "churn.csv", index=False)
    (folder / "churn.toml").write_text(tomli_w.dumps(job))
    return folder / "churn.toml"


def test_cron_runs_the_job_and_the_mail_arrives(workspace, python, as_user, daemon):
    folder = workspace / "home" / "Zoë's 100% \\% reports"
    log = folder / "output/churn/job.log"
    schedule = partial(as_user, python, "-m", "reporter", "schedule")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(workspace / "authority.pem")
    others = f"SMTP_PASSWORD={PASSWORD}\nSSL_CERT_FILE={workspace}/authority.pem\n".encode()
    others += b"# caf\xe9\r\n0 0 1 1 * true\n"
    as_user("crontab", "-", input=others)
    as_user("mkdir", folder)

    with MailServer("starttls", authority.issue_cert("127.0.0.1"), PASSWORD) as server:
        schedule("add", write_job(folder, server.port), "* * * * *")
        wait_until(lambda: re.search(" (done|failed): ", log.read_text()), log)
        listed = schedule("list")
        schedule("remove", "churn")

    assert b"done: signal" in listed, log.read_text()
    assert as_user("env", "VISUAL=cat", "crontab", "-e") == others  # -l escapes the CR
    delivery = server.to("lead@example.com")[0]
    (pdf,) = delivery.message.iter_attachments()
    assert "signal found" in delivery.subject and delivery.encrypted
    assert pdf.get_content().startswith(b"%PDF")
    assert PASSWORD not in log.read_text()
