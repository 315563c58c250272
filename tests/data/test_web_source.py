import gzip
import json
import ssl
import threading
import traceback
from base64 import b64encode
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme
import urllib3

from reporter.config.settings import DataSettings
from reporter.data import limits
from reporter.data.reading import read_table
from reporter.data.sources import fetch, web
from reporter.errors import InputError, ReporterError
from tests import tables

TABLE = b"a,b\n1,2\n"
OK = (200, {}, TABLE)
SILENCE = None
WRITTEN = ("result.json", "report.html")


class Handler(BaseHTTPRequestHandler):
    """Gives the server's answers in turn, and then the last one again."""

    def do_GET(self):
        server = self.server
        server.seen.append((self.path, self.headers))
        answer = server.answers[min(len(server.seen), len(server.answers)) - 1]
        if answer is SILENCE:
            self.rfile.read()
            return
        status, headers, body = answer
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve(monkeypatch):
    for name in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{name}_proxy", raising=False)
        monkeypatch.delenv(f"{name.upper()}_PROXY", raising=False)
    monkeypatch.setattr(urllib3.Retry, "get_backoff_time", lambda self: 0)
    servers = []

    def start(*answers, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.answers, server.seen = answers, []
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"{'https' if tls else 'http'}://{server.host}/t.csv"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def get(source, **keys):
    return fetch(DataSettings(source=source, **keys))


def test_a_download_has_its_name_and_date_but_no_credentials(serve):
    server = serve((200, {"Last-Modified": "Mon, 03 Mar 2025 07:00:00 GMT"}, TABLE))
    payload = get(f"http://ada:p%40ssw0rd@{server.host}/t.csv?key=abc")
    assert (payload.content, payload.name) == (TABLE, server.host)
    assert payload.location == f"http://{server.host}/***"
    assert payload.modified == datetime(2025, 3, 3, 7, tzinfo=UTC)
    [(path, headers)] = server.seen
    assert path == "/t.csv?key=abc"
    assert headers["Authorization"] == f"Basic {b64encode(b'ada:p@ssw0rd').decode()}"


@pytest.mark.parametrize("fault", [(503, {}, b""), (200, {"Content-Length": 99}, b"a,b"), SILENCE])
def test_temporary_faults_are_retried_a_few_times(serve, monkeypatch, fault):
    if fault is SILENCE:
        monkeypatch.setattr(web, "TIMEOUT", urllib3.Timeout(connect=5, read=0.25))
    assert get(serve(fault, OK).url).content == TABLE
    broken = serve(fault)
    with pytest.raises(ReporterError, match=r"(?i)try again later") as failure:
        get(broken.url)
    assert (len(broken.seen), failure.value.exit_status) == (4, 1)


def test_a_missing_page_is_not_retried(serve):
    server = serve((404, {}, b"gone"))
    with pytest.raises(InputError, match="404 Not Found"):
        get(server.url)
    assert len(server.seen) == 1


def test_the_size_limit_holds_after_decompression(serve, monkeypatch):
    server = serve((200, {"Content-Encoding": "gzip"}, gzip.compress(TABLE * 10_000)))
    assert get(server.url).content == TABLE * 10_000
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="over the limit"):
        get(server.url)


def test_a_token_does_not_follow_a_redirect_to_another_server(serve, monkeypatch):
    monkeypatch.setenv("TOKEN", "t0ken-value")
    other = serve(OK)
    first = serve((302, {"Location": other.url}, b""))
    assert get(first.url, token_env="TOKEN").content == TABLE
    assert first.seen[0][1]["Authorization"] == "Bearer t0ken-value"
    assert "Authorization" not in other.seen[0][1]


def test_a_token_can_go_in_the_address(serve):
    server = serve(OK)
    payload = get(server.url + "?key={token}", token_command="echo t0ken-value")
    assert server.seen[0][0] == "/t.csv?key=t0ken-value"
    assert "t0ken" not in payload.location


def test_a_login_is_not_sent_in_the_clear(serve, monkeypatch):
    proxy = serve(OK)
    monkeypatch.setenv("http_proxy", proxy.host)
    with pytest.raises(InputError, match="Use https"):
        get("http://ada:passw0rd@tables.invalid/t.csv")
    assert not proxy.seen


@pytest.mark.parametrize(
    "answer", [(403, {}, b""), (500, {}, b""), (302, {"Location": "?key=s3cr3t"}, b"")]
)
@pytest.mark.parametrize("password", ["s3cr3t", "s3cr3t/#"])
def test_no_error_repeats_a_secret(serve, answer, password):
    source = f"http://ada:{password}@{serve(answer).host}/t.csv?key=s3cr3t"
    with pytest.raises(ReporterError) as failure:
        get(source)
    assert "s3cr3t" not in "".join(traceback.format_exception(failure.value))


def test_proxies_come_from_the_environment(serve, monkeypatch):
    origin, proxy = serve(OK), serve((200, {}, b"by proxy"))
    monkeypatch.setenv("http_proxy", f"http://ada:pw@{proxy.host}")
    assert get("http://tables.invalid/t.csv").content == b"by proxy"
    assert proxy.seen[0][1]["Proxy-Authorization"] == f"Basic {b64encode(b'ada:pw').decode()}"
    assert get(origin.url).content == TABLE  # a login for this machine must not leave it
    monkeypatch.setenv("no_proxy", "tables.invalid")
    pool = web._connections(urllib3.util.parse_url("http://tables.invalid/t.csv"))
    assert not isinstance(pool, urllib3.ProxyManager)


