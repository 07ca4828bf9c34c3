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
from picsift.web.intake import Intake

# A folder is rescanned once it has been still for this long, so that a copy can finish first.
STILL_SECONDS = 1.0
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


class _Handler(events.FileSystemEventHandler):
    def __init__(self, folder: Path, changed: dict[Path, float]) -> None:
        self._folder, self._changed = folder, changed

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in filter(None, (event.src_path, event.dest_path)):
            steps = os.fsdecode(path).removeprefix(str(self._folder)).split(os.sep)
            name = steps[-1].lower()
            matters = event.is_directory or kind_of(name) == "photo" or name.startswith("metadata.")
            if matters and not any(step.startswith(".") for step in steps):
                self._changed[self._folder] = time.monotonic()


class Watcher:
    def __init__(self, library: Library, intake: Intake) -> None:
        self._library, self._intake = library, intake
        self._observer = Observer()
        self._watches: dict[Path, ObservedWatch | None] = {}
        self._changed: dict[Path, float] = {}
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
                still = [f for f, at in self._changed.copy().items() if now - at > STILL_SECONDS]
                for folder in still:
                    del self._changed[folder]
                self._intake.rescan(None if now >= due else still, quiet=True)
            except PicsiftError as error:
                logging.getLogger(__name__).warning("%s", error)
            if now >= due:
                due = now + RESCAN_SECONDS
            self._closing.wait(STILL_SECONDS / 2)
        self._observer.stop()

    def _follow_library(self) -> None:
        """Folders come and go with the command line, and with disks that are plugged in."""
        wanted = {folder for folder in self._library.folders() if os.path.isdir(folder)}
        wanted.discard(self._library.dropped_folder)
        for folder in wanted ^ self._watches.keys():
            self._changed[folder] = 0  # whatever happened while nobody watched
            if folder in wanted:
                self._watches[folder] = None
                with suppress(OSError):
                    self._watches[folder] = self._observer.schedule(
                        _Handler(folder, self._changed),
                        str(folder),
                        recursive=True,
                        event_filter=_CHANGES,
                    )
            elif watch := self._watches.pop(folder):
                self._observer.unschedule(watch)
