"""Copy photos into the library's own folder, as when they are dropped on the app."""

import filecmp
import itertools
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from picsift.errors import InputError
from picsift.indexer import folders
from picsift.library.adding import Adding
from picsift.library.core import DROPPED, disk_errors
from picsift.library.file_names import numbered, safe_name
from picsift.photos import MAX_FILE_BYTES, kind_of

ABANDONED_SECONDS = 24 * 3600


class Dropping(Adding):
    @property
    def dropped_folder(self) -> Path:
        """Where `receive` keeps photos. Index it to make them searchable."""
        return self.folder / DROPPED

    @disk_errors()
    def receive(self, name: str, chunks: Iterable[bytes]) -> Path:
        """Keep a copy of a photo, on disk for good once this returns, and give its path.

        `name` may hold folders. It cannot lead outside `dropped_folder` or replace another file,
        and the same bytes under the same name are kept once.
        """
        parts = [safe_name(part) for part in re.split(r"[/\\]", name) if part.strip(". ")][-4:]
        if not parts or kind_of(parts[-1]) != "photo":
            raise InputError(f"“{name}” is not named like a photo.")
        # Hidden, so that a scan passes over it.
        arriving = self.dropped_folder / ".arriving"
        arriving.mkdir(parents=True, exist_ok=True)
        _sweep(arriving)
        with tempfile.TemporaryDirectory(dir=arriving) as scratch:
            partial = Path(scratch, "partial")
            with partial.open("wb") as file:
                for chunk in chunks:
                    if file.tell() + len(chunk) > MAX_FILE_BYTES:
                        raise InputError(f"“{name}” is larger than {MAX_FILE_BYTES >> 20:,} MB.")
                    file.write(chunk)
                file.flush()
                os.fsync(file.fileno())
            with FileLock(self.dropped_folder / ".lock"):
                kept = _keep(partial, self.dropped_folder.joinpath(*parts))
        with self._catalogue.writing() as db:
            for path in (self.dropped_folder, kept):
                folders.follow(db, str(path), (), reset=False)
        return kept


def _sweep(folder: Path) -> None:
    """Remove what a killed process had half received."""
    for partial in folder.glob("*/partial"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(partial.parent)


def _keep(partial: Path, wanted: Path) -> Path:
    wanted.parent.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        path = wanted.with_name(numbered(wanted.name, number))
        if not os.path.lexists(path):
            return partial.rename(path)
        if filecmp.cmp(partial, path, shallow=False):
            return path
    raise AssertionError("unreachable")
