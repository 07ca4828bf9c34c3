"""What the library needs of Qdrant, embedded or on a server."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from picsift.vectors import Vectors

# A point's named vectors: the image tower's, and what a similarity head makes of that one.
IMAGE, HEAD = "image", "head"
# The payload fields that filters use, with their Qdrant index types.
FIELDS = {
    "folders": "keyword",
    "taken": "integer",
    "labels": "integer",
    "orientation": "keyword",
    "missing": "integer",  # not bool: the embedded engine finds nothing for MatchValue(False)
}


@dataclass(frozen=True)
class Point:
    id: int
    vector: Vectors
    payload: dict[str, object]
    head: Vectors | None = None

    def named(self) -> dict[str, Any]:
        vectors = {IMAGE: self.vector, HEAD: self.head}
        return {name: vector.tolist() for name, vector in vectors.items() if vector is not None}


@dataclass(frozen=True)
class Conditions:
    """All must hold. `one_of` pairs a field with the values that pass; `taken` is [from, to)."""

    one_of: tuple[tuple[str, list[str] | list[int]], ...] = ()
    taken: tuple[int | None, int | None] | None = None
    ids: Sequence[int] | None = None
    hide_missing: bool = False


class VectorIndex(Protocol):
    """The points of one library in one model's space, and in that of at most one head."""

    def exclusive(self) -> AbstractContextManager[object]:
        """Held while replaying, so that an older snapshot is never written over a newer."""

    def cursor(self) -> str | None:
        """What was last passed to `commit`. None if the index is absent or cannot be trusted."""

    def reset(self) -> None:
        """Start again, empty."""

    def write(self, points: Sequence[Point], removed: Sequence[int]) -> None: ...

    def commit(self, cursor: str) -> None: ...

    def query(
        self, vector: Vectors, limit: int, where: Conditions, using: str = IMAGE
    ) -> list[tuple[int, float]]:
        """Ids and dot products, best first. Ties come in any order."""

    def close(self) -> None: ...
