"""Temporary files, named after the process that writes them so that leftovers can be removed."""

import os
import re
import secrets
import shutil
import socket
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

ABANDONED_SECONDS = 24 * 3600

_NAME = re.compile(r"\.picsift-(?:(?P<host>[\da-f]{8})-(?P<pid>\d{1,9})-)?[\da-f]+\.partial")


def partial_name() -> str:
    """Return a new name for a temporary file. It is hidden, so scans skip it."""
    return f".picsift-{_host()}-{os.getpid()}-{secrets.token_hex(6)}.partial"


def is_partial(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def new_scratch_folder(parent: Path | None = None) -> Path:
    """Create a private folder in `parent` or the system's temporary folder, for later removal."""
    parent = parent or Path(tempfile.gettempdir())
    sweep(parent)
    (folder := parent / partial_name()).mkdir(0o700)
    return folder


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Create a scratch folder, and remove it when the block ends."""
    folder = new_scratch_folder(parent)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def sweep(folder: Path) -> None:
    """Remove the partial files and folders that killed runs left in `folder`."""
    with suppress(OSError):
        for name in filter(is_partial, os.listdir(folder)):
            remove_if_abandoned(folder / name)


def remove_if_abandoned(path: Path) -> None:
    """Remove `path` if its process has ended or, where that is unknown, after a day unchanged."""
    import psutil

    with suppress(OSError):  # its process may finish it meanwhile
        is_folder = path.is_dir() and not path.is_symlink()
        if (name := _NAME.fullmatch(path.name)) and name["host"] == _host():
            abandoned = not psutil.pid_exists(int(name["pid"]))
        else:
            inside = path.rglob("*") if is_folder else ()
            written = max(each.lstat().st_mtime for each in (path, *inside))
            abandoned = time.time() - written > ABANDONED_SECONDS
        if abandoned and is_folder:
            shutil.rmtree(path)
        elif abandoned:
            path.unlink()


def _host() -> str:
    """Return a hash of the host name, since several computers may write to one network drive."""
    return f"{zlib.crc32(os.fsencode(socket.gethostname())):08x}"