def test_a_token_in_the_address_is_not_sent_in_the_clear(serve, monkeypatch):
    proxy = serve(OK)
    monkeypatch.setenv("http_proxy", f"http://{proxy.host}")
    monkeypatch.setenv("TABLE_TOKEN", "s3cr3t")
    with pytest.raises(InputError, match="Use https"):
        fetch(DataSettings(source="http://tables.invalid/t?key={token}", token_env="TABLE_TOKEN"))
    assert proxy.seen == []


def test_certificates_are_verified(serve, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    server = serve(OK, tls=context)
    with pytest.raises(ReporterError, match="SSL_CERT_FILE"):
        get(server.url)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    assert get(server.url).content == TABLE


def test_a_run_writes_no_secret_from_its_url(serve, cli, tmp_path):
    server = serve((200, {}, tables.binary().to_csv(index=False).encode()))
    done = cli(
        "run", f"http://ada:s3cr3t@{server.host}/s3cr3t/t.csv?key=s3cr3t", "--models", "logistic"
    )
    assert done.exit_code == 0, done.stderr
    texts = [(tmp_path / "output/t/latest" / name).read_text() for name in WRITTEN]
    assert f"http://{server.host}/***" in texts[0]
    assert "s3cr3t" not in "".join([*texts, done.stdout, done.stderr])


def test_a_packed_answer_that_is_cut_short_is_retried_and_refused(serve):
    packed = gzip.compress("".join(f"{n},{n * n}\n" for n in range(5000)).encode())
    cut = (200, {"Content-Encoding": "gzip"}, packed[: len(packed) // 2])
    assert get(serve(cut, OK).url).content == TABLE
    with pytest.raises(ReporterError, match="cut short"):
        get(serve(cut).url)


@pytest.mark.parametrize(
    ("status", "header", "part", "whole"),
    [
        (200, "Link", '</t?page=2>; rel="next"', '</next>; rel="license"'),
        (206, "Content-Range", "items 0-24/300", "items 0-24/25"),
        (200, "X-Total-Pages", "2", "1"),
        (200, "Content-Range", "0-999/*", "0-24/*"),
    ],
)
def test_one_page_is_not_taken_for_the_table(serve, status, header, part, whole):
    assert get(serve((status, {header: whole}, TABLE)).url).content == TABLE
    with pytest.raises(InputError, match=f"one page.*{header}"):
        get(serve((status, {header: part}, TABLE)).url)


def test_a_share_link_keeps_its_cookie_through_a_redirect(serve):
    server = serve((302, {"Location": "/file", "Set-Cookie": "guest=1; Path=/"}, b""), OK)
    assert get(server.url).content == TABLE
    assert (server.seen[1][0], server.seen[1][1]["Cookie"]) == ("/file", "guest=1")


@pytest.mark.parametrize(
    ("query", "sent"), [("key={token}", "key=a%2Bb%26c%3D1"), ("{token}", "a+b&c=1")]
)
def test_a_token_arrives_unchanged(serve, monkeypatch, query, sent):
    monkeypatch.setenv("TOKEN", "a+b&c=1")
    get(f"{(server := serve(OK)).url}?{query}", token_env="TOKEN")
    assert server.seen[0][0] == f"/t.csv?{sent}"


RECORDS = [{"id": n, "note": "two\nlines", "place": {"x": n / 2}} for n in range(20)]
QUOTED = b"id,note\n" + b"".join(b'%d,"two\nlines"\n' % n for n in range(20))


@pytest.mark.parametrize(
    "body",
    [json.dumps(RECORDS, indent=2).encode(), QUOTED, gzip.compress(QUOTED)],
    ids=["indented JSON", "line breaks in cells", "packed"],
)
def test_the_servers_total_is_held_against_the_rows_that_were_read(serve, body):
    def read(total):
        return read_table(get(serve((200, {"X-Total-Count": total}, body)).url), DataSettings())

    assert len(read(20).frame) == 20
    with pytest.raises(InputError, match=r"one page.*X-Total-Count"):
        read(21)


@pytest.mark.parametrize(
    ("first", "second", "follows"),
    [
        ("https://t.invalid", "https://t.invalid:443", True),
        ("https://t.invalid:443", "https://T.invalid", True),
        ("https://t.invalid", "https://t.invalid:8443", False),
        ("https://t.invalid", "http://t.invalid:443", False),
    ],
)
def test_the_usual_port_is_the_same_server(monkeypatch, first, second, follows):
    logins = []

    def answer(pool, request, location):
        logins.append(request.has_header("Authorization"))
        status = 302 if len(logins) == 1 else 200
        return urllib3.HTTPResponse(status=status, headers={"Location": f"{second}/b"}), TABLE

    monkeypatch.setattr(web, "_get", answer)
    get(f"{first}/a", token_command="echo t0ken-value")
    assert logins == [True, follows]


@pytest.mark.parametrize(
    ("sent", "asked"),
    [
        ("/Å b.csv?q=à".encode(), "/%C3%85%20b.csv?q=%C3%A0"),
        (b"/caf\xe9.csv", "/caf%E9.csv"),
        (b"/caf%C3%A9.csv?a=b%2Fc&d=1", "/caf%C3%A9.csv?a=b%2Fc&d=1"),
    ],
)
def test_a_redirect_is_escaped_once(serve, sent, asked):
    server = serve((302, {"Location": sent.decode("latin-1")}, b""), OK)
    get(server.url)
    assert server.seen[1][0] == asked
