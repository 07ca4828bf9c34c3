"""Make photos searchable in the background. Requests that arrive during a run join it."""

import os
import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from picsift.adding.passes import READING
from picsift.errors import Cancelled, InputError
from picsift.library import IndexReport, Library
from picsift.progress import OnProgress, Progress
from picsift.web.background.jobs import Job, Jobs
from picsift.wording import counted

# Each scan has a fixed cost, so a drop is gathered until it pauses, or for a while.
PAUSE_SECONDS = 0.3
GATHER_SECONDS = 5.0


@dataclass(frozen=True)
class _ScanRequest:
    """A request to index some paths.

    Unless the user `named` them, they are only rescanned, so forgotten files stay forgotten.
    """

    paths: tuple[Path, ...]
    named: bool = False
    exclude: Sequence[str] = ()
    reset: bool = False
    download: bool = False


@dataclass
class _ScanQueue:
    """A queue of index requests. Named paths go first, then all changed paths as one batch."""

    job: Job[None] | None = None
    last_put_at: float = 0.0
    named: list[_ScanRequest] = field(default_factory=list)
    changed: set[Path] = field(default_factory=set)

    def put(self, scan: _ScanRequest) -> None:
        self.last_put_at = time.monotonic()
        if not scan.named:
            self.changed.update(scan.paths)
        elif scan not in self.named:
            self.named.append(scan)

    def take(self) -> _ScanRequest | None:
        if self.named:
            return self.named.pop(0)
        paths, self.changed = tuple(self.changed), set()
        return _ScanRequest(paths) if paths else None


