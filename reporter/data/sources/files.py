"""A file, the newest match of a glob, or standard input."""

import glob
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from difflib import get_close_matches
from functools import partial
from io import BytesIO
from pathlib import Path
from stat import S_ISREG

from reporter.config.locations import expand_home
from reporter.data.limits import check_bytes
from reporter.data.table import Payload
from reporter.errors import InputError
from reporter.wording import quote

QUIET_SECONDS = 1.0
PATIENCE_SECONDS = 20.0
_LONGEST_PAUSE = 300
_CHUNK_BYTES = 1 << 20
# Office's lock files, and downloads or copies that are still being written.
_UNFINISHED = ("~$*", "*.part", "*.partial", "*.filepart", "*.crdownload", "*.tmp")


def read_file(source: str) -> Payload:
    path = expand_home(source)
    try:
        if not path.exists() and glob.escape(source) != source:
            path = _newest_match(path)
        if S_ISREG(path.stat().st_mode):
            return _read_settled(path)
        with path.open("rb") as file:  # a pipe has neither a size nor a date
            return Payload(read_limited(file.read, str(path)), path.name, str(path))
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. {_nearest_file(path)}") from None
    except IsADirectoryError:
        raise InputError(
            f"{path} is a folder. Name a file in it, or a pattern such as '{path / '*.csv'}'."
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from None


def _read_settled(path: Path) -> Payload:
    """Waits for a file that is being written. A writer that pauses is caught by `confirm`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        status = path.stat()
        check_size(status.st_size, str(path))
        # A clock on another machine can date a file in the future.
        if abs(age := time.time() - status.st_mtime) < QUIET_SECONDS:
            time.sleep(QUIET_SECONDS - max(age, 0))
        if _version(path.stat()) != _version(status):
            continue
        content = path.read_bytes()
        if _version(path.stat()) == _version(status):
            modified = datetime.fromtimestamp(status.st_mtime, UTC).astimezone()
            confirm = partial(_confirm, path, status) if age < _LONGEST_PAUSE else lambda: None
            return Payload(content, path.name, str(path), modified, confirm)
    raise _still_written(path)


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _confirm(path: Path, then: os.stat_result) -> None:
    """A file that was moved or replaced since was whole when it was read."""
    with suppress(OSError):
        if (now := path.stat()).st_ino == then.st_ino and now.st_size > then.st_size:
            raise _still_written(path)


def _still_written(path: Path) -> InputError:
    return InputError(
        f"{path} is still being written, so only part of it could be read. Run again when it is "
        "finished, or have the export write to another name and rename it at the end."
    )


def read_standard_input() -> Payload:
    name = "standard input"
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
    return Payload(read_limited(sys.stdin.buffer.read, name), name, name)


def read_limited(read: Callable[[int], bytes], name: str) -> bytes:
    """All of a stream of unknown length, refused as soon as it passes the limit."""
    content = BytesIO()
    while chunk := read(_CHUNK_BYTES):
        content.write(chunk)
        check_size(content.tell(), name)
    return content.getvalue()


def check_size(size: int, name: str) -> None:
    try:
        check_bytes(size)
    except InputError as error:
        raise InputError(f"Cannot read {name}: {error}") from None


def _newest_match(pattern: Path) -> Path:
    # Folders that exist are taken literally, so "exports [2025]/*.csv" works.
    root = next(folder for folder in pattern.parents if folder.is_dir())
    rest = str(pattern.relative_to(root))
    # Unlike Path.glob, glob.glob passes over hidden files as a shell does.
    found = (root / name for name in glob.iglob(rest, root_dir=root, recursive=True))  # noqa: PTH207
    files = [path for path in found if path.is_file() and not any(map(path.match, _UNFINISHED))]
    if not files:
        raise InputError(f"No file matches {pattern}. Check the folder and the pattern.")
    return max(files, key=lambda path: (path.stat().st_mtime_ns, path))


def _nearest_file(path: Path) -> str:
    with suppress(OSError):
        names = {sibling.name.casefold(): sibling.name for sibling in path.parent.iterdir()}
        if nearest := get_close_matches(path.name.casefold(), names, n=1, cutoff=0.75):
            return f"Did you mean {quote(names[nearest[0]])}?"
    return "Check the path."
