"""Fetches a table's bytes or rows from wherever the settings point."""

from importlib.util import find_spec
from pathlib import Path

from reporter.config.locations import source_kind
from reporter.config.settings import DataSettings
from reporter.data.sources.files import read_file, read_standard_input
from reporter.data.table import Payload
from reporter.errors import InputError, install


def fetch(data: DataSettings, folder: Path | None = None) -> Payload:
    """`folder` is where a command that gives a secret runs."""
    if not data.source:
        raise InputError("No data was named. Give a file, a URL, or - for standard input.")
    match source_kind(data.source):
        case "file":
            return read_file(data.source)
        case "standard input":
            return read_standard_input()
        case "web":
            from reporter.data.sources.web import download

            return download(data.source, data, folder)
        case "database":
            if find_spec("sqlalchemy") is None:
                raise InputError(f"A database needs SQLAlchemy. {install('sql', 'sqlalchemy')}")
            from reporter.data.sources.database import run_query

            return run_query(data.source, data, folder)


def fetch_other(source: str | None) -> Payload | None:
    """A table given to --predict or --test. It may lie elsewhere, so it gets no secret."""
    return fetch(DataSettings(source=source)) if source else None
