"""A library's folder, and what is kept in it: catalogue, thumbnails and search indexes."""

import os
import stat
import threading
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from picsift.catalogue import Catalogue, Db, albums, history, models, scrubbing
from picsift.catalogue.database import set_setting, setting
from picsift.catalogue.indexing import folders
from picsift.catalogue.paths import AnyPath, canonical, is_within
from picsift.catalogue.search import words
from picsift.embedder.head import follow_base
from picsift.errors import LibraryError, PicsiftError
from picsift.indexer.space import Spaces
from picsift.indexer.thumbnails import Thumbnails
from picsift.partial_files import remove_if_abandoned, sweep
from picsift.photos.media import Decoders

DROPPED, MODELS = "dropped", "models"
ARRIVING = ".arriving"  # in `DROPPED`; hidden, so that a scan passes over it
_OWN = ("catalogue.", ".thumbnails", "qdrant", "server.lock", DROPPED, MODELS)
FIRST_RETRY_SECONDS = 2.0


class Storage:
    def __init__(self, folder: AnyPath | None, qdrant: str | None) -> None:
        default = os.environ.get("PICSIFT_LIBRARY") or user_data_path("picsift", False) / "library"
        self.folder = Path(canonical(folder or default))
        if self.folder.is_file():
            raise LibraryError(f"{self.folder} is a file, but a library is a folder.")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.access(self.folder, os.W_OK):
            raise LibraryError(f"The library {self.folder} is read-only: use a copy that is not.")
        _make_private(self.folder)
        self.catalogue = Catalogue(self.folder / "catalogue.sqlite")
        words.rebuild_if_stale(self.catalogue)
        self.thumbnails = Thumbnails(self.folder)
        self.spaces = Spaces(self.catalogue, self.folder / "qdrant", qdrant)
        self.decoders = Decoders()
        self._note_location()
        clear_arrivals(self.folder / DROPPED)
        sweep(self.thumbnails.folder)
        self._erasing, self._closed = threading.RLock(), False
        self._retry: threading.Timer | None = None
        with self.catalogue.reading() as db:
            if scrubbing.is_due(db):  # a process was killed while it forgot something
                self._erase_later(FIRST_RETRY_SECONDS)

    def erase_traces(self, *, retry_seconds: float | None = None) -> None:
        """Overwrite forgotten data now, since the library may stay open for weeks, or be killed.

        If other work is in the way, this is tried again in the background, less and less often.
        """
        with self._erasing, suppress(PicsiftError):  # `close` tries again
            if self._closed:
                return
            with self.catalogue.reading() as db:
                purged = history.last_purge(db)
            # The catalogue comes last, because it records whether the erasure has ended.
            erased = self.spaces.erase_traces(purged)
            if not (scrubbing.scrub_if_due(self.catalogue) and erased):
                self._erase_later(retry_seconds or FIRST_RETRY_SECONDS)

    def close(self) -> None:
        """Erase the last traces of forgotten photos, and close. A failed erasure is retried."""
        with self._erasing:
            self._closed = True
            if self._retry:
                self._retry.cancel()
        purged = 0
        with suppress(PicsiftError):
            with self.catalogue.reading() as db:
                purged = history.last_purge(db)
            scrubbing.scrub_if_due(self.catalogue)
        self.decoders.close()
        self.spaces.close(purged)
        self.catalogue.close()
        scrubbing.close_unused_files()

    def _erase_later(self, seconds: float) -> None:
        if self._retry:
            self._retry.cancel()
        self._retry = threading.Timer(seconds, lambda: self.erase_traces(retry_seconds=2 * seconds))
        self._retry.daemon = True
        self._retry.start()

    def _note_location(self) -> None:
        """Update the paths of dropped photos and tuned models if the library has moved."""
        with self.catalogue.reading() as db:
            before = setting(db, "location")
        if before == str(self.folder):
            return
        with self.catalogue.writing() as db:
            if before:
                old, new = os.path.join(before, DROPPED), str(self.folder / DROPPED)
                folders.relocate(db, old, new)
                albums.follow_facet(
                    db, "folder", lambda f: new + f[len(old) :] if is_within(f, old) else f
                )
                if (self.folder / MODELS).is_dir():
                    _move_models(db, Path(before, MODELS), self.folder / MODELS)
            set_setting(db, "location", str(self.folder))


def clear_arrivals(dropped: Path) -> None:
    """Remove the partial uploads that a killed process left behind."""
    for path in (dropped / ARRIVING).glob("*"):
        remove_if_abandoned(path)


def _move_models(db: Db, old: Path, new: Path) -> None:
    """Update tuned models' paths. A head outside the library follows a move, but not a copy."""
    models.relocate(db, str(old), str(new))
    outside = [] if old.exists() else filter(os.path.isabs, models.known(db))
    for folder in {*new.iterdir(), *map(Path, outside)}:
        follow_base(folder, old, new)


def _make_private(folder: Path) -> None:
    """Restrict the folder to its owner or, if it holds other things, only the library's files."""
    if not folder.stat().st_mode & 0o077:
        return
    inside = list(folder.iterdir())
    own = [path for path in inside if path.name.startswith(_OWN)]
    if len(own) == len(inside) and not folder.stat().st_mode & stat.S_ISVTX:
        own = [folder]
    else:
        # Made now, so that they never have wider rights. SQLite's other files copy the catalogue's.
        for name in (".thumbnails", "qdrant", DROPPED, MODELS):
            (folder / name).mkdir(exist_ok=True)
            own.append(folder / name)
        if not (catalogue := folder / "catalogue.sqlite").exists():
            catalogue.touch(0o600)
    for path in own:
        with suppress(OSError):  # another account's, or on a disk that has no rights
            path.chmod(path.stat().st_mode & 0o700)
