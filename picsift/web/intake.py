"""Index in the background. Requests that arrive while a run is under way join it."""

import os
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from picsift.errors import Cancelled, InputError
from picsift.library import IndexReport, Library
from picsift.web.jobs import Job, Jobs
from picsift.web.wording import counted

# Each scan starts its own decoders, so a drop is gathered until it pauses, or for a while.
PAUSE_SECONDS = 0.3
GATHER_SECONDS = 5.0


_Request = tuple[Path, Sequence[str] | None]


class _Lane:
    def __init__(self) -> None:
        self.job: Job[None] | None = None
        self.asked_at = 0.0
        # Each folder's new exclusions; None for a rescan, which lapses if the folder is forgotten.
        self.waiting: dict[Path, Sequence[str] | None] = {}


class Intake:
    """`skipped` has the reason for each file that the last scan of its folder could not read."""

    def __init__(self, library: Library, jobs: Jobs) -> None:
        self._library, self._jobs = library, jobs
        # Dropped photos have their own lane, so they need not wait hours behind a large folder.
        self._folders, self._dropped = _Lane(), _Lane()
        self._lock = threading.Lock()
        self.skipped: dict[Path, str] = {}
        self.paused = False
        self.runs = 0  # that have ended

    @property
    def busy(self) -> bool:
        return bool(self._folders.job or self._dropped.job)

    def checked(self, typed: str) -> Path:
        if not typed.strip():
            raise InputError("Name a folder to add.")
        path = Path(os.path.abspath(os.path.expanduser(typed)))
        # A folder that the library follows may be on an unplugged disk.
        if not os.path.exists(path) and path not in self._library.folders():
            raise InputError(f"There is no folder at {path}.")
        return path

    def add(self, folder: Path, exclude: Sequence[str] = ()) -> None:
        self._request(folder, exclude, quiet=False)

    def rescan(self, folders: Iterable[Path] | None = None, *, quiet: bool = False) -> None:
        """A `quiet` rescan is one that nobody asked for, so none starts after a stop."""
        if folders is None:
            folders = [*self._library.folders(), *self._folders.waiting]
        for folder in () if quiet and self.paused else folders:
            self._request(folder, None, quiet=quiet)

    def _request(self, folder: Path, exclude: Sequence[str] | None, *, quiet: bool) -> None:
        lane = self._dropped if folder == self._library.dropped_folder else self._folders
        with self._lock:
            lane.asked_at = time.monotonic()
            if exclude is not None or folder not in lane.waiting:
                lane.waiting[folder] = exclude
            if lane is self._folders and not quiet:
                self.paused = False
            if lane.job is None:
                job = Job[None]("Adding photos", lambda job: self._run(lane, job), quiet=quiet)
                lane.job = self._jobs.add(job)
            lane.job.quiet &= quiet

    def _next(self, lane: _Lane, job: Job[None]) -> _Request | None:
        """Ends the lane's run if nothing waits."""
        latest = time.monotonic() + GATHER_SECONDS
        while (left := min(latest, lane.asked_at + PAUSE_SECONDS) - time.monotonic()) > 0:
            time.sleep(left)
        with self._lock:
            for folder in lane.waiting:
                return folder, lane.waiting.pop(folder)
            lane.job, self.runs = None, self.runs + 1
        return None

    def _run(self, lane: _Lane, job: Job[None]) -> None:
        reports: list[IndexReport] = []
        skipped: dict[Path, str] = {}
        while request := self._next(lane, job):
            folder, exclude = request
            try:
                if exclude is not None or folder in self._library.folders():
                    report = self._library.index(folder, exclude=exclude or (), progress=job.report)
                    reports.append(report)
                    skipped |= self._note_skipped(folder, report, again=exclude is not None)
            except InputError as error:  # this folder is gone; the others may not be
                skipped[folder] = str(error)
            except Exception as error:
                # Such as a model that cannot be downloaded. The next rescan takes up what is left.
                with self._lock:
                    if isinstance(error, Cancelled):
                        self.paused = True
                    else:
                        lane.waiting[folder] = exclude
                    lane.job, self.runs = None, self.runs + 1
                raise
        notes = dict.fromkeys(note for report in reports for note in report.notes)
        if any(report.added for report in reports) or not job.quiet:
            job.details = [*(f"{path}: {reason}" for path, reason in skipped.items()), *notes]
            job.message = _summary(reports, len(skipped))

    def _note_skipped(self, folder: Path, report: IndexReport, *, again: bool) -> dict[Path, str]:
        """Returns the skipped files to speak of: those that are news, or `again` all of them."""
        found = {each.path: each.reason for each in report.skipped}
        inside = Path(os.path.realpath(folder))
        with self._lock:
            before = self.skipped
            self.skipped = {p: r for p, r in before.items() if not p.is_relative_to(inside)} | found
        return {path: reason for path, reason in found.items() if again or path not in before}


def _summary(reports: Sequence[IndexReport], skipped: int) -> str:
    added, videos = sum(r.added for r in reports), sum(r.videos for r in reports)
    parts = [f"Added {counted(added, 'photo')}." if added else "No new photos."]
    if skipped:
        parts.append(f"Skipped {counted(skipped, 'file')}.")
    if missing := sum(report.missing for report in reports):
        parts.append(f"{counted(missing, 'file is', 'files are')} missing.")
    if videos:
        parts.append(f"Passed over {counted(videos, 'video')}.")
    return " ".join(parts)
