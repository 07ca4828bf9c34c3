"""Run Qdrant's own engine inside this process."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np
import qdrant_edge as edge

from picsift.catalogue.filters.selection import Conditions
from picsift.errors import LibraryError
from picsift.indexer.qdrant.free_space import zero_free_space
from picsift.indexer.qdrant.protocol import FIELDS, VECTOR, Point
from picsift.indexer.qdrant.slots import Slot
from picsift.vectors import Vectors

# From this many photos on, a search reads 2-bit quantized vectors, and rescores the best.
# benchmarks/scale.py measures the recall of that.
QUANTISED_FROM = 150_000
_EXTRA_RESCORED = 1000  # candidates, on top of twice the limit
# If a larger share of the photos is asked for, an exact scan is quicker than rescoring so many.
_MOST_QUANTISED_SHARE = 0.05
# The engine writes through memory maps, where a full disk is a crash and not an error.
_SPARE_BYTES = 16 << 20
# A file of vectors has 32 MB even when it is empty, so reading it ahead does not pay for fewer.
_READ_AHEAD_FROM = 4000
# Opening a shard builds its payload indexes in memory, so there is none that no filter uses.
_SCHEMAS: dict[str, Any] = {
    "keyword": edge.KeywordIndexParams(),
    "integer": edge.IntegerIndexParams(lookup=False, range=True),
}


class EmbeddedIndex:
    """A `VectorIndex` in a locked folder, its slot. Opening one in use raises `SlotInUse`.

    With `parts`, a point has several vectors. With `coarse`, they are stored at four bits. A saved
    shard is *sealed*: a file beside it records the cursor and each file's size and time.
    """

    def __init__(
        self, slot: Slot, width: int, *, parts: bool = False, coarse: bool = False
    ) -> None:
        kinds = edge.VectorStorageDatatype
        self._datatype = kinds.Turbo4 if coarse else kinds.Float16  # type: ignore[attr-defined]
        self._width, self._parts = width, parts
        self._erased = 0  # points deleted up to this catalogue version are erased from disk
        self._lock, self._folder, self._seal_file = slot.claim(), slot.shard, slot.seal_file
        self._shard: edge.EdgeShard | None = None
        self._cursor: str | None = None
        self._unsaved = False
        self._has_read_ahead: set[bool] = set()
        # The engine maps its files and trusts them, so one that was touched is not given to it.
        # Whatever goes wrong here, the answer is a rebuild; the engine raises plain Exception.
        with suppress(Exception):
            seal = json.loads(self._seal_file.read_bytes())
            if seal["files"] == self._listing():
                self._erased = seal["erased"]
                self._shard = edge.EdgeShard.load(str(self._folder))
                self.commit(seal["cursor"])
                self.save()  # opening has touched the files

    def exclusive(self) -> AbstractContextManager[object]:
        return nullcontext()  # the slot is this process's alone

    def cursor(self) -> str | None:
        return self._cursor if self._folder.is_dir() else None

    def reset(self, version: int) -> None:
        self._cursor, self._erased = None, version
        self._seal_file.unlink(missing_ok=True)
        self._close_shard()
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True)
        best_part = edge.MultiVectorConfig(edge.MultiVectorComparator.MaxSim)
        memory = edge.Memory.Cold  # only the vectors that a search reads are mapped into memory
        quantisation = edge.TurboQuantQuantizationConfig(
            bits=edge.TurboQuantBitSize.Bits2, memory=memory
        )
        params = edge.EdgeVectorParams(
            self._width,
            edge.Distance.Dot,
            datatype=self._datatype,
            multivector_config=best_part if self._parts else None,
            quantization_config=None if self._parts else quantisation,
            memory=memory,
        )
        with self._failures():
            self._check_disk_space()
            # No write-ahead log is needed: an unsealed shard is rebuilt from the catalogue.
            config = edge.EdgeConfig(vectors={VECTOR: params}, wal_enabled=False)
            self._shard = edge.EdgeShard.create(str(self._folder), config)
            for field, kind in FIELDS.items():
                self._shard.update(edge.UpdateOperation.create_field_index(field, _SCHEMAS[kind]))

    def write(self, points: Sequence[Point], removed: Sequence[int]) -> None:
        assert self._shard
        batch = [edge.Point(p.id, {VECTOR: p.vector.tolist()}, p.payload) for p in points]
        with self._failures():
            self._check_disk_space(sum(point.vector.nbytes for point in points))
            self._seal_file.unlink(missing_ok=True)
            # A whole photo's new vector takes the place of its old one, but its parts may not.
            replaced = [point.id for point in points] if self._parts and self._cursor else []
            self._zero_vectors([*removed, *replaced])
            if batch:
                self._shard.update(edge.UpdateOperation.upsert_points(batch))
            if removed:
                self._shard.update(edge.UpdateOperation.delete_points(list(removed)))

    def commit(self, cursor: str) -> None:
        self._cursor, self._unsaved = cursor, True

    def save(self) -> None:
        if self._shard and self._cursor and self._unsaved:
            with self._failures():
                self._shard.flush()
                self._seal()
            self._unsaved = False

    def erase_traces(self, version: int) -> None:
        if self._cursor and self._erased < version:
            self.save()
            with self._failures():
                self._seal_file.unlink(missing_ok=True)
                zero_free_space(self._folder)
            self._erased = version
            self._seal()

    def query(self, vector: Vectors, limit: int, where: Conditions) -> list[tuple[int, float]]:
        assert self._shard
        nearest = edge.Query.Nearest(
            (np.atleast_2d(vector) if self._parts else vector).tolist(), VECTOR
        )
        with self._failures():
            count = self._shard.info().points_count
            exact = self._parts or count < QUANTISED_FROM or limit > _MOST_QUANTISED_SHARE * count
            if count >= _READ_AHEAD_FROM:
                self._read_ahead(quantised=not exact)
            quantisation = edge.QuantizationSearchParams(
                ignore=exact, rescore=True, oversampling=2 + _EXTRA_RESCORED / limit
            )
            params = edge.SearchParams(quantization=quantisation)
            request = edge.QueryRequest(limit, query=nearest, filter=_filter(where), params=params)
            return [(int(point.id), point.score) for point in self._shard.query(request)]

    def close(self) -> None:
        with suppress(LibraryError):
            self.save()
        self._close_shard()
        if self._cursor:
            with suppress(OSError):  # an unsealed shard is only rebuilt
                self._seal()
        self._lock.release()

    def _read_ahead(self, *, quantised: bool) -> None:
        """Read the quantised vectors, or else the full ones, into the system's cache once.

        The engine drops its files from that cache when it closes, and a scan would fetch them ten
        times more slowly.
        """
        if quantised in self._has_read_ahead:
            return
        self._has_read_ahead.add(quantised)
        buffer = bytearray(1 << 20)
        for path in self._folder.rglob("chunk_*"):
            if (path.parent.name == "quantized_data") == quantised:
                with suppress(OSError), path.open("rb", buffering=0) as file:
                    while file.readinto(buffer):
                        pass

    def _zero_vectors(self, ids: Sequence[int]) -> None:
        """Overwrite vectors with zeros in place, since deleting a point only marks it."""
        assert self._shard
        stored: list[Any] = self._shard.retrieve(list(ids), False, True) if ids else []
        if zeros := [
            edge.PointVectors(each.id, {VECTOR: np.zeros_like(each.vector[VECTOR]).tolist()})
            for each in stored
        ]:
            self._shard.update(edge.UpdateOperation.update_vectors(zeros))

    def _check_disk_space(self, needed: int = 0) -> None:
        if shutil.disk_usage(self._folder).free < needed + _SPARE_BYTES:
            raise OSError("the disk is full")

    def _close_shard(self) -> None:
        shard, self._shard = self._shard, None
        if shard:
            with suppress(Exception):
                shard.close()

    def _seal(self) -> None:
        seal = {"cursor": self._cursor, "erased": self._erased, "files": self._listing()}
        self._seal_file.write_text(json.dumps(seal))

    def _listing(self) -> dict[str, str]:
        listing = {}
        for folder, _, names in os.walk(self._folder):
            for path in (Path(folder, name) for name in names):
                status = path.stat()
                stamp = f"{status.st_size} {status.st_mtime_ns}"
                listing[path.relative_to(self._folder).as_posix()] = stamp
        return listing

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._cursor = None
            raise LibraryError(f"The search index in {self._folder} failed: {error}") from error


def _filter(where: Conditions) -> edge.Filter | None:
    must: list[edge.ConditionType] = [
        edge.FieldCondition("keys", match=edge.MatchAny(keys)) for keys in where.any_of
    ]
    if where.taken:
        start, end = where.taken
        must.append(edge.FieldCondition("taken", range=edge.RangeFloat(gte=start, lt=end)))
    if where.ids is not None:
        must.append(edge.HasIdCondition(set(where.ids)))
    must_not: list[edge.ConditionType] = [
        edge.FieldCondition("keys", match=edge.MatchValue(key)) for key in where.none_of
    ]
    return edge.Filter(must=must or None, must_not=must_not or None) if must or must_not else None
