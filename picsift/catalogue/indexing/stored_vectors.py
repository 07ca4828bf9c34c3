"""The stored embeddings. Each belongs to a space, which is the fingerprint of its model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.indexing.packing import packed, unpacked
from picsift.catalogue.media.photos import LEADS
from picsift.findings import Box, Regions, Vector
from picsift.vectors import Vectors

MANY_REGIONS = 40  # only a panorama or a long screenshot, which is read in tiles, has more
_PUT_PARTS = "REPLACE INTO parts VALUES (?, ?, ?, ?, ?, ?)"
_STORED = np.dtype("<f2")
_SECONDS = np.dtype("<f4")
_FRACTION, _WHOLE = np.dtype("<u2"), 65535  # finer than float16, for a line of a long screenshot


@dataclass(frozen=True, eq=False)
class Parts:
    """A photo's regions or a video's frames: (n, width) vectors, with (n, 4) boxes or n times."""

    vectors: Vectors
    boxes: Vectors | None
    moments: Vectors | None

    def box(self, row: int) -> Box | None:
        if self.boxes is None:
            return None
        left, top, right, bottom = (round(edge, 4) for edge in self.boxes[row].tolist())
        return left, top, right, bottom

    def at(self, row: int) -> float | None:
        return None if self.moments is None else round(float(self.moments[row]), 3)


def _floats(blob: bytes, dtype: np.dtype[np.generic] = _STORED) -> Vectors:
    return np.frombuffer(blob, dtype).astype(np.float32)


def put(db: Db, photo_id: int, space: str, vector: Vectors, *, first_look: bool = False) -> None:
    """Store a photo's embedding, unless it has one. Only a provisional first look is replaced."""
    db.execute(
        "INSERT INTO vectors VALUES (?1, ?2, ?3, ?4)"
        " ON CONFLICT DO UPDATE SET vector = ?3, first_look = ?4 WHERE first_look",
        [photo_id, space, vector.astype(_STORED).tobytes(), first_look],
    )


def put_parts(db: Db, photo_id: int, space: str, extractor: str, parts: Sequence[Vector]) -> None:
    vectors = np.array([part.vector for part in parts], _STORED).tobytes()
    boxes = moments = None
    if any(part.box for part in parts):
        boxes = _packed_boxes([part.box or (0, 0, 1, 1) for part in parts])
    if any(part.at is not None for part in parts):
        moments = np.array([part.at or 0 for part in parts], _SECONDS).tobytes()
    db.execute(_PUT_PARTS, [photo_id, space, extractor, vectors, boxes, moments])


def put_regions(db: Db, photo_id: int, extractor: str, regions: Regions) -> None:
    vectors, boxes = packed(regions.vectors), _packed_boxes(regions.boxes)
    db.execute(_PUT_PARTS, [photo_id, regions.space, extractor, vectors, boxes, None])


def _packed_boxes(boxes: ArrayLike) -> bytes:
    fractions: Vectors = np.clip(np.asarray(boxes), 0, 1)
    return np.rint(fractions * _WHOLE).astype(_FRACTION).tobytes()


def of_photo(
    db: Db, photo_id: int | None, space: str, *, first_look: bool = False
) -> Vectors | None:
    """Return a photo's embedding. A provisional one counts only with `first_look`."""
    query = "SELECT vector FROM vectors WHERE photo_id = ? AND space = ? AND first_look <= ?"
    row = db.execute(query, [photo_id, space, first_look]).fetchone()
    return _floats(row[0]) if row else None


def of_photos(db: Db, ids: Sequence[int], space: str, width: int) -> tuple[list[int], Vectors]:
    """Return the `ids` that have an embedding, in the given order, and the (n, width) array."""
    rows = db.execute(
        # CROSS JOIN keeps the list as the outer loop, and so keeps its order.
        "SELECT photo_id, vector FROM json_each(?) CROSS JOIN vectors"
        " ON photo_id = value AND space = ?",
        [as_list(ids), space],
    )
    found: list[int] = []
    vectors = np.empty((len(ids), width), np.float32)
    while block := rows.fetchmany(4096):
        values = np.frombuffer(b"".join(blob for _, blob in block), _STORED)
        vectors[len(found) : len(found) + len(block)] = values.reshape(-1, width)
        found += [photo_id for photo_id, _ in block]
    return found, vectors[: len(found)]


