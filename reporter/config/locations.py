"""What kind of source a text names, and how to show it without its credentials."""

import re
from pathlib import Path, PurePosixPath
from typing import Literal
from urllib.parse import quote, unquote

STANDARD_INPUT = "-"
HIDDEN = "***"
TOKEN_PLACE = "{token}"  # in a URL that takes its token in the address rather than in a header
SCHEME = r"[A-Za-z][A-Za-z0-9_+.-]{1,40}://"

# People type "/", "?", "#" and "@" into passwords unescaped, so credentials run to the last "@"
# before the query string. Only on the web is "name:123/" surely a host and its port.
_URL = re.compile(
    rf"""
    (?P<scheme> (?P<web> https?:// ) | {SCHEME} )
    (?: (?P<credentials>
        [^/?\#:\[]* : (?(web) (?! \d+ [/?] ) ) (?: (?: (?! \? [^@=]* = ) . )* | [^@]* )
        | [^/?\#]*
    ) @ )?
    (?P<address> [^?\#]* ) (?: \? (?P<query> [^\#]* ) )? (?: \# .* )?
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_RELATIVE_SQLITE = re.compile(r"(sqlite(?:\+\w+)?:///(?:file:)?+)(?![/:]|[A-Za-z]:)(.+)", re.I)
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|\[?::1\]?", re.IGNORECASE)
_WORD = r"(?:(?:[A-Z]?[a-z]{1,14}+(?:[A-Z][a-z]{2,14}+){0,3}|[A-Z]{1,6}+)\d{0,4}+|\d{1,8}+)"
_PLAIN_FILE = re.compile(
    rf"{_WORD}(?:[-_. ]{_WORD}){{0,5}}"
    r"\.(?i:[ct]sv|txt|data?|jsonl?|ndjson|parquet|xls[xmb]?|ods|zip|gz|bz2|xz)"
)

SourceKind = Literal["file", "standard input", "web", "database"]


def source_kind(source: str) -> SourceKind:
    if source == STANDARD_INPUT:
        return "standard input"
    if not re.match(SCHEME, source):
        return "file"
    return "web" if source.lower().startswith(("http://", "https://")) else "database"


def public_location(source: str) -> str:
    """A source without what may be a secret: its login, its query's values and a link's path."""
    url = _URL.fullmatch(source)
    if url is None:
        return source
    if url["web"]:
        host, _, path = url["address"].partition("/")
        return url["scheme"] + host + (f"/{HIDDEN}" if path or url["query"] else "")
    shown = url["scheme"] + url["address"]
    if not url["query"]:
        return shown
    pairs = [pair.partition("=") for pair in url["query"].split("&")]
    hidden = [f"{key}={HIDDEN}" if value.strip("=") else HIDDEN for key, _, value in pairs]
    return f"{shown}?{'&'.join(hidden)}"


def typed_credentials(source: str) -> str:
    """The `user:password` of a URL as it was typed, or nothing."""
    url = _URL.fullmatch(source)
    return (url and url["credentials"]) or ""


def source_name(source: str) -> str:
    """The file's name, a link's host, or a database's name."""
    if source_kind(source) == "file":
        return Path(source).name
    address = public_location(source).partition("://")[2].partition("?")[0]
    if source_kind(source) == "web":
        return address.partition("/")[0] or "web"
    return PurePosixPath(unquote(address)).name or source_kind(source)


def linked_file(source: str) -> str | None:
    """The name of the file that a link ends in, if it is made of words and so is no secret."""
    url = _URL.fullmatch(source)
    name = (
        unquote(url["address"].partition("/")[2]).rpartition("/")[2] if url and url["web"] else ""
    )
    return name if _PLAIN_FILE.fullmatch(name) else None


def is_loopback(host: str) -> bool:
    return bool(_LOOPBACK.fullmatch(host))


def anchor(source: str, folder: Path) -> str:
    """A source as seen from `folder`."""
    if sqlite := _RELATIVE_SQLITE.fullmatch(source):
        return f"{sqlite[1]}{quote(folder.as_posix())}/{sqlite[2]}"
    if source_kind(source) != "file":
        return source
    if not (folder / source).exists():
        source = source.replace("\\", "/")  # job files move between Windows and servers
    return str(folder / expand_home(source))


def expand_home(path: str) -> Path:
    """Only "~/" is home: "~old.csv" is a file's name."""
    return Path(path).expanduser() if Path(path).parts[:1] == ("~",) else Path(path)
