"""The rows of a SQL query, read without any way to change the database."""

import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd
from sqlalchemy import URL, Connection, CursorResult, NullPool, create_engine, exc, make_url

from reporter.config.locations import is_loopback, public_location, source_name, typed_credentials
from reporter.config.secrets import SECRET_KEY, read_secret, redact, remember_secret
from reporter.config.settings import DataSettings
from reporter.data import limits
from reporter.data.cells import EXACT_BELOW
from reporter.data.sources.files import check_size
from reporter.data.table import Payload
from reporter.errors import InputError, ReporterError, install

CONNECT_SECONDS = 15
QUERY_SECONDS = 3600
_CHUNK_CELLS = 500_000
_READS = re.compile(r"(?:[\s(]|--[^\n]*|/\*.*?\*/)*+(?:select|with|values|table)\b", re.I | re.S)
_ONE_SELECT = "The query must be one SELECT that only reads."
_WITHOUT_TLS = " To go without encryption, end the URL with ?sslmode=disable."


def run_query(source: str, data: DataSettings, folder: Path | None) -> Payload:
    location = public_location(source)
    url = _with_password(_parse(source, location), data, folder)
    if not data.query:
        raise InputError(
            f"{location} is a database, so it needs a query, which goes under [data] in a job "
            'file. Write one with: reporter init URL --query "select * from churn"'
        )
    _check_query(data.query, url)
    try:
        with _read_only(url, location) as connection:
            # Straight to the driver, so that colons and percent signs stay as typed.
            options = {"no_parameters": True, "stream_results": True}
            with connection.exec_driver_sql(data.query, execution_options=options) as result:
                return Payload(_collect(result), source_name(source), location)
    except exc.SQLAlchemyError as error:
        raise InputError(
            f"The query failed on {location}. Check the query under [data]. {_ONE_SELECT}",
            f"The database said: {_cause(error)}.",
        ) from None


def _parse(source: str, location: str) -> URL:
    if "@" in typed_credentials(source).partition(":")[2]:
        raise InputError(
            f"The password for {location} has an @ in it. Write it as %40, or use password_env."
        )
    with suppress(exc.ArgumentError, ValueError):
        url = make_url(source)
        if url.get_backend_name() in ("postgres", "postgresql"):
            # Whatever driver is named: psycopg2's cursors would let a second statement through.
            url = url.set(drivername="postgresql+psycopg")
        url.get_dialect()
        return url
    raise InputError(
        f"{location} is not a source that can be read. Give a file's path, an http(s) URL, or a "
        "database URL such as postgresql://user@host/sales whose SQLAlchemy dialect is installed."
    )


def _with_password(url: URL, data: DataSettings, folder: Path | None) -> URL:
    remember_secret(url.password or "")
    for key, values in url.normalized_query.items():
        if SECRET_KEY.search(key):
            for value in values:
                remember_secret(value)
    if not (data.password_env or data.password_command):
        return url
    what = "the database password"
    return url.set(password=read_secret(data.password_env, data.password_command, what, folder))


def _check_query(query: str, url: URL) -> None:
    # SQLite and PostgreSQL refuse a second statement themselves, and know a quoted ";" from it.
    guarded = url.get_backend_name() in ("sqlite", "postgresql")
    if not _READS.match(query) or (not guarded and ";" in query.rstrip("; \t\r\n")):
        raise InputError(f"{_ONE_SELECT} Change the query under [data].")


@contextmanager
def _read_only(url: URL, location: str) -> Iterator[Connection]:
    """A connection whose transaction is always rolled back."""
    with _connect(url, location) as connection:
        if connection.dialect.name == "postgresql":
            _blank_infinities(connection)
            connection.execution_options(postgresql_readonly=True)
            connection.exec_driver_sql(f"SET LOCAL statement_timeout = '{QUERY_SECONDS}s'")
        yield connection


def _connect(url: URL, location: str) -> Connection:
    backend = url.get_backend_name()
    try:
        if backend == "sqlite":
            engine = create_engine("sqlite://", poolclass=NullPool, creator=lambda: _sqlite(url))
        else:
            if backend == "postgresql":
                url = url.set(query=_postgres_defaults(url) | dict(url.query))
            engine = create_engine(url, poolclass=NullPool)
        return engine.connect()
    except ImportError:
        remedy = (
            install("postgres", '"psycopg[binary]"')
            if backend == "postgresql"
            else f"Install the one that SQLAlchemy calls {url.get_driver_name()}."
        )
        raise InputError(f"The driver for {location} is not installed. {remedy}") from None
    except exc.SQLAlchemyError as error:
        raise ReporterError(
            f"Cannot connect to {location}: {_cause(error)}. "
            "Check the address and the login, and that the database is up."
            + _WITHOUT_TLS
            * ("SSL was required" in _cause(error))
        ) from None


