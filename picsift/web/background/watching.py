"""Notice when photos come, go or change in the folders that a library follows."""

import logging
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from picsift.errors import PicsiftError
from picsift.library import Library
from picsift.photos import kind_of
from picsift.photos.metadata.icloud import is_details_table
from picsift.photos.metadata.sidecars import is_sidecar
from picsift.tables import is_caption_table
from picsift.web.background.background_indexer import BackgroundIndexer

# Changes are debounced for this long, so that a copy or a move can finish first.
STILL_SECONDS = 1.0
# During a long copy the events never stop, so a finished file waits at most this long.
LONGEST_SECONDS = 4.0
# Network drives send no events, and the system may refuse to watch a huge tree.
RESCAN_SECONDS = 15 * 60

_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class ChangedPaths:
    """The paths that have changed, each with the time of its last change."""

    def __init__(self) -> None:
        self._at: dict[Path, float] = {}
        self._lock = threading.Lock()

    def add(self, path: Path, now: float) -> None:
        with self._lock:
            self._at[path] = now

    def take_settled(self, now: float) -> list[Path]:
        """Remove and return the paths that have stopped changing, once all have or one is late."""
        with self._lock:
            still = {path: at for path, at in self._at.items() if now - at > STILL_SECONDS}
            overdue = any(now - at > LONGEST_SECONDS for at in still.values())
            if not overdue and len(still) < len(self._at):
                return []
            for path in still:
                del self._at[path]
        return list(still)


class _Handler(events.FileSystemEventHandler):
    def __init__(self, folder: Path, changes: ChangedPaths) -> None:
        self._folder, self._changes = folder, changes

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for raw in filter(None, (event.src_path, event.dest_path)):
            path, now = Path(os.fsdecode(raw)), time.monotonic()
            name, steps = path.name.lower(), path.parts[len(self._folder.parts) :]
            if any(step.startswith(".") for step in steps):
                continue
            if os.path.islink(path):  # scanning the link itself would index its target
                self._changes.add(path.parent, now)
            elif event.is_directory or kind_of(name) != "other":
                self._changes.add(path, now)
            elif is_sidecar(name) or is_caption_table(name) or is_details_table(name):
                self._changes.add(path.parent, now)


class Watcher:
    """Watch the library's folders in a thread, and queue what has changed for indexing."""

    def __init__(self, library: Library, indexer: BackgroundIndexer) -> None:
        self._library, self._indexer = library, indexer
        self._observer = Observer()
        self._watches: dict[Path, ObservedWatch | None] = {}
        self._changes = ChangedPaths()
        self._tables: dict[Path, int] = {}
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="Watching folders", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join(2)

    def _run(self) -> None:
        self._observer.start()
        due = 0.0
        while not self._closing.is_set():
            now = time.monotonic()
            try:
                self._follow_library()
                self._follow_tables()
                settled = self._changes.take_settled(now)
                self._indexer.rescan(None if now >= due else settled, quiet=True)
            except PicsiftError as error:
                logging.getLogger(__name__).warning("%s", error)
            if now >= due:
                due = now + RESCAN_SECONDS
            self._closing.wait(STILL_SECONDS / 2)
        self._observer.stop()

    def _follow_tables(self) -> None:
        """Poll the tables for changes, since a table may lie outside every watched folder."""
        for table in self._library.tables(named=True):
            with suppress(OSError):
                saved = table.stat().st_mtime_ns
                if self._tables.setdefault(table, saved) != saved:
                    self._tables[table] = saved
                    self._changes.add(table, time.monotonic())

    def _follow_library(self) -> None:
        """Watch the library's current folders, which other processes and disks can change."""
        wanted = {folder for folder in self._library.folders() if os.path.isdir(folder)}
        wanted.discard(self._library.dropped_folder)
        for folder in wanted ^ self._watches.keys():
            # Rescan it for the changes that happened while it was not watched.
            self._changes.add(folder, time.monotonic() - LONGEST_SECONDS)
            if folder in wanted:
                self._watches[folder] = None
                with suppress(OSError):
                    self._watches[folder] = self._observer.schedule(
                        _Handler(folder, self._changes),
                        str(folder),
                        recursive=True,
                        event_filter=_CHANGES,
                    )
            elif watch := self._watches.pop(folder):
                self._observer.unschedule(watch)