class BackgroundIndexer:
    """Queue folders and dropped files, and index them in background jobs.

    `skipped` has the reason for each file that the last scan could not read.
    """

    def __init__(self, library: Library, jobs: Jobs) -> None:
        self._library, self._jobs = library, jobs
        # Dropped photos have their own queue, so they need not wait hours behind a large folder.
        self._folders, self._dropped = _ScanQueue(), _ScanQueue()
        self._lock = threading.Lock()
        self._arrived: list[Path] = []
        self.dropped: list[Path] = []  # every file that has been dropped and indexed, in order
        self.skipped: dict[Path, str] = {}
        self.in_cloud = False  # whether a scan left cloud-only files undownloaded
        self.paused = False
        self.runs = 0  # the number of runs that have ended

    @property
    def busy(self) -> bool:
        return bool(self._folders.job or self._dropped.job)

    @property
    def reading(self) -> bool:
        """Whether photos are waiting for the processor. A scan that finds none does not count."""
        jobs = self._folders.job, self._dropped.job
        return any(job and (not job.quiet or job.fraction is not None) for job in jobs)

    @property
    def has_arrivals(self) -> bool:
        """Whether `take_arrived` would return any files."""
        return bool(self._arrived)

    def checked(self, typed: str) -> Path:
        """Return the absolute form of a typed path. Raise `InputError` if it does not exist."""
        if not typed.strip():
            raise InputError("Name a folder to add.")
        path = Path(os.path.abspath(os.path.expanduser(typed)))
        # A folder that the library follows may be on an unplugged disk.
        if not os.path.exists(path) and path not in self._library.folders():
            raise InputError(f"There is no folder at {path}.")
        return path

    def add(self, folder: Path, exclude: Sequence[str] = ()) -> None:
        self._enqueue(
            self._folders, _ScanRequest((folder,), named=True, exclude=exclude), quiet=False
        )

    def clear_exclusions(self) -> None:
        """Clear all exclusions, and index the files that were excluded or forgotten."""
        forgotten = (path for path, glob in self._library.status().exclusions if not glob)
        for path in dict.fromkeys([*self._library.folders(), *filter(os.path.exists, forgotten)]):
            self._enqueue(self._folders, _ScanRequest((path,), named=True, reset=True), quiet=False)

    def download(self) -> None:
        """Index the files that are kept in the cloud too."""
        self.in_cloud = False
        if folders := tuple(self._library.folders()):
            self._enqueue(
                self._folders, _ScanRequest(folders, named=True, download=True), quiet=False
            )

    def rescan(self, paths: Iterable[Path] | None = None, *, quiet: bool = False) -> None:
        """Queue a rescan of `paths`, or of all folders.

        A `quiet` rescan is automatic, so it is skipped after the user has stopped indexing.
        """
        if quiet and self.paused:
            return
        chosen = self._library.folders() if paths is None else list(paths)
        dropped = {path for path in chosen if path.is_relative_to(self._library.dropped_folder)}
        for queue, own in ((self._dropped, dropped), (self._folders, {*chosen} - dropped)):
            if own or (paths is None and queue.named):
                self._enqueue(queue, _ScanRequest(tuple(own)), quiet=quiet)

    def take_arrived(self) -> list[Path]:
        """Return the files that were dropped and indexed since the last call."""
        with self._lock:
            arrived, self._arrived = self._arrived, []
        return arrived

    def _enqueue(self, queue: _ScanQueue, request: _ScanRequest, *, quiet: bool) -> None:
        with self._lock:
            queue.put(request)
            if queue is self._folders and not quiet:
                self.paused = False
            if queue.job is None:
                job = Job[None]("Adding photos", lambda job: self._run(queue, job), quiet=quiet)
                queue.job = self._jobs.add(job)
            queue.job.quiet &= quiet

    def _next(self, queue: _ScanQueue) -> _ScanRequest | None:
        """Return the queue's next request. If there is none, end its run and return None."""
        latest = time.monotonic() + GATHER_SECONDS
        while (left := min(latest, queue.last_put_at + PAUSE_SECONDS) - time.monotonic()) > 0:
            time.sleep(left)
        with self._lock:
            if (request := queue.take()) is None:
                queue.job, self.runs = None, self.runs + 1
            return request

    def _run(self, queue: _ScanQueue, job: Job[None]) -> None:
        reports: list[IndexReport] = []
        skipped: dict[Path, str] = {}
        already_known, seen, newest = 0, set[Path](), 0

        def report_whole_drop(progress: Progress) -> None:
            """Report the progress of the whole drop, although it is indexed in batches."""
            if progress.stage == READING and progress.total:
                total = len(seen) + progress.total + len(queue.changed)
                progress = replace(progress, done=len(seen) + progress.done, total=total)
            job.report(progress)

        on_progress = report_whole_drop if queue is self._dropped else job.report
        while request := self._next(queue):
            try:
                if not reports:
                    newest = max((each.id for each in self._library.browse(limit=1)), default=0)
                reports.append(report := self._index(request, on_progress))
            except InputError as error:  # this folder is gone; the others may not be
                skipped[request.paths[0]] = str(error)
            except Exception as error:
                self._end_interrupted(queue, request, stopped=isinstance(error, Cancelled))
                raise
            else:
                skipped |= self._record_skipped(request, report)
                self.in_cloud |= report.in_cloud > 0
                already_known += report.added - report.new
                if queue is self._dropped and self._library.dropped_folder not in request.paths:
                    # A photo comes a second time if its sidecar missed its batch.
                    fresh = [path for path in request.paths if path not in seen]
                    already_known += max(0, report.unchanged - (len(request.paths) - len(fresh)))
                    seen.update(fresh)
                    with self._lock:
                        self._arrived += fresh
                        self.dropped += fresh
        # A file that was still being copied has been read by now.
        skipped = {p: why for p, why in skipped.items() if p in self.skipped or not p.is_file()}
        if any(report.new for report in reports) or not job.quiet:
            notes = dict.fromkeys(note for report in reports for note in report.notes)
            job.details = [*(f"{path}: {reason}" for path, reason in skipped.items()), *notes]
            # Counted as the grid shows them: a Live Photo, or a RAW file and its JPEG, is one.
            latest = self._library.browse(limit=sum(report.new for report in reports))
            new = Counter[str](each.kind for each in latest if each.id > newest)
            job.message = _summary(reports, new, already_known, len(skipped), was_empty=not newest)

    def _index(self, request: _ScanRequest, progress: OnProgress) -> IndexReport:
        if not request.named:
            return self._library.rescan(request.paths, progress=progress)
        return self._library.index(
            None if request.download else request.paths,  # all that it still follows by then
            exclude=request.exclude,
            reset_exclusions=request.reset,
            download=request.download,
            quick=True,
            progress=progress,
        )

    def _end_interrupted(self, queue: _ScanQueue, request: _ScanRequest, *, stopped: bool) -> None:
        """End an interrupted run. A folder that was not recorded yet is queued again."""
        with self._lock:
            queue.job, self.runs = None, self.runs + 1
            self.paused |= stopped
        if request.named and self._is_unknown(request.paths[0]):
            with self._lock:
                queue.put(request)

    def _is_unknown(self, folder: Path) -> bool:
        status = self._library.status()
        known = [*status.folders, *(path for path, _ in status.exclusions)]
        return not any(map(Path(os.path.realpath(folder)).is_relative_to, known))

    def _record_skipped(self, request: _ScanRequest, report: IndexReport) -> dict[Path, str]:
        """Record the skipped files, and return those to report: new or explicitly requested."""
        found = {each.path: each.reason for each in report.skipped}
        scanned = {Path(os.path.realpath(path)) for path in request.paths}
        with self._lock:
            before = self.skipped
            elsewhere = {p: r for p, r in before.items() if scanned.isdisjoint([p, *p.parents])}
            self.skipped = elsewhere | found
        return {p: r for p, r in found.items() if request.named or p in scanned or p not in before}


def _summary(
    reports: Sequence[IndexReport],
    new: Counter[str],
    already_known: int,
    skipped: int,
    *,
    was_empty: bool,
) -> str:
    added = " and ".join(counted(new[kind], kind) for kind in ("photo", "video") if new[kind])
    parts = [f"Added {added}." if added else "No new photos."]
    if already_known and was_empty:
        parts.append(
            f"{counted(already_known, 'more file was a duplicate', 'more files were duplicates')}."
        )
    elif already_known:
        parts.append(f"{counted(already_known, 'was', 'were')} in the library already.")
    if skipped:
        parts.append(f"Skipped {counted(skipped, 'file')}.")
    if missing := sum(report.missing for report in reports):
        parts.append(f"{counted(missing, 'file is', 'files are')} missing.")
    if in_cloud := sum(report.in_cloud for report in reports):
        parts.append(f"Left {counted(in_cloud, 'file')} in the cloud: see the Library page.")
    return " ".join(parts)
