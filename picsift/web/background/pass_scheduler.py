"""Run the background passes, and bring an older library up to date, while nothing is urgent."""

import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from picsift.adding.passes import Cost
from picsift.errors import Cancelled
from picsift.library import Library
from picsift.progress import Progress
from picsift.web.background.background_indexer import BackgroundIndexer
from picsift.web.background.battery import on_battery
from picsift.web.background.jobs import Job, Jobs

_TITLE = "Catching up"
_POLL_SECONDS = 0.5
IDLE_SECONDS = 60.0  # since someone last used the app
SMALL_DROP = 100  # files; costly passes run on so few even on battery


class _Preempted(Cancelled):
    """Ends a run so that urgent work can go first. Pausing instead would keep its locks held."""


class PassScheduler:
    """Run the background passes that the battery and the user's activity allow.

    `may_run` says whether the model is ready. After a stop or a failure, it is `paused`.
    """

    def __init__(
        self, library: Library, jobs: Jobs, indexer: BackgroundIndexer, may_run: Callable[[], bool]
    ) -> None:
        self._library, self._jobs, self._indexer, self._may_run = library, jobs, indexer, may_run
        self._requests = 0
        # The last finished run's request counters, and the highest cost that it covered.
        self._finished: tuple[int, int] | None = None
        self._finished_cost = Cost.LOW
        self._used_at = time.monotonic()
        self._ignores_battery = False
        self._drops: list[list[Path]] = []  # they go before the backlog, the latest first
        self._job: Job[bool] | None = None
        self._urgent: Job[None] | None = None
        self._closing = threading.Event()
        self.paused = False

    @property
    def busy(self) -> bool:
        """Whether work is under way or about to be, apart from what waits for an idle time."""
        return self._has_work(min(self._max_cost(), Cost.HIGH))

    @property
    def saving_battery(self) -> bool:
        """Whether the costly passes are waiting for the laptop to be plugged in."""
        return self._max_cost() is Cost.LOW

    @property
    def working(self) -> bool:
        """Whether it has found photos to work on."""
        return bool(self._job and self._job.running and self._job.fraction is not None)

    def start(self) -> None:
        threading.Thread(target=self._watch, name=_TITLE, daemon=True).start()

    def ask(self) -> None:
        """Request a new run, even after a stop. Call it when a pass has been turned on or off."""
        self.paused, self._requests = False, self._requests + 1

    def ignore_battery(self) -> None:
        """Run the costly passes on battery too, until the app closes. The closer look waits."""
        self._ignores_battery = True

    def note_use(self) -> None:
        """Record that someone is using the app, which restarts the idle timer."""
        self._used_at = time.monotonic()

    def hold(self, urgent: Job[None]) -> None:
        """Suspend the background passes until the `urgent` job has ended."""
        self._urgent, self._requests = urgent, self._requests + 1

    def close(self) -> None:
        self._closing.set()

    def _request_counters(self) -> tuple[int, int]:
        return self._requests, self._indexer.runs

    def _has_work(self, cost: Cost) -> bool:
        return not self.paused and (
            self._finished != self._request_counters() or self._finished_cost < cost
        )

    def _max_cost(self) -> Cost:
        """Return the highest cost of a pass that may run now."""
        if on_battery():
            return Cost.HIGH if self._ignores_battery else Cost.LOW
        other_jobs = any(job.running and job.title != _TITLE for job in self._jobs.shown())
        in_use = other_jobs or time.monotonic() - self._used_at < IDLE_SECONDS
        return Cost.HIGH if in_use else Cost.HIGHEST

    def _watch(self) -> None:
        while not self._closing.wait(_POLL_SECONDS):
            # The cheaper passes finish in a run of their own, which ends being `busy`.
            cost = min(self._max_cost(), Cost.HIGH if self.busy else Cost.HIGHEST)
            urgent = self._indexer.busy or (self._urgent and self._urgent.running)
            if urgent or not self._has_work(cost):
                continue
            wanted = self._request_counters()
            self._job = job = self._jobs.add(Job(_TITLE, partial(self._run, cost), quiet=True))
            job.wait()
            if job.state != "done":
                self.paused = wanted[0] == self._requests
            elif job.result:
                self._finished, self._finished_cost = wanted, cost

    def _run(self, cost: Cost, job: Job[bool]) -> bool:
        """Run the passes up to this cost, and return whether they finished."""
        asked = self._requests

        def report(progress: Progress) -> None:
            job.report(progress)
            # A small drop can be read between two reports.
            urgent = self._indexer.reading or self._indexer.has_arrivals
            urgent = urgent or (cost is Cost.HIGHEST and self.busy)
            if urgent or self._max_cost() < cost or self._requests != asked or not self._may_run():
                raise _Preempted

        if not self._may_run():
            return False
        notes = []
        catch_up = partial(self._library.catch_up, low_priority=True, progress=report)
        try:
            self._drops += filter(None, [self._indexer.take_arrived()])
            while self._drops:
                drop = self._drops[-1]
                notes += catch_up(drop, costly=cost >= Cost.HIGH or len(drop) <= SMALL_DROP)
                self._drops.pop()
            notes += catch_up(costly=cost >= Cost.HIGH, thorough=cost is Cost.HIGHEST)
        except _Preempted:
            return False
        except Cancelled:
            raise Cancelled("Stopped. You can carry on from the Library page.") from None
        if notes:
            job.details, job.message = list(dict.fromkeys(notes)), "Caught up, with some notes."
        return True
