"""Keep a Qdrant index equal to the catalogue by replaying its numbered changes, and query it."""

import threading
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from picsift.indexer.catalogue import Catalogue, Db
from picsift.indexer.qdrant import payload
from picsift.indexer.qdrant.protocol import IMAGE, Conditions, Point, VectorIndex
from picsift.progress import OnProgress, Progress, silent
from picsift.vectors import Vectors

# The embedded engine holds the GIL for a whole call.
BATCH = 500


class Replica:
    """`head` makes each point's second vector from its first. The catalogue never holds those."""

    def __init__(
        self,
        catalogue: Catalogue,
        index: VectorIndex,
        space: str,
        head: Callable[[Vectors], Vectors] | None = None,
    ) -> None:
        self._catalogue, self._index, self._space, self._head = catalogue, index, space, head
        self._lock = threading.Lock()

    def catch_up(self, progress: OnProgress = silent) -> None:
        with self._lock, self._index.exclusive(), self._catalogue.reading() as db:
            since = _version_of(db, self._index.cursor())
            rows = db.execute("SELECT photo_id FROM changes WHERE version > ?", [since or 0])
            changed = [photo_id for (photo_id,) in rows]
            if since is None:
                self._index.reset()
            elif not changed:
                return
            for start in range(0, len(changed), BATCH):
                ids = changed[start : start + BATCH]
                points = self._with_head(payload.points(db, ids, self._space))
                self._index.write(points, sorted({*ids} - {point.id for point in points}))
                if len(changed) > BATCH:
                    progress(Progress("Updating the search index", start + len(ids), len(changed)))
            version, token = db.execute("SELECT * FROM history ORDER BY version DESC").fetchone()
            self._index.commit(f"{version}:{token}")

    def nearest(
        self, vector: Vectors, limit: int, where: Conditions, using: str = IMAGE
    ) -> list[tuple[int, float]]:
        """The best `limit` ids and cosines. Ties go by id, so that pages have no gaps."""
        asked = limit + 1
        while True:
            with self._lock:
                found = self._index.query(vector, asked, where, using)
            if len(found) < asked or found[-1][1] < found[limit - 1][1]:
                return sorted(found, key=lambda hit: (-hit[1], hit[0]))[:limit]
            asked *= 2

    def close(self) -> None:
        with self._lock:
            self._index.close()

    def _with_head(self, points: list[Point]) -> list[Point]:
        if not (self._head and points):
            return points
        derived = self._head(np.stack([point.vector for point in points]))
        return [replace(point, head=vector) for point, vector in zip(points, derived, strict=True)]


def _version_of(db: Db, cursor: str | None) -> int | None:
    """None unless `cursor` is a point in this catalogue's history."""
    version, _, token = (cursor or "").partition(":")
    query = "SELECT version FROM history WHERE version = ? AND token = ?"
    row = db.execute(query, [version, token]).fetchone()
    return int(row[0]) if row else None
