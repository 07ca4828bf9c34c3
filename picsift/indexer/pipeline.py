"""Read, hash, decode and embed files on all cores, within bounded memory.

Each worker takes files through every stage. There is one worker more than there are inference
streams, so that the next files are read and decoded while every stream is busy.
"""

import hashlib
import os
import queue
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from picsift.embedder import Embedder, ImageTower
from picsift.errors import UnreadablePhoto
from picsift.indexer.decoder_process import Decoded, DecoderProcess
from picsift.indexer.scan import Skipped, Stamp
from picsift.photos import check_file_size
from picsift.progress import OnProgress, Progress
from picsift.vectors import Vectors

# Each decoder is a process of its own, so their number bounds memory.
MAX_DECODERS = 8


@dataclass(frozen=True)
class Reading:
    """A file's identity and, unless its content was known already, what was made of it."""

    path: str
    stamp: Stamp
    digest: str
    decoded: Decoded | None = None
    vector: Vectors | None = None


Outcome = Reading | Skipped


def read_files(
    paths: Sequence[str],
    embedder: Embedder,
    is_known: Callable[[str], bool],
    progress: OnProgress,
) -> Generator[Outcome, None, None]:
    """One outcome a path, in any order. Close the generator to stop the work.

    A file whose digest `is_known` is not decoded, and the model loads only if some file needs it.
    """
    with closing(_outcomes(paths, embedder, is_known, progress)) as outcomes:
        for done, outcome in enumerate(outcomes, 1):
            yield outcome
            progress(Progress("Reading photos", done, len(paths)))


def _outcomes(
    paths: Sequence[str], embedder: Embedder, is_known: Callable[[str], bool], progress: OnProgress
) -> Generator[Outcome, None, None]:
    reader = _Reader(embedder.info.image_size, is_known)
    decoder = DecoderProcess()
    try:
        for at, path in enumerate(paths):
            outcome = reader.read(path, decoder)
            if isinstance(outcome, Reading) and outcome.decoded:
                tower = embedder.image_tower(progress)
                yield from _Workers(reader, tower, paths[at + 1 :]).run(outcome, decoder)
                return
            yield outcome
    finally:
        decoder.close()


@dataclass(frozen=True)
class _Reader:
    side: int
    is_known: Callable[[str], bool]

    def read(self, path: str, decoder: DecoderProcess) -> Outcome:
        try:
            data, stamp = contents(path)
            digest = hashlib.sha256(data).hexdigest()
            if self.is_known(digest):
                return Reading(path, stamp, digest)
            return Reading(path, stamp, digest, decoder.decode(data, self.side))
        except OSError as error:
            return Skipped.of(path, error)
        except UnreadablePhoto as error:
            return Skipped(Path(path), str(error))


def contents(path: str) -> tuple[bytes, Stamp]:
    """A file's bytes, and the stamp that it had while they were read."""
    with open(path, "rb") as file:
        before = os.fstat(file.fileno())
        check_file_size(before.st_size)
        data = file.read()
        after = os.fstat(file.fileno())
    if len(data) != before.st_size or after.st_mtime_ns != before.st_mtime_ns:
        raise UnreadablePhoto("the file changed while it was being read")
    return data, (before.st_size, before.st_mtime_ns)


class _Workers:
    def __init__(self, reader: _Reader, tower: ImageTower, paths: Sequence[str]) -> None:
        self._reader, self._tower = reader, tower
        self._count = len(paths)
        self._paths = iter(paths)  # taking from a sequence's iterator is atomic
        self._streams = threading.Semaphore(tower.streams)
        self._outcomes: queue.Queue[Outcome | BaseException] = queue.Queue(maxsize=64)
        self._stop = threading.Event()

    def run(self, first: Reading, decoder: DecoderProcess) -> Generator[Outcome, None, None]:
        wanted = max(self._tower.streams, min(os.cpu_count() or 1, MAX_DECODERS))
        decoders = [decoder, *(DecoderProcess() for _ in range(min(wanted, self._count)))]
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
                if len(batch) >= self._tower.batch_size:
                    self._embed(batch)
                    batch = []
                if self._stop.is_set():
                    return
                outcome = self._reader.read(path, decoder)
                if isinstance(outcome, Reading) and outcome.decoded:
                    batch.append(outcome)
                else:
                    self._emit(outcome)
            self._embed(batch)
        except BaseException as error:
            self._emit(error)
        finally:
            decoder.close()

    def _embed(self, batch: list[Reading]) -> None:
        if not batch or self._stop.is_set():
            return
        prepared = [self._tower.prepare(r.decoded.photo.image) for r in batch if r.decoded]
        with self._streams:
            vectors = self._tower.embed(prepared)
        for reading, vector in zip(batch, vectors, strict=True):
            # Qdrant would accept NaN, and rank by it.
            if np.isfinite(vector).all():
                self._emit(replace(reading, vector=vector))
            else:
                self._emit(Skipped(Path(reading.path), "the model gave no usable vector for it"))

    def _emit(self, outcome: Outcome | BaseException) -> None:
        while not self._stop.is_set():
            with suppress(queue.Full):
                self._outcomes.put(outcome, timeout=0.1)
                return
