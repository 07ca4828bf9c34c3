"""Keep a Qdrant index equal to the catalogue by replaying its numbered changes, and query it."""

import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from picsift.catalogue import Catalogue, Db, history
from picsift.catalogue.filters import selection
from picsift.catalogue.filters.facets import FACETS
from picsift.catalogue.filters.selection import Conditions
from picsift.errors import LibraryError
from picsift.indexer.priority import FOREGROUND
from picsift.indexer.qdrant.protocol import Point, VectorIndex
from picsift.progress import OnProgress, Progress, silent
from picsift.vectors import Vectors

# The embedded engine holds the GIL for a whole call.
BATCH = 500
# Saving takes longer than a search, so it follows a change by this long, and waits for searches.
SAVE_SECONDS = 2.0
_MOST_ERASED = 10_000  # points, beyond which deleting an index is far quicker
_UPDATING = "Updating the search index"
# Part of each cursor, so that an index which holds other facets is filled anew.
LAYOUT = "+".join(name for name, facet in FACETS.items() if facet.indexed)


class Replica:
    """A Qdrant index that follows the catalogue. `vectors` reads the vectors to put in it."""

    def __init__(
        self,
        catalogue: Catalogue,
        index: VectorIndex,
        vectors: Callable[[Db, Sequence[int]], Mapping[int, Vectors]],
    ) -> None:
        self._catalogue, self._index, self._vectors = catalogue, index, vectors
        # Reentrant, since the garbage collector can close a library in a thread that holds it.
        self._lock, self._closed = threading.RLock(), False
        self._saving: threading.Timer | None = None
        self.replaying: Progress | None = None  # how far a long replay has come

    def catch_up(self, progress: OnProgress = silent) -> None:
        with self._locked(), self._index.exclusive(), self._catalogue.reading() as db:
            since, (version, token) = _version_of(db, self._index.cursor()), history.latest(db)
            changed = history.changed_since(db, since or 0)
            if since is None:
                self._index.reset(version)
            elif not changed:
                return
            for start in range(0, len(changed), BATCH):
                ids = changed[start : start + BATCH]
                vectors = self._vectors(db, ids)
                payloads = selection.payloads(db, list(vectors))
                points = [Point(i, vectors[i], payload) for i, payload in payloads.items()]
                self._index.write(points, [] if since is None else sorted({*ids} - payloads.keys()))
                if len(changed) > BATCH:
                    self.replaying = Progress(_UPDATING, start + len(ids), len(changed))
                    progress(self.replaying)
            self._index.commit(f"{version}:{token}:{LAYOUT}")
            if since is None:
                self._index.save()
            elif not self._saving:
                self._saving = threading.Timer(SAVE_SECONDS, self._save)
                self._saving.daemon = True
                self._saving.start()

    def erase_traces(self, version: int) -> None:
        """Erase from disk whatever the catalogue deleted up to that `version`."""
        with self._locked(), self._catalogue.reading() as db:
            since = _version_of(db, self._index.cursor())
            if since is None:  # the next search would fill it anew in any case
                self._index.reset(version)
                return
        self.catch_up()
        with self._locked():
            self._index.erase_traces(version)

    def nearest(
        self, vector: Vectors, limit: int, where: Conditions, progress: OnProgress = silent
    ) -> list[tuple[int, float]]:
        """Return the top `limit` (id, dot product) pairs. The lowest ids win a tie for last."""
        self.catch_up(progress)
        asked = limit + 1
        while limit > 0 and where.ids != []:
            with self._locked():
                found = self._index.query(vector, asked, where)
            if len(found) < asked or found[-1][1] < found[limit - 1][1]:
                return _cut(found, limit)
            asked *= 2
        return []

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._saving:
                self._saving.cancel()
            self._index.close()

    def _save(self) -> None:
        FOREGROUND.give_way()
        with suppress(LibraryError), self._locked():  # an index that is not saved is rebuilt
            self._saving = None
            self._index.save()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._lock:
            if self._closed:  # the index's files may be another process's by now
                raise LibraryError("This library has been closed.")
            try:
                yield
            finally:
                self.replaying = None


def _cut(found: list[tuple[int, float]], limit: int) -> list[tuple[int, float]]:
    """Cut hits that are sorted by score. A tie at the cut goes by id, so pages have no gaps."""
    if len(found) <= limit:
        return found
    tied = bisect_left(found, -found[limit][1], key=lambda hit: -hit[1])
    return found[:tied] + sorted(found[tied:], key=lambda hit: (-hit[1], hit[0]))[: limit - tied]


def erase_unopened(catalogue: Catalogue, index: VectorIndex, version: int) -> bool:
    """Erase as `Replica.erase_traces` does. Return False if deleting the index is better.

    All points that have changed are removed. The cursor stays, so a replay adds the right ones.
    """
    cursor = index.cursor()
    with catalogue.reading() as db:
        since = _version_of(db, cursor)
        changed = [] if since is None else history.changed_since(db, since)
    if cursor is None or since is None or len(changed) > _MOST_ERASED:
        return False
    for start in range(0, len(changed), BATCH):
        index.write([], changed[start : start + BATCH])
    index.commit(cursor)
    index.erase_traces(version)
    return True


def _version_of(db: Db, cursor: str | None) -> int | None:
    """Return the cursor's version, or None if it is not from this catalogue's history."""
    version, token, layout, *_ = f"{cursor or ''}::".split(":")
    return int(version) if layout == LAYOUT and history.holds(db, version, token) else None
