"""Run the stages on all of this computer's cores, within bounded memory.

Each worker takes files through every stage. There is one worker more than there are cores, so that
the next files are read and decoded while every inference stream is busy.
"""

import queue
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress

from picsift.embedder import Embedder, ImageTower
from picsift.embedder.hardware import cores
from picsift.indexer.decoder_process import DecoderProcess
from picsift.indexer.stages import Outcome, Reading, Unseen, decoded, embedded, identified
from picsift.progress import OnProgress, Progress

Pipeline = Callable[
    [Sequence[str], Embedder, Callable[[str], bool], OnProgress], Generator[Outcome, None, None]
]


def read_files(
    paths: Sequence[str], embedder: Embedder, is_known: Callable[[str], bool], progress: OnProgress
) -> Generator[Outcome, None, None]:
    """One outcome a path, in any order. Close the generator to stop the work.

    A file whose digest `is_known` is not decoded, and the model loads only if some file needs it.
    """

    def read(path: str, decoder: DecoderProcess) -> Outcome:
        found = identified(path, is_known)
        side = embedder.info.image_size
        return decoded(found, decoder, side) if isinstance(found, Unseen) else found

    with closing(DecoderProcess()) as decoder:
        for at, path in enumerate(paths):
            outcome = read(path, decoder)
            if isinstance(outcome, Reading) and outcome.decoded:
                tower = embedder.image_tower(progress)
                yield from _Workers(read, tower, paths[at + 1 :]).run(outcome, decoder)
                return
            yield outcome


def counted(
    outcomes: Generator[Outcome, None, None], total: int, progress: OnProgress
) -> Generator[Outcome, None, None]:
    """A pipeline's `outcomes`, with progress. A callback that cancels stops the pipeline."""
    with closing(outcomes):
        for done, outcome in enumerate(outcomes, 1):
            yield outcome
            progress(Progress("Reading photos", done, total))


class _Workers:
    def __init__(
        self,
        read: Callable[[str, DecoderProcess], Outcome],
        tower: ImageTower,
        paths: Sequence[str],
    ) -> None:
        self._read, self._tower = read, tower
        self._count = len(paths)
        self._paths = iter(paths)  # taking from a sequence's iterator is atomic
        self._streams = threading.Semaphore(tower.streams)
        self._outcomes: queue.Queue[Outcome | BaseException] = queue.Queue(maxsize=64)
        self._stop = threading.Event()

    def run(self, first: Reading, decoder: DecoderProcess) -> Generator[Outcome, None, None]:
        decoders = [decoder, *(DecoderProcess() for _ in range(min(cores(), self._count)))]
        threads = [
            threading.Thread(target=self._work, args=(each, [] if at else [first]), daemon=True)
            for at, each in enumerate(decoders)
        ]
        for thread in threads:
            thread.start()
        try:
            for _ in range(self._count + 1):
                outcome = self._outcomes.get()
                if isinstance(outcome, BaseException):
                    raise outcome
                yield outcome
        finally:
            self._stop.set()
            for thread, each in zip(threads, decoders, strict=True):
                each.kill()
                thread.join()

    def _work(self, decoder: DecoderProcess, batch: list[Reading]) -> None:
        try:
            for path in self._paths:
                if self._stop.is_set():
                    return
                outcome = self._read(path, decoder)
                if isinstance(outcome, Reading) and outcome.decoded:
                    batch.append(outcome)
                else:
                    self._emit(outcome)
                if len(batch) >= self._tower.batch_size:
                    self._embed(batch)
                    batch = []
            self._embed(batch)
        except BaseException as error:
            self._emit(error)
        finally:
            decoder.close()

    def _embed(self, batch: list[Reading]) -> None:
        with self._streams:
            outcomes = [] if self._stop.is_set() else embedded(batch, self._tower)
        for outcome in outcomes:
            self._emit(outcome)

    def _emit(self, outcome: Outcome | BaseException) -> None:
        while not self._stop.is_set():
            with suppress(queue.Full):
                self._outcomes.put(outcome, timeout=0.1)
                return