def by_photo(db: Db, ids: Sequence[int], space: str) -> dict[int, Vectors]:
    """Return embeddings by photo id. Unlike `of_photos`, this needs no model to give the width."""
    query = f"SELECT photo_id, vector FROM vectors WHERE photo_id {IN_LIST} AND space = ?"
    return {photo_id: _floats(blob) for photo_id, blob in db.execute(query, [as_list(ids), space])}


def any_first_look(db: Db, ids: Sequence[int], space: str) -> bool:
    query = f"SELECT 1 FROM vectors WHERE photo_id {IN_LIST} AND space = ? AND first_look"
    return db.exists(query, [as_list(ids), space])


def parts_of(
    db: Db, ids: Sequence[int], space: str, width: int, *, coarse: bool = False
) -> dict[int, Parts]:
    """Return each photo's regions or frames. `coarse` says that they are stored at four bits."""
    query = f"SELECT photo_id, vectors, boxes, moments FROM parts WHERE photo_id {IN_LIST}"
    return {
        photo_id: Parts(
            unpacked(vectors, width) if coarse else _floats(vectors).reshape(-1, width),
            boxes and _floats(boxes, _FRACTION).reshape(-1, 4) / np.float32(_WHOLE),
            moments and _floats(moments, _SECONDS),
        )
        for photo_id, vectors, boxes, moments in db.execute(
            f"{query} AND space = ?", [as_list(ids), space]
        )
    }


def large_region_counts(db: Db, space: str) -> dict[int, int]:
    """Return the number of regions of each photo that has more than `MANY_REGIONS`."""
    # The condition is that of the index parts_of_many_regions, and must stay so to use it.
    query = "SELECT photo_id, length(boxes) / 8 FROM parts WHERE space = ? AND length(boxes) > "
    return dict(db.execute(f"{query}{8 * MANY_REGIONS}", [space]))


def moment_counts(db: Db, ids: Sequence[int], space: str) -> dict[int, int]:
    query = f"SELECT photo_id, length(moments) / 4 FROM parts WHERE photo_id {IN_LIST}"
    return dict(db.execute(f"{query} AND space = ?", [as_list(ids), space]))


def any_video_has_parts(db: Db, space: str) -> bool:
    query = "SELECT 1 FROM photos CROSS JOIN parts ON photo_id = id AND space = ?"
    return db.exists(f"{query} WHERE kind = 'video'", [space])


def codec(db: Db, space: str) -> bytes | None:
    """Return the stored `RegionCodec`, which compresses the embeddings of regions."""
    return db.value("SELECT weights FROM codecs WHERE space = ?", [space])


def put_codec(db: Db, space: str, weights: bytes) -> None:
    db.execute("INSERT OR IGNORE INTO codecs VALUES (?, ?)", [space, weights])


def present_ids(db: Db, space: str, limit: int = -1, *, parts: bool = False) -> list[int]:
    """Return the embedded photos whose files are present, sorted by content digest.

    So results do not depend on the order of indexing, and the first `limit` are a fair sample.
    """
    return db.column(
        f"SELECT id FROM photos CROSS JOIN {'parts' if parts else 'vectors'} AS found"
        " ON found.photo_id = id AND space = ?"
        " WHERE EXISTS (SELECT 1 FROM files WHERE files.photo_id = id AND NOT missing)"
        " ORDER BY digest LIMIT ?",
        [space, limit],
    )


def count(db: Db, space: str) -> int:
    """Count the embedded photos whose files are present."""
    query = "SELECT count(*) FROM vectors JOIN photos ON id = photo_id WHERE space = ? AND present"
    return db.number(f"{query} AND {LEADS}", [space])
