"""The interface that the library needs of Qdrant, embedded or on a server."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from picsift.catalogue.filters.selection import Conditions
from picsift.vectors import Vectors

VECTOR = "vector"  # the name that points keep theirs under
# The payload fields that filters use, with their Qdrant index types.
FIELDS = {"keys": "keyword", "taken": "integer"}


@dataclass(frozen=True)
class Point:
    """A photo. `vector` is (width,), or (n, width) in an index of parts."""

    id: int
    vector: Vectors
    payload: dict[str, object]


class VectorIndex(Protocol):
    """The Qdrant points of one library in one space.

    An index of *parts* has several vectors a point, such as regions, and scores by the best one.
    The *cursor* is a text that says which version of the catalogue the index holds.
    """

    def exclusive(self) -> AbstractContextManager[object]:
        """Return the lock to hold during replay, so an old snapshot never overwrites a newer."""

    def cursor(self) -> str | None:
        """Return the last committed cursor, or None if the index is absent or cannot be trusted."""

    def reset(self, version: int) -> None:
        """Empty the index, to be refilled from that `version`."""

    def write(self, points: Sequence[Point], removed: Sequence[int]) -> None: ...

    def commit(self, cursor: str) -> None: ...

    def save(self) -> None:
        """Make the last commit outlast a kill. This is slow, and `close` does it too."""

    def erase_traces(self, version: int) -> None:
        """Once that `version` is committed, leave nothing on disk of the points removed so far."""

    def query(self, vector: Vectors, limit: int, where: Conditions) -> list[tuple[int, float]]:
        """Return (id, dot product) pairs, best first. Ties come in any order."""

    def close(self) -> None: ...
