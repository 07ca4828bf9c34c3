"""Visit files on all of this computer's cores, within bounded memory.

A thread takes a file from its hash to its findings, but leaves the work that holds the GIL to child
processes: a decoder for each core and, on many cores, helpers that group regions. There is one
thread more than there are decoders, so that the next file is ready when a core is. A GPU gets as
many more threads as it takes to fill its batches; those hold only resized pixels.
"""

import queue
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from itertools import chain, islice
from typing import Any

from picsift.child import THIS_PROCESS, Caller, ChildFailed, Pool
from picsift.embedder.hardware import cores
from picsift.extractors.protocol import Extractor, is_split
from picsift.indexer.priority import FOREGROUND, lower_thread_priority
from picsift.indexer.visits import Outcome, Plan, Visit, identified, run_extractors, unless_changed
from picsift.photos.media import Decoders
from picsift.progress import OnProgress

# It yields one outcome for each visit, in any order, and None at times while it waits. The third
# argument loads the models, and is called only if some file needs them. Closing it stops the work.
Pipeline = Callable[
    [Iterable[Visit], Plan, Callable[[], object], OnProgress], Generator[Outcome | None, None, None]
]

HEARTBEAT_SECONDS = 0.5
# With fewer files, loading the extractors in every child process would take longer than it saves.
MANY_FILES = 64
CORES_PER_HELPER = 4  # fewer cores are all busy without one
_MAX_QUEUED = 256  # outcomes, so that the threads go on while a batch is being recorded


def visit_here(
    decoders: Decoders,
    visits: Iterable[Visit],
    plan: Plan,
    prepare: Callable[[], object],
    progress: OnProgress,
    *,
    low_priority: bool = False,
) -> Generator[Outcome | None, None, None]:
    """Run the `Pipeline` on this computer. Bind `decoders` first to get that signature."""
    remaining = iter(visits)
    for outcome in map(identified, remaining):
        if isinstance(outcome, Visit) and (extractors := plan(outcome)):
            prepare()
            first = [outcome, *islice(remaining, MANY_FILES - 1)]
            workers = _Workers(chain(first, remaining), plan, low_priority)
            yield from workers.run(decoders, extractors, many=len(first) == MANY_FILES)
            return
        yield outcome


class _Helpers(Pool):
    """A process pool that falls back to this process. That is safe, as its work reads no file."""

    def call(self, work: Any, /, *arguments: Any) -> Any:
        try:
            return super().call(work, *arguments)
        except ChildFailed:
            return work(*arguments)


class _Workers:
    def __init__(self, visits: Iterator[Visit], plan: Plan, low_priority: bool) -> None:
        self._visits, self._plan, self._low_priority = visits, plan, low_priority
        self._taking, self._stop = threading.Lock(), threading.Event()
        self._processes = max(2, cores())  # so that one slow file does not hold up the rest
        self._opening = threading.Semaphore(self._processes + 1)  # bounds open files
        # None says that a thread has run out of files.
        self._outcomes: queue.Queue[Outcome | BaseException | None] = queue.Queue(_MAX_QUEUED)

    def run(
        self, decoders: Decoders, extractors: Sequence[Extractor], *, many: bool
    ) -> Generator[Outcome | None, None, None]:
        """Yield each file's outcome. The first file's `extractors` set the thread count."""
        with ExitStack() as stack:
            # Processes with a low priority, or with the extractors loaded, are not kept afterwards.
            own = stack.enter_context(closing(Decoders()))
            lender = own if self._low_priority or many else decoders
            pool = Pool([stack.enter_context(lender.lent()) for _ in range(self._processes)])
            count = self._processes + 1
            helpers: Caller | None = None
            if many:
                count += max((e.batch_capacity() for e in extractors if is_split(e)), default=0)
                lent = [stack.enter_context(own.lent()) for _ in range(cores() // CORES_PER_HELPER)]
                helpers = _Helpers(lent) if lent else THIS_PROCESS
            threads = [
                threading.Thread(target=self._work, args=[pool, helpers], daemon=True)
                for _ in range(count)
            ]
            for thread in threads:
                thread.start()
            working = len(threads)
            try:
                while working:
                    try:
                        outcome = self._outcomes.get(timeout=HEARTBEAT_SECONDS)
                    except queue.Empty:
                        yield None
                        continue
                    if isinstance(outcome, BaseException):
                        raise outcome
                    working -= outcome is None
                    yield outcome
            finally:
                self._stop.set()
                for thread in threads:
                    while thread.is_alive():
                        if working:
                            pool.kill()
                        thread.join(0.1)

    def _work(self, decoders: Pool, helpers: Caller | None) -> None:
        try:
            if self._low_priority:
                lower_thread_priority()
            while True:
                FOREGROUND.give_way()
                with self._opening:
                    if (visit := self._next()) is None:
                        break
                    outcome = identified(visit)
                    extractors = self._plan(outcome) if isinstance(outcome, Visit) else ()
                if extractors and isinstance(outcome, Visit):
                    outcome = unless_changed(run_extractors(outcome, extractors, decoders, helpers))
                self._emit(outcome)
        except BaseException as error:
            self._emit(error)
        self._emit(None)

    def _next(self) -> Visit | None:
        with self._taking:
            return None if self._stop.is_set() else next(self._visits, None)

    def _emit(self, outcome: Outcome | BaseException | None) -> None:
        while not self._stop.is_set():
            with suppress(queue.Full):
                self._outcomes.put(outcome, timeout=0.1)
                return
