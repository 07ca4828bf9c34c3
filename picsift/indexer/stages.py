"""What is done to each file: identified by its hash, decoded, embedded."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from picsift.embedder import ImageTower
from picsift.errors import UnreadablePhoto
from picsift.indexer.decoder_process import Decoded, DecoderProcess
from picsift.indexer.scan import Skipped, Stamp
from picsift.photos import check_file_size
from picsift.vectors import Vectors


@dataclass(frozen=True)
class Reading:
    """A file's identity and, unless its content was known already, what was made of it."""

    path: str
    stamp: Stamp
    digest: str
    decoded: Decoded | None = None
    vector: Vectors | None = None


@dataclass(frozen=True)
class Unseen:
    """A file whose content is new."""

    reading: Reading
    data: bytes


Outcome = Reading | Skipped


def contents(path: str) -> tuple[bytes, Stamp]:
    """A file's bytes, and the stamp that it had while they were read."""
    try:
        with open(path, "rb") as file:
            before = os.fstat(file.fileno())
            check_file_size(before.st_size)
            data = file.read(before.st_size + 1)
            after = os.fstat(file.fileno())
    except OSError as error:
        raise UnreadablePhoto(error.strerror or str(error)) from error
    if len(data) != before.st_size or after.st_mtime_ns != before.st_mtime_ns:
        raise UnreadablePhoto("the file changed while it was being read")
    return data, (before.st_size, before.st_mtime_ns)


def identified(path: str, is_known: Callable[[str], bool]) -> Outcome | Unseen:
    try:
        data, stamp = contents(path)
    except UnreadablePhoto as error:
        return Skipped(Path(path), str(error))
    reading = Reading(path, stamp, hashlib.sha256(data).hexdigest())
    return reading if is_known(reading.digest) else Unseen(reading, data)


def decoded(file: Unseen, decoder: DecoderProcess, side: int) -> Outcome:
    try:
        return replace(file.reading, decoded=decoder.decode(file.data, side))
    except UnreadablePhoto as error:
        return Skipped(Path(file.reading.path), str(error))


def embedded(batch: Sequence[Reading], tower: ImageTower) -> list[Outcome]:
    prepared = [tower.prepare(each.decoded.photo.image) for each in batch if each.decoded]
    return [
        replace(reading, vector=vector)
        if np.isfinite(vector).all()  # Qdrant would accept NaN, and rank by it
        else Skipped(Path(reading.path), "the model gave no usable vector for it")
        for reading, vector in zip(batch, tower.embed(prepared) if batch else (), strict=True)
    ]