def _postgres_defaults(url: URL) -> dict[str, str]:
    """libpq's own default, `prefer`, goes on in the clear when a server declines TLS."""
    defaults = {"connect_timeout": str(CONNECT_SECONDS)}
    stated = url.normalized_query
    hosts = stated.get("hostaddr") or stated.get("host") or [url.host or os.getenv("PGHOST", "")]
    hosts = [re.sub(r"(?<!:):\d+$", "", host) for text in hosts for host in text.split(",")]
    # With no host, or a folder, the default is a socket, for which libpq ignores sslmode.
    remote = not all(map(is_loopback, hosts))
    if remote and not os.getenv("PGSSLMODE", "").startswith("verify"):
        defaults["sslmode"] = "require"
    return defaults


def _sqlite(url: URL) -> sqlite3.Connection:
    path = Path((url.database or "").removeprefix("file:")).absolute()
    if not path.is_file():
        raise InputError(
            f"There is no database file {path}. A relative path follows sqlite:/// and an "
            "absolute one has a fourth slash."
        )
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=CONNECT_SECONDS)
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # attached files would be writable
    deadline = time.monotonic() + QUERY_SECONDS
    connection.set_progress_handler(lambda: time.monotonic() > deadline, 1_000_000)
    return connection


def _collect(result: CursorResult[Any]) -> pd.DataFrame:
    names = list(result.keys())
    chunks, rows, size, exact = [], 0, 0, set()
    for records in result.partitions(max(1, _CHUNK_CELLS // max(1, len(names)))):
        rows += len(records)
        if rows > limits.MAX_ROWS:
            raise InputError(
                f"The query gives more than the limit of {limits.MAX_ROWS:,} rows. "
                "Narrow it with WHERE or LIMIT."
            )
        chunks.append(pd.DataFrame.from_records(map(tuple, records), coerce_float=True))
        for place in _too_long_for_floats(chunks[-1]):
            chunks[-1][place] = pd.Series([record[place] for record in records], dtype=object)
            exact.add(place)
        size += int(chunks[-1].memory_usage(deep=True).sum())
        check_size(size, "the query's result")
    if not chunks:
        raise InputError(
            "The query gave no rows. Check its conditions, and that the data is there."
        )
    # A chunk in which a column is all NULL leaves that column untyped until now.
    frame = pd.concat(chunks, ignore_index=True)
    typed = [column if p in exact else column.infer_objects() for p, column in frame.items()]
    return pd.concat(typed, axis="columns").set_axis(names, axis="columns")


def _too_long_for_floats(chunk: pd.DataFrame) -> list[int]:
    """A NULL or a decimal type makes floats of a column, which cannot hold a 19-digit ID."""
    numbers = (place for place in range(chunk.shape[1]) if chunk[place].dtype.kind in "fiu")
    return [place for place in numbers if chunk[place].abs().max() >= EXACT_BELOW]


def _blank_infinities(connection: Connection) -> None:
    """psycopg refuses the dates 'infinity' and '-infinity', which Python's own cannot hold."""
    from psycopg.pq import Format

    adapters = connection.connection.adapters
    for name in ("date", "timestamp", "timestamptz"):
        oid = adapters.types[name].oid
        adapters.register_loader(oid, _lenient(adapters.get_loader(oid, Format.TEXT)))


def _lenient(usual: Any) -> type:
    from psycopg.adapt import Loader

    class Lenient(Loader):
        def __init__(self, oid: int, context: Any = None) -> None:
            self._usual = usual(oid, context)

        def load(self, data: Any) -> Any:
            return None if bytes(data).endswith(b"infinity") else self._usual.load(data)

    return Lenient


def _cause(error: exc.SQLAlchemyError) -> str:
    """The driver's first line. Later ones repeat the statement."""
    cause = error.orig if isinstance(error, exc.StatementError) else error
    return redact(str(cause)).strip().partition("\n")[0].rstrip(".")
