"""Which enrolled group a photo is, by its nearest neighbours, or none of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picsift.embedder.calibration import Calibration, Scores
from picsift.vectors import Vectors

# A group's score is the mean cosine of this many of its photos. On the validation split of
# benchmarks/similarity.py, three named the right group more often than one.
NEIGHBOURS = 3
_MAX_REHEARSED = 5000
_BLOCK_SCORES = 4_000_000

Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Gallery:
    """Enrolled `vectors` (m, d) and their `groups` (m,). A photo may stand in several groups."""

    vectors: Vectors
    groups: Rows
    photos: Rows  # (m,), equal where rows are one photo

    def nearest(self, queries: Vectors) -> tuple[Rows, Scores]:
        """The best group for each of `queries` (n, d), and its score."""
        best = [(s.argmax(axis=1), s.max(axis=1)) for s in map(self._scores, self._blocks(queries))]
        groups, scores = map(np.concatenate, zip(*best, strict=True))
        return groups, scores

    def calibration(self) -> Calibration:
        """Each enrolled photo plays a stranger, as if its own group had not been enrolled.

        A stranger gets one try at every group, so a threshold for single pairs would be too lax.
        """
        rehearsed = np.random.default_rng(0).permutation(len(self.groups))[:_MAX_REHEARSED]
        same, different = [], []
        for rows in self._blocks(rehearsed):
            itself = self.photos[rows, None] == self.photos
            scores = self._scores(self.vectors[rows], hidden=itself)
            same.append(scores[np.arange(len(rows)), self.groups[rows]])
            query, member = np.nonzero(itself)
            scores[query, self.groups[member]] = -np.inf
            different.append(scores.max(axis=1))
        return Calibration(*(s[np.isfinite(s)] for s in map(np.concatenate, (same, different))))

    def _blocks(self, items: NDArray[Any]) -> list[NDArray[Any]]:
        return np.array_split(items, 1 + len(items) * len(self.groups) // _BLOCK_SCORES)

    def _scores(self, queries: Vectors, hidden: NDArray[np.bool_] | None = None) -> Scores:
        """(n, groups), with -inf for a group that has no photo to compare with."""
        cosines = queries @ self.vectors.T
        if hidden is not None:
            cosines[hidden] = -np.inf
        scores = np.full((len(queries), self.groups.max() + 1), -np.inf, np.float32)
        for group in np.unique(self.groups):
            top = np.sort(cosines[:, self.groups == group], axis=1)[:, -NEIGHBOURS:]
            seen = np.isfinite(top)
            total, count = top.sum(axis=1, where=seen), seen.sum(axis=1)
            np.divide(total, count, out=scores[:, group], where=count > 0)
        return scores
