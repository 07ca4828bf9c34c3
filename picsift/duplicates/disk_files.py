"""Look up a photo's files on the disk, and order those with the same bytes."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from picsift.catalogue.media.files import File
from picsift.duplicates.names import backup_marks
from picsift.photos.cloud_trash import is_deleted, trash_marks
from picsift.photos.metadata.sidecars import FolderSidecars


class Folder:
    """What the files of one folder have in common."""

    def __init__(self, path: Path, dropped: Path) -> None:
        self.sidecars = FolderSidecars(path)
        self.trash_marks, self.backup_marks = trash_marks(path), backup_marks(path)
        self.is_dropped = path.is_relative_to(dropped)
        self.is_linked = os.path.realpath(path) != str(path)
        self.depth = len(path.parts)


@dataclass(frozen=True)
class DiskFile:
    """A real file. It is `deleted` if a cloud's export says so, and `links` counts its names."""

    file: File
    folder: Folder
    deleted: bool
    modified_at: float
    links: int

    @property
    def path_preference(self) -> tuple[bool, int, int, str]:
        """A sort key that prefers paths with no symbolic link, a short name and few folders."""
        path = self.file.path
        return self.folder.is_linked, len(path.name), self.folder.depth, str(path)


class DiskFiles:
    """A lookup of files, which reads each folder once. `dropped` is the library's own folder."""

    def __init__(self, dropped: Path) -> None:
        self._dropped = dropped
        self._folders: dict[str, Folder] = {}

    def of_photo(self, same: Sequence[File]) -> list[DiskFile]:
        """Return one photo's real files, the one to keep first. Links are not copies."""
        names: dict[object, list[tuple[File, os.stat_result]]] = {}
        for file in same:
            with suppress(OSError):
                own = os.lstat(file.path)
                status = file.path.stat() if stat.S_ISLNK(own.st_mode) else own
                # Some network drives number every file 0.
                key = (status.st_dev, status.st_ino or os.path.realpath(file.path))
                names.setdefault(key, []).append((file, own))
        found = []
        for each in names.values():
            real = [
                self._described(file, status, len(each))
                for file, status in each
                if not stat.S_ISLNK(status.st_mode)
            ]
            found += sorted(real, key=lambda file: file.path_preference)[:1]
        return sorted(found, key=_keep_order)

    def _described(self, file: File, status: os.stat_result, names: int) -> DiskFile:
        parent = os.path.dirname(file.path)
        if parent not in self._folders:
            self._folders[parent] = Folder(Path(parent), self._dropped)
        folder = self._folders[parent]
        deleted = is_deleted(file.path, folder.sidecars)
        return DiskFile(file, folder, deleted, status.st_mtime, max(names, status.st_nlink))


def _keep_order(each: DiskFile) -> tuple[object, ...]:
    return (
        each.deleted,
        each.folder.trash_marks,
        each.folder.is_dropped,  # such a file is deleted with the library
        each.folder.backup_marks,
        -each.links,
        each.path_preference,
    )
