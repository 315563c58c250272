"""Files that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from reporter.errors import InputError


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Gives a file to fill, which takes the path's place whole or not at all.

    A link is written through. `mode` is for a new file: an old one keeps its readers.
    """
    real = Path(os.path.realpath(path))
    unfinished = real.parent / f".unfinished-{token_hex(8)}"
    try:
        if (exists := os.path.lexists(real)) and not real.is_file():
            raise InputError(f"Cannot write {path}: it is not a plain file. Choose another place.")
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            unfinished.touch(0o600 if exists else mode, exist_ok=False)
            yield unfinished
            if exists:
                _copy_access(real, unfinished)
            unfinished.replace(real)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def _copy_access(old: Path, new: Path) -> None:
    status = old.stat()
    with suppress(OSError):  # only root can give a file away, and some drives have no owners
        os.chown(new, -1, status.st_gid)
        os.chown(new, status.st_uid, -1)
    with suppress(PermissionError):  # or modes
        shutil.copymode(old, new)
