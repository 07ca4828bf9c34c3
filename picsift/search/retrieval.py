"""The second stage: fetch candidates from the vector indexes of photos, regions and frames."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picsift.catalogue.filters.selection import Conditions
from picsift.indexer.space import Space
from picsift.vectors import Vectors

Ids = NDArray[np.int64]
Scores = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Candidates:
    """`ids` in rising order, with their `scores`. No photo that is left out scores above `bound`.

    The bound is minus infinity if none is left out.
    """

    ids: Ids
    scores: Scores
    bound: float = -math.inf

    def scores_of(self, ids: Ids) -> Scores:
        """Return the scores of `ids`, with minus infinity for those that are not candidates."""
        scores, known = np.full(len(ids), -math.inf), np.isin(ids, self.ids)
        scores[known] = self.scores[np.searchsorted(self.ids, ids[known])]
        return scores

    def joined(self, ids: Ids, scores: Scores) -> "Candidates":
        """Return these candidates and some more, which may come in any order."""
        both = np.concatenate([self.ids, ids])
        order = np.argsort(both, kind="stable")
        return Candidates(both[order], np.concatenate([self.scores, scores])[order], self.bound)


def union(found: Iterable[Candidates]) -> Ids:
    """Return the distinct ids in rising order. This is several times quicker than `np.unique`."""
    ids = np.sort(np.concatenate([each.ids for each in found]))
    return ids[np.diff(ids, prepend=-1) > 0]


NO_CANDIDATES = Candidates(np.empty(0, np.int64), np.empty(0))


@dataclass(frozen=True, eq=False)
class VectorSource:
    """One index and the vector to query it with. A photo with several parts gets its best score."""

    space: Space
    vector: Vectors

    def best(self, depth: int, where: Conditions) -> Candidates:
        """Return the best `depth` photos that pass the filter."""
        found = self.space.nearest(self.vector, depth, where)
        table = np.array(found, [("id", np.int64), ("score", np.float64)])
        ids, scores = table["id"], table["score"]
        order = np.argsort(ids)
        bound = float(scores.min()) if len(found) == depth else -math.inf
        return Candidates(ids[order], scores[order], bound)

    def scores(self, ids: Ids, known: Candidates | None = None) -> Scores:
        """Return the scores of `ids`, with minus infinity for photos that are not in this index.

        Scores that are in `known` are not fetched again.
        """
        scores = (known or NO_CANDIDATES).scores_of(ids)
        wanted = np.isinf(scores)
        if wanted.any() and (known is None or known.bound > -math.inf):
            asked = ids[wanted]
            found = self.best(len(asked) + 1, Conditions(ids=asked.tolist()))
            scores[wanted] = found.scores_of(asked)
        return scores
