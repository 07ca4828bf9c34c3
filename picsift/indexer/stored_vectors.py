"""The catalogue's vectors. Each belongs to a space: the fingerprint of the tower that made it."""

import json
from collections.abc import Sequence

import numpy as np

from picsift.indexer.catalogue import Db
from picsift.vectors import Vectors

_STORED = np.dtype("<f2")
_PRESENT = "EXISTS (SELECT 1 FROM files WHERE files.photo_id = vectors.photo_id AND NOT missing)"


def unpack(blob: bytes) -> Vectors:
    return np.frombuffer(blob, _STORED).astype(np.float32)


def put(db: Db, photo_id: int, space: str, vector: Vectors) -> None:
    blob = vector.astype(_STORED).tobytes()
    db.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", [photo_id, space, blob])


def of_digest(db: Db, digest: str, space: str) -> Vectors | None:
    row = db.execute(
        "SELECT vector FROM photos JOIN vectors ON photo_id = id WHERE digest = ? AND space = ?",
        [digest, space],
    ).fetchone()
    return unpack(row[0]) if row else None


def of_photos(db: Db, ids: Sequence[int], space: str, dim: int) -> tuple[list[int], Vectors]:
    """Those of `ids` that have a vector, in the order given, and their (n, dim) vectors."""
    rows = db.execute(
        # CROSS JOIN keeps the list as the outer loop, and so keeps its order.
        "SELECT photo_id, vector FROM json_each(?) CROSS JOIN vectors"
        " ON photo_id = value AND space = ?",
        [json.dumps(list(ids)), space],
    )
    found: list[int] = []
    vectors = np.empty((len(ids), dim), np.float32)
    while block := rows.fetchmany(4096):
        values = np.frombuffer(b"".join(blob for _, blob in block), _STORED)
        vectors[len(found) : len(found) + len(block)] = values.reshape(-1, dim)
        found += [photo_id for photo_id, _ in block]
    return found, vectors[: len(found)]


def present_ids(db: Db, space: str, limit: int = -1) -> list[int]:
    """The embedded photos whose files are there, in an order that depends on their content alone.

    So results do not depend on the order of indexing, and the first `limit` are a fair sample.
    """
    rows = db.execute(
        "SELECT id FROM photos CROSS JOIN vectors ON photo_id = id AND space = ?"
        f" WHERE {_PRESENT} ORDER BY digest LIMIT ?",
        [space, limit],
    )
    return [photo_id for (photo_id,) in rows]


def count(db: Db, space: str) -> int:
    """How many photos whose files are there have a vector."""
    query = f"SELECT count(*) FROM vectors WHERE space = ? AND {_PRESENT}"
    return int(db.execute(query, [space]).fetchone()[0])


def lacking(db: Db, space: str) -> set[int]:
    rows = db.execute(
        "SELECT id FROM photos WHERE NOT EXISTS"
        " (SELECT 1 FROM vectors WHERE photo_id = id AND space = ?)",
        [space],
    )
    return {photo_id for (photo_id,) in rows}
