"""What all pages and routes share: the library, and the work going on around it."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from picsift.library import Library
from picsift.progress import OnProgress
from picsift.web.feeds import Feed
from picsift.web.intake import Intake
from picsift.web.jobs import Done, Job, Jobs
from picsift.web.pictures import Pictures
from picsift.web.shelf import Shelf
from picsift.web.training import Training
from picsift.web.watching import Watcher


class Workbench:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.jobs = Jobs()
        self.intake = Intake(library, self.jobs)
        self.pictures = Pictures(library)
        self.training = Training(library, self.jobs)
        # A feed lasts as long as the browser tab that shows it holds on to it.
        self.feeds = WeakValueDictionary[str, Feed]()
        # The last few results of each kind of slow work.
        self.answers = defaultdict[str, Shelf[Job[Any]]](
            lambda: Shelf(3, lambda job: job.stopping.set())
        )
        self.edits = 0  # made in the app; not all of them show in the library's revision
        self._watcher = Watcher(library, self.intake)
        self._preparation: tuple[str, Job[None]] | None = None
        self._contents: Hashable = None
        self._last_change: Job[None] | None = None
        self._lock = threading.Lock()

    def start(self, folders: Sequence[Path] = ()) -> None:
        self.preparation()
        for folder in folders:
            self.intake.add(folder)
        self._watcher.start()

    def close(self) -> None:
        self._watcher.close()
        for shelf in list(self.answers.values()):
            shelf.clear()
        self.jobs.close()
        self.pictures.close()

    def preparation(self, *, again: bool = False) -> Job[None]:
        """The job that readies the library's model. Once it is done, matches can be counted."""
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
        """Changes are made one at a time, in the order in which they were asked for.

        The outcome shows among the jobs: the error, text or a `Done` from `work`, or else `done`.
        """

        def run(job: Job[None]) -> None:
            if earlier:
                earlier.wait()
            try:
                said = work(job.report)
            finally:
                self.edits += 1
            if isinstance(said, Done):
                job.undo, said = said.undo, said.message
            job.message = said if isinstance(said, str) else done

        with self._lock:
            earlier = self._last_change
            self._last_change = self.jobs.add(Job(title, run, quiet=True, stoppable=False))
            return self._last_change

    def use_model(self, model: str) -> None:
        def switch(job: Job[None]) -> None:
            report = self.library.use_model(model, progress=job.report)
            job.details = [f"{each.path}: {each.reason}" for each in report.skipped] + report.notes
            job.message = f"The library now uses {Path(model).name}."

        self.jobs.add(Job("Switching the model", switch))

    def revision(self) -> str:
        """Differs whenever a page that was drawn before may be out of date."""
        return str(
            (self.library.revision(), self.edits, self.intake.runs, self.preparation().state)
        )

    def contents(self) -> Hashable:
        """Differs when the photos or the model do. It counts rows, so searches do not ask.

        It stands still during indexing, or each click would start slow work afresh.
        """
        if self._contents is None or not self.intake.busy:
            status, newest = self.library.status(), self.library.browse(limit=1)
            self._contents = status.model, status.photos, status.files, status.missing, *newest
        return self._contents

    def _prepare(self, job: Job[None]) -> None:
        self.library.warm(job.report)
        job.title, job.quiet = "Learning to count matches", True
        self.library.warm(job.report, concepts=True)
