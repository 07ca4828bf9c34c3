"""Copy photos into the library's own folder, as when they are dropped on the app."""

import filecmp
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from picsift.catalogue import Db
from picsift.catalogue.indexing import folders, forgotten
from picsift.catalogue.indexing.exclusions import Exclusions
from picsift.catalogue.media import captions, files
from picsift.catalogue.paths import is_within
from picsift.errors import InputError, disk_errors
from picsift.indexer.scan import scan
from picsift.partial_files import scratch_folder
from picsift.photos import kind_of, most_bytes
from picsift.photos.metadata.sidecars import MAX_SIDECAR_BYTES, is_sidecar
from picsift.store.file_names import numbered, safe_name
from picsift.store.storage import ARRIVING, DROPPED, Storage, clear_arrivals
from picsift.tables import Columns, TableReading, read_table
from picsift.tables.workbooks import WORKBOOK_SUFFIXES

# Not .json, of which a Takeout folder has one beside each photo.
DROPPED_TABLES = (".csv", ".tsv", ".jsonl", *WORKBOOK_SUFFIXES)


@dataclass(frozen=True)
class UploadReceiver:
    storage: Storage

    @disk_errors()
    def receive(self, name: str, chunks: Iterable[bytes]) -> Path:
        """Write the bytes `chunks` durably to a new photo file called `name`, and return its path.

        `name` may hold folders. It cannot lead outside `dropped_folder` or replace another file,
        and the same bytes under the same name are kept once. A table does replace an earlier one
        of its name, and describes the library's photos that it names.
        """
        dropped = self.storage.folder / DROPPED
        parts = _parts(name)
        is_table = name.lower().endswith(DROPPED_TABLES)
        if not parts or (kind_of(parts[-1]) == "other" and not is_table):
            raise InputError(f"“{name}” is not named like a photo, a video or a table.")
        with _temporary_upload(dropped, name, chunks, most_bytes(kind_of(parts[-1]))) as partial:
            if is_table:
                _check_table(partial, name)
            with FileLock(dropped / ".lock"):
                kept = _keep(partial, dropped.joinpath(*parts), replacing=is_table)
        with self.storage.catalogue.writing() as db:
            for folder, glob in folders.exclusion_rules(db):
                if not glob and is_within(folder, str(dropped)) and is_within(str(kept), folder):
                    _forget_one_by_one(db, folder)
            for path in (dropped, kept):
                folders.follow(db, str(path))
            if is_table:
                captions.mark_indexed(db, str(kept), TableReading())
        return kept

    @disk_errors()
    def receive_sidecar(self, name: str, chunks: Iterable[bytes], *, beside: str) -> Path:
        """Store the bytes `chunks` as a photo's XMP or Takeout file. Return the photo's path.

        `beside` is the file name under which `receive` kept that photo, in the folder that `name`
        holds. It may have been given a number, so the sidecar is named after it.
        """
        dropped, parts = self.storage.folder / DROPPED, _parts(name)
        if not parts or not is_sidecar(parts[-1]):
            raise InputError(f"“{name}” is not named like an XMP or Takeout sidecar.")
        photo = dropped.joinpath(*parts[:-1], os.path.basename(beside))
        if kind_of(photo.name) == "other" or not os.path.isfile(photo):
            raise InputError(f"“{name}” belongs to “{beside}”, which has not been copied in.")
        stem, suffix = os.path.splitext(parts[-1])
        short = suffix.lower() == ".xmp" and kind_of(stem) == "other"  # as Lightroom names them
        wanted = photo.with_name((photo.stem if short else photo.name) + suffix.lower())
        with (
            _temporary_upload(dropped, name, chunks, MAX_SIDECAR_BYTES) as partial,
            FileLock(dropped / ".lock"),
        ):
            if not os.path.lexists(wanted):
                partial.rename(wanted)
            elif not filecmp.cmp(partial, wanted, shallow=False):
                raise InputError(f"“{name}” differs from the sidecar that its photo already has.")
        return photo


def _parts(name: str) -> list[str]:
    """Split an upload's name into its file name and at most three folders, each made safe."""
    return [safe_name(part) for part in re.split(r"[/\\]", name) if part.strip(". ")][-4:]


@contextmanager
def _temporary_upload(
    dropped: Path, name: str, chunks: Iterable[bytes], most: int
) -> Iterator[Path]:
    """Write the upload to a temporary file, and yield its path."""
    arriving = dropped / ARRIVING
    arriving.mkdir(parents=True, exist_ok=True)
    clear_arrivals(dropped)
    with scratch_folder(arriving) as scratch:
        partial = Path(scratch, "partial" + os.path.splitext(_parts(name)[-1])[1])
        with partial.open("wb") as file:
            for chunk in chunks:
                if file.tell() + len(chunk) > most:
                    raise InputError(f"“{name}” is larger than {most / 1e9:g} GB.")
                file.write(chunk)
            file.flush()
            os.fsync(file.fileno())
        yield partial


def _check_table(partial: Path, name: str) -> None:
    try:
        read_table(partial, Columns(needs_caption=False))
    except InputError as error:
        raise InputError(str(error).replace(str(partial), f"“{name}”")) from None


def _forget_one_by_one(db: Db, folder: str) -> None:
    """Follow a forgotten folder again, while the files that it holds now stay forgotten."""
    folders.follow(db, folder)
    for path in scan([folder], Exclusions()).photos:
        if files.id_at(db, path) is None:
            forgotten.add(db, path, None, along_with=path)


def _keep(partial: Path, wanted: Path, *, replacing: bool) -> Path:
    """Move an upload to `wanted`, or to a numbered name if another file is there."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    if replacing:
        return partial.replace(wanted)
    numbers = itertools.count(1)
    while os.path.lexists(path := wanted.with_name(numbered(wanted.name, next(numbers)))):
        if filecmp.cmp(partial, path, shallow=False):
            return path
    return partial.rename(path)
