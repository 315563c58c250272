"""A table from an http(s) URL."""

import gzip
import re
import string
import time
import zlib
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from http.client import responses
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import quote, unquote, urljoin
from urllib.request import Request, getproxies, proxy_bypass

import urllib3
from urllib3 import exceptions
from urllib3.connection import port_by_scheme
from urllib3.util import Url, make_headers, parse_url

from reporter.config.locations import (
    TOKEN_PLACE,
    is_loopback,
    public_location,
    source_name,
    typed_credentials,
)
from reporter.config.secrets import read_secret, redact, remember_secret
from reporter.config.settings import DataSettings
from reporter.data.formats.unpacking import decompress
from reporter.data.sources.files import check_size, read_limited
from reporter.data.table import Payload
from reporter.errors import InputError, ReporterError

TIMEOUT = urllib3.Timeout(connect=10, read=60)
DOWNLOAD_SECONDS = 1800
RETRIES = 3
MOST_REDIRECTS = 10
_NEXT_PAGE, _PAGES = ("X-Next-Page", "Sforce-Locator"), ("X-Total-Pages", "X-WP-TotalPages")
_TEMPORARY = (408, 429, 500, 502, 503, 504)
_RETRY = urllib3.Retry(
    total=None,
    connect=RETRIES,
    read=RETRIES,
    status=RETRIES,
    other=0,  # such as a certificate that cannot be trusted
    redirect=False,
    status_forcelist=_TEMPORARY,
    raise_on_status=False,
    backoff_factor=0.5,
    retry_after_max=60,
)


def download(source: str, data: DataSettings, folder: Path | None) -> Payload:
    location = public_location(source)
    token = _token(data, folder)
    if TOKEN_PLACE in source and not token:
        raise InputError(f"The source has {TOKEN_PLACE} in it. Give token_env or token_command.")
    url = _parse(_with_token(source, token), location)
    has_secret = url.auth or token or data.password_env or data.password_command
    if has_secret and url.scheme != "https" and not is_loopback(url.host or ""):
        raise InputError(f"Over http, the login for {location} is sent in the clear. Use https.")
    headers = make_headers(accept_encoding="gzip", user_agent="model-reporter")
    headers |= _authorization(url, "" if TOKEN_PLACE in source else token, data, folder)
    try:
        response, content = _follow(url._replace(auth=None), headers, location)
    except exceptions.HTTPError as error:
        raise _failure(error, location) from None
    _refuse_pages(response, location)
    check_rows = partial(_refuse_fewer, response.headers.get("X-Total-Count", "").strip())
    modified = _last_modified(response)
    return Payload(content, source_name(source), location, modified, check_rows=check_rows)


def _with_token(source: str, token: str) -> str:
    """As one parameter's value it is escaped. Elsewhere it may be a path, or a whole query."""
    escaped = quote(token, safe="%")
    remember_secret(escaped)
    return source.replace(f"={TOKEN_PLACE}", f"={escaped}").replace(TOKEN_PLACE, token)


def _parse(source: str, location: str) -> Url:
    # The library's own message would quote the URL, password and all.
    with suppress(exceptions.LocationParseError):
        url = parse_url(source)
        if url.host and not re.search("[/?#]", typed_credentials(source)):
            return url
    raise InputError(
        f"{location} is not a valid URL. Check its host and port. In a password, write / ? # "
        "as %2F %3F %23, or use password_env in a job file."
    )


def _token(data: DataSettings, folder: Path | None) -> str:
    if not (data.token_env or data.token_command):
        return ""
    token = read_secret(data.token_env, data.token_command, "the URL's token", folder).strip()
    if not re.fullmatch(r"[ -~]+", token):
        raise InputError("The URL's token must be one line of ASCII. Check what gives it.")
    return token


def _authorization(url: Url, token: str, data: DataSettings, folder: Path | None) -> dict[str, str]:
    user, _, password = map(unquote, (url.auth or "").partition(":"))
    has_password = data.password_env or data.password_command
    if not (url.auth or token or has_password):
        return {}
    if token:
        return {"Authorization": f"Bearer {token}"}
    if has_password:
        if not user:
            raise InputError("A password needs a user. Write the source as https://USER@host/path.")
        password = read_secret(
            data.password_env, data.password_command, "the URL's password", folder
        )
    remember_secret(password)
    return make_headers(basic_auth=f"{user}:{password}", basic_auth_encoding="utf-8")


def _connections(url: Url) -> urllib3.PoolManager:
    proxies = getproxies()
    address = proxies.get(url.scheme or "") or proxies.get("all")
    if not address or is_loopback(url.host or "") or proxy_bypass(url.netloc or ""):
        return urllib3.PoolManager()
    try:
        proxy = parse_url(address if "://" in address else f"http://{address}")
        login = make_headers(proxy_basic_auth=unquote(proxy.auth)) if proxy.auth else None
        return urllib3.ProxyManager(proxy._replace(auth=None).url, proxy_headers=login)
    except exceptions.LocationValueError:
        raise InputError(
            f"The proxy set in the environment for {url.scheme} cannot be used. "
            f"Set {url.scheme}_proxy to an address such as http://proxy:3128."
        ) from None


def _origin(url: Url) -> tuple[object, ...]:
    return url.scheme, url.host, url.port or port_by_scheme.get(url.scheme or "")


