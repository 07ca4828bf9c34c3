"""Walk folders and list the photos and videos in them, without opening any."""

import os
import stat
from collections import defaultdict, deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from picsift.catalogue import Catalogue
from picsift.catalogue.indexing.exclusions import Exclusions, is_hidden
from picsift.catalogue.media import files
from picsift.catalogue.media.files import Stamp, stamp_of
from picsift.indexer.placeholders import icloud_stub_target, is_placeholder
from picsift.partial_files import is_partial, remove_if_abandoned
from picsift.photos.kinds import UNREAD_VIDEO_SUFFIXES, is_source_code, kind_of
from picsift.progress import OnProgress, Progress, silent
from picsift.tables import is_caption_table


@dataclass(frozen=True)
class Skipped:
    """A photo or folder that could not be read, and why."""

    path: Path
    reason: str

    @classmethod
    def of(cls, path: str, error: OSError) -> "Skipped":
        return cls(Path(path), error.strerror or str(error))


@dataclass
class Scan:
    """The files that a scan found. Those `in_cloud` are not fetched unless `download` is set."""

    download: bool = False
    in_cloud: set[str] = field(default_factory=set)
    photos: dict[str, Stamp] = field(default_factory=dict)
    tables: dict[str, Stamp] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    videos: int = 0
    excluded: int = 0

    def take(self, path: str, name: str, entry: os.DirEntry[str] | Path) -> None:
        kind = kind_of(name)
        if kind == "other" and name.lower().endswith(UNREAD_VIDEO_SUFFIXES):
            self.skipped.append(Skipped(Path(path), "picsift does not read this type of video."))
        elif kind != "other" or is_caption_table(name):
            status = entry.stat()
            if is_placeholder(status) and not self.download:
                self.in_cloud.add(path)
            elif stat.S_ISREG(status.st_mode):  # opening a pipe or a device would block
                if kind == "video" and is_source_code(path):
                    return
                found = self.photos if kind != "other" else self.tables
                found[path] = stamp_of(status)
        self.videos += kind == "video"

    def drop(self, paths: Collection[str], catalogue: Catalogue) -> None:
        """Remove these photos from the scan, and from the library if it has them."""
        for path in paths:
            del self.photos[path]
        with catalogue.reading() as db:
            known = [path for path in paths if files.id_at(db, path)]
        if known:
            with catalogue.writing() as db:
                files.remove(db, known)


def by_folder(paths: Iterable[str]) -> dict[str, list[str]]:
    """Group absolute paths by the folder that holds them."""
    found = defaultdict(list)
    for path in paths:
        found[path[: path.rfind(os.sep) + 1]].append(path)  # several times faster than `dirname`
    return {os.path.dirname(prefix): inside for prefix, inside in found.items()}


def scan(
    starts: Iterable[str],
    exclusions: Exclusions,
    progress: OnProgress = silent,
    *,
    download: bool = False,
) -> Scan:
    """List the files at or below `starts`. A path that does not exist adds nothing."""
    found = Scan(download)
    visited: set[tuple[int, int]] = set()
    pending = deque(starts)
    while pending:
        path = pending.pop()
        try:
            status = os.stat(path)
            if not stat.S_ISDIR(status.st_mode):
                found.take(path, os.path.basename(path), Path(path))
            # Some network drives number every folder 0.
            elif (identity := (status.st_dev, status.st_ino or hash(path))) not in visited:
                visited.add(identity)
                _list(path, exclusions, found, pending)
        except FileNotFoundError:
            continue
        except OSError as error:
            found.skipped.append(Skipped.of(path, error))
        progress(Progress("Looking for photos", len(found.photos)))
    return found


def _list(folder: str, exclusions: Exclusions, found: Scan, pending: deque[str]) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            name, path = entry.name, entry.path
            if is_hidden(name):
                if is_partial(name):
                    remove_if_abandoned(Path(path))
                if (real := icloud_stub_target(name)) and kind_of(real) != "other":
                    found.in_cloud.add(os.path.join(folder, real))
                continue
            if path in exclusions:
                found.excluded += 1
                continue
            try:
                if not entry.is_dir():
                    found.take(path, name, entry)
                elif entry.is_symlink():
                    pending.appendleft(path)  # last, so that a folder keeps its real path
                else:
                    pending.append(path)
            except OSError as error:
                if kind_of(name) != "other":
                    found.skipped.append(Skipped.of(path, error))
