"""The state that all pages and routes share: the library and its background work."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from picsift.errors import PicsiftError
from picsift.indexer.priority import FOREGROUND
from picsift.library import File, Library
from picsift.progress import OnProgress
from picsift.web.background.background_indexer import BackgroundIndexer
from picsift.web.background.jobs import Done, Job, Jobs
from picsift.web.background.pass_scheduler import PassScheduler
from picsift.web.background.training import TrainingManager
from picsift.web.background.watching import Watcher
from picsift.web.state.feeds import Feed
from picsift.web.state.lru_cache import LruCache
from picsift.web.state.pictures import Pictures
from picsift.web.state.revisions import HeldRevision

# Background passes can take days, and pages must still notice what other processes do.
_HELD_SECONDS = 15
# A search first adds what has changed to the index, which takes seconds after a long import.
_INDEX_UPDATE_SECONDS = 10.0


class AppState:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.jobs = Jobs()
        self.indexer = BackgroundIndexer(library, self.jobs)
        self.scheduler = PassScheduler(library, self.jobs, self.indexer, lambda: self.ready)
        self.pictures = Pictures(library)
        self.training = TrainingManager(library, self.jobs)
        # A feed lasts as long as the browser tab that shows it holds on to it.
        self.feeds = WeakValueDictionary[str, Feed]()
        self.downloads = LruCache[list[File]](20)  # the files of zips that a page has offered
        self.drafts: dict[Hashable, Any] = {}  # typed but not saved, so that it outlives a reload
        # The last few jobs of each kind of slow work, with their results, by title.
        self.cached_jobs = defaultdict[str, LruCache[Job[Any]]](
            lambda: LruCache(3, lambda job: job.stopping.set())
        )
        self._watcher = Watcher(library, self.indexer)
        self._preparation: tuple[str, Job[None]] | None = None
        self._revision, self._contents = HeldRevision(), HeldRevision()
        self._changes = 0
        self._last_change: Job[None] | None = None
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def start(self, folders: Sequence[Path] = ()) -> None:
        self.preparation()
        for folder in folders:
            self.indexer.add(folder)
        self._watcher.start()
        self.scheduler.start()
        threading.Thread(target=self._keep_index_current, name="Search index", daemon=True).start()

    def close(self) -> None:
        self._closing.set()
        self._watcher.close()
        self.scheduler.close()
        for cached in list(self.cached_jobs.values()):
            cached.clear()
        self.jobs.close()
        self.pictures.close()

    def preparation(self, *, again: bool = False) -> Job[None]:
        """Return the job that loads the model and the concept bank, which match thresholds need."""
        model = self.library.revision().model
        with self._lock:
            if again or self._preparation is None or self._preparation[0] != model:
                if self._preparation:
                    self._preparation[1].stopping.set()
                    self.jobs.dismiss(self._preparation[1].id)
                job = Job("Getting ready", self._prepare, stoppable=False)
                self._preparation = model, self.jobs.add(job)
            return self._preparation[1]

    @property
    def ready(self) -> bool:
        return self.preparation().state == "done"

    def change(self, title: str, work: Callable[[OnProgress], object], done: str = "") -> Job[None]:
        """Run `work` as a job. Changes run one at a time, in the order of their requests.

        The outcome shows among the jobs: the error, text or a `Done` from `work`, or else `done`.
        """

        def run(job: Job[None]) -> None:
            if earlier:
                earlier.wait()
                if earlier.state == "done" and not earlier.undo:
                    # Otherwise a run of quick changes buries the page.
                    self.jobs.dismiss(earlier.id)
            try:
                outcome = work(job.report)
            finally:
                self._changes += 1
            if isinstance(outcome, Done):
                job.undo, outcome = outcome.undo, outcome.message
            job.message = outcome if isinstance(outcome, str) else done

        with self._lock:
            earlier = self._last_change
            job = Job(title, run, quiet=True, stoppable=False)
            self._last_change = self.jobs.add(job, requested=True)
            return self._last_change

    def use_model(self, model: str) -> None:
        def switch(job: Job[None]) -> None:
            self.scheduler.hold(job)
            report = self.library.use_model(model, progress=job.report)
            job.details = [f"{each.path}: {each.reason}" for each in report.skipped] + report.notes
            job.message = f"The library now uses {Path(model).name}."

        self.jobs.add(Job("Switching the model", switch))

    def page_of(self, feed: Feed, offset: int = 0) -> dict[str, Any]:
        """Return a page of a feed. Provisional thumbnails get another URL, so no tab keeps them."""
        page = feed.page(offset)
        stale = self.library.thumbnails_to_come(each["id"] for each in page["tiles"])
        tiles = [each | {"version": ""} if each["id"] in stale else each for each in page["tiles"]]
        return page | {"tiles": tiles}

    def revision(self, *, live: bool = False) -> str:
        """Return a cache key that changes when a page drawn earlier is out of date.

        A user's edit changes it at once. Indexing changes it only when it ends, unless `live`.
        """
        now, reading = self.library.revision(), self.indexer.reading
        seconds = math.inf if reading else _HELD_SECONDS if self.scheduler.working else 0
        held = self._revision.of(now, occasion=self._event_counts(), seconds=seconds)
        arrived = now.photos if live and reading else None
        # What was skipped or stopped, and a tuned model that was deleted, are not in the library.
        own = self._changes, len(self.indexer.skipped), self.indexer.paused, self.scheduler.paused
        return str((held, arrived, own, self.preparation().state))

    def contents(self) -> Hashable:
        """Return a cache key for the slowest work, which changes only with the photos or model."""
        seconds = math.inf if self.indexer.reading or self.scheduler.working else 0
        held = self._contents.of(
            self.library.revision(), occasion=self._event_counts(), seconds=seconds
        )
        return held.photos, held.model

    def _event_counts(self) -> Hashable:
        return self._changes, self.indexer.runs

    def _keep_index_current(self) -> None:
        seen = None
        while not self._closing.wait(_INDEX_UPDATE_SECONDS):
            with suppress(PicsiftError):  # the next search reports it
                if self.ready and (changes := self.library.revision().photos) != seen:
                    seen = changes
                    FOREGROUND.give_way()
                    self.library.update_search_index()

    def _prepare(self, job: Job[None]) -> None:
        self.library.warm(job.report)
        job.title, job.quiet = "Learning to count matches", True
        self.library.warm(job.report, concepts=True)