def _follow(
    url: Url, headers: dict[str, str], location: str
) -> tuple[urllib3.BaseHTTPResponse, bytes]:
    """urllib3 would follow redirects, but without the cookies that share links set on the way."""
    cookies, origin = CookieJar(), _origin(url)
    for _ in range(MOST_REDIRECTS + 1):
        if _origin(url) != origin:
            headers.pop("Authorization", None)
        request = Request(url.url, headers=headers)
        cookies.add_cookie_header(request)
        with _connections(url) as pool:
            response, content = _get(pool, request, location)
        if not (onward := response.get_redirect_location()):
            return response, content
        cookies.extract_cookies(response, request)  # type: ignore[arg-type]
        # http.client reads headers as Latin-1, so this escapes the bytes that were sent.
        onward = quote(onward, safe=string.punctuation, encoding="latin-1")
        url = parse_url(urljoin(url.url, onward))._replace(auth=None)
    raise ReporterError(
        f"Cannot download {location}: it redirects without end. Check whether it needs a login."
    )


def _get(
    pool: urllib3.PoolManager, request: Request, location: str
) -> tuple[urllib3.BaseHTTPResponse, bytes]:
    """urllib3 retries until the headers arrive. A body that breaks off is retried here."""
    retry, url = _RETRY, request.full_url
    while True:
        with pool.request(
            "GET",
            url,
            headers=dict(request.header_items()),
            retries=retry,
            redirect=False,
            timeout=TIMEOUT,
            preload_content=False,
        ) as response:
            if response.get_redirect_location():
                return response, b""
            _check_status(response.status, location)
            try:
                return response, _body(response, location)
            except (exceptions.ProtocolError, exceptions.ReadTimeoutError) as error:
                retry = (response.retries or retry).increment("GET", url, error=error)
        retry.sleep()


def _body(response: urllib3.BaseHTTPResponse, location: str) -> bytes:
    deadline = time.monotonic() + DOWNLOAD_SECONDS

    def read(size: int) -> bytes:
        if time.monotonic() > deadline:
            raise ReporterError(
                f"{location} took over {DOWNLOAD_SECONDS // 60} minutes to download. "
                "Download it separately, and name the file."
            )
        return response.read1(size, decode_content=False)

    check_size(response.length_remaining or 0, location)
    content = read_limited(read, location)
    packing = response.headers.get("Content-Encoding", "identity").lower()
    if packing in ("br", "zstd", "deflate", "compress"):
        raise InputError(f"{location} came packed with {packing}, unasked. Download it separately.")
    # urllib3 would unpack it, but does not check that the stream ended.
    try:
        return decompress(content, gzip.open) if "gzip" in packing else content
    except InputError as error:
        raise InputError(f"Cannot read {location}: {error}") from None
    except (EOFError, OSError, zlib.error) as error:
        raise exceptions.ProtocolError(error) from None


def _refuse_pages(response: urllib3.BaseHTTPResponse, location: str) -> None:
    headers = response.headers
    span = re.search(r"(\d+)-(\d+)/(\d+|\*)", headers.get("Content-Range", ""))
    rows = int(span[2]) + 1 if span else 0
    signs = {
        'Link: rel="next"': re.search(r'(?i)rel\s*=\s*"?[\w ]*\bnext\b', headers.get("Link", "")),
        **{name: headers.get(name, "").strip() not in ("", "null") for name in _NEXT_PAGE},
        **{name: headers.get(name, "").strip() not in ("", "0", "1") for name in _PAGES},
        # Without a total, a round number of rows is the server's limit.
        "Content-Range": span
        and (int(span[1]) or (rows % 500 == 0 if span[3] == "*" else rows < int(span[3]))),
    }
    for header in filter(signs.get, signs):
        raise _one_page(location, header)


def _refuse_fewer(total: str, rows: int) -> None:
    if total.isdecimal() and float(total) > rows:
        raise _one_page("the server", "X-Total-Count")


def _one_page(who: str, header: str) -> InputError:
    return InputError(
        f"{who} gave only one page or part of the table, by its {header} header. Use the "
        "service's export link, or raise the page size in the URL."
    )


def _check_status(status: int, location: str) -> None:
    answer = f"{location} answered {status} {responses.get(status, '')}".rstrip()
    if status in _TEMPORARY or status >= 500:
        raise ReporterError(f"{answer}. The fault is the server's; try again later.")
    if status in (401, 403):
        raise InputError(
            f"{answer}. Check the login: a job file takes token_env or password_env under [data]."
        )
    if status not in (200, 206):
        raise InputError(f"{answer}. Check that the URL leads straight to the table.")


def _last_modified(response: urllib3.BaseHTTPResponse) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(response.headers.get("Last-Modified", ""))
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone()
    return None


def _failure(error: exceptions.HTTPError, location: str) -> ReporterError:
    """In our own words, since urllib3's messages quote the query string."""
    cause = error.reason if isinstance(error, exceptions.MaxRetryError) else error
    match cause:
        case exceptions.SSLError():
            reason = (
                f"the connection is not secure ({redact(str(cause))}). For a company's own "
                "certificate authority, set SSL_CERT_FILE to its file."
            )
        case exceptions.ProxyError():
            reason = "the proxy failed. Check http_proxy, https_proxy and no_proxy."
        case exceptions.NameResolutionError():
            reason = "its host was not found. Check the URL and the network."
        case exceptions.NewConnectionError():
            reason = "nothing answers there. Check the URL, and that the server is up."
        case exceptions.TimeoutError():
            reason = "the server did not answer in time. Try again later."
        case _:
            reason = "the answer was cut short or garbled. Try again later."
    return ReporterError(f"Cannot download {location}: {reason}")
