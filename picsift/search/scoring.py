"""The third stage: give each candidate one score, from all the sources together.

The best photos of each source are scored in full, and the last score of each source bounds what any
other photo can reach. That is the threshold algorithm of Fagin, Lotem and Naor (2003).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from picsift.catalogue.filters.selection import Conditions
from picsift.search.query_vector import QueryVector, frame_penalty
from picsift.search.retrieval import NO_CANDIDATES, Candidates, Ids, Scores, VectorSource, union
from picsift.store.search_spaces import SearchSpaces

# How closely the score of two things together follows the lower of theirs. Set with
# benchmarks/matches.py.
_SHARPNESS = 40
# The last bit of a product depends on what else is in its batch, and must not change the order.
_DIGITS = 5


class Scorer(Protocol):
    def best(self, depth: int, where: Conditions) -> Candidates:
        """Return the photos that are among the best `depth` of any source."""

    def scores(self, ids: Ids) -> Scores:
        """Return the scores of `ids`, with minus infinity for photos that are not embedded."""


class VectorScorer:
    """Scores a photo by its whole and its best region, and a video by its best frame."""

    def __init__(self, spaces: SearchSpaces, vector: QueryVector) -> None:
        self._spaces, self._vector = spaces, vector
        self._wholes = VectorSource(spaces.wholes, vector.whole)
        self._flat = VectorSource(spaces.wholes, vector.flat)
        with_regions = spaces.regions if len(vector.regions) else None
        self._regions = with_regions and VectorSource(with_regions, vector.regions)
        self._frames = spaces.moments and VectorSource(spaces.moments, vector.flat)
        self._known = NO_CANDIDATES

    def best(self, depth: int, where: Conditions) -> Candidates:
        sources = [each for each in (self._wholes, self._regions, self._frames) if each]
        found = {source: source.best(depth, where) for source in sources}
        ids = union(found.values())
        wholes, bound = found[self._wholes], -math.inf
        if wholes.bound > -math.inf:
            # The worst candidate stands in for the photos after it that have no regions.
            bound = float(self._flat.scores(wholes.ids[[wholes.scores.argmin()]])[0])
            if self._frames:
                bound = max(bound, found[self._frames].bound)
            bound += self._vector.bonus
            if self._regions:
                bound = max(bound, wholes.bound + found[self._regions].bound)
        return Candidates(ids, self._scores(ids, found), round(bound, _DIGITS))

    def scores(self, ids: Ids) -> Scores:
        return self._scores(ids, {})

    def _scores(self, ids: Ids, found: dict[VectorSource, Candidates]) -> Scores:
        """Score each photo once, although a search asks for the same ones several times."""
        scores = self._known.scores_of(ids)
        if (new := np.isinf(scores)).any():
            scores[new] = self._fetched_scores(ids[new], found)
            self._known = self._known.joined(ids[new], scores[new])
        return scores

    def _fetched_scores(self, ids: Ids, found: dict[VectorSource, Candidates]) -> Scores:
        scores = self._wholes.scores(ids, found.get(self._wholes))
        if self._regions:
            scores += self._regions.scores(ids, found.get(self._regions))
            scores -= np.nan_to_num(self._region_penalties.scores_of(ids), neginf=0)
            lacking = np.isinf(scores)
            scores[lacking] = self._flat.scores(ids[lacking]) + self._vector.bonus
        else:
            scores += self._vector.bonus
        if self._frames:
            frames = self._frames.scores(ids, found.get(self._frames)) + self._vector.bonus
            videos = np.flatnonzero(np.isfinite(frames))
            counts = self._spaces.frame_counts(ids[videos].tolist())
            frames[videos] -= [frame_penalty(counts.get(i, 1)) for i in ids[videos].tolist()]
            scores = np.maximum(scores, frames)
        return scores.round(_DIGITS)

    @cached_property
    def _region_penalties(self) -> Candidates:
        counts = dict(sorted(self._spaces.large_region_counts().items()))
        penalties = [self._vector.region_penalty(count) for count in counts.values()]
        return Candidates(np.array([*counts], np.int64), np.array(penalties, np.float64))


@dataclass(frozen=True)
class CombinedScorer:
    """Scores several things separately, each on its own best region, and combines the scores.

    `combined` gives one score for each column of a table (things, photos). That score must never
    fall when one in the table rises.
    """

    scorers: Sequence[Scorer]
    combined: Callable[[Scores], Scores]

    def best(self, depth: int, where: Conditions) -> Candidates:
        found = [scorer.best(depth, where) for scorer in self.scorers]
        ids = union(found)
        bound = self.combined(np.array([[each.bound] for each in found]))[0]
        return Candidates(ids, self.scores(ids), float(bound))

    def scores(self, ids: Ids) -> Scores:
        return self.combined(np.stack([scorer.scores(ids) for scorer in self.scorers]))


def all_of(weights: Sequence[float], table: Scores) -> Scores:
    """Return the weighted soft minimum of each column of `table` (things, photos)."""
    # With more things it is sharper, so that good scores never make up for a missing thing.
    sharpness = _SHARPNESS * math.log2(len(weights))
    shares = np.log(np.array(weights) / sum(weights))[:, None]
    scores: Scores = -np.logaddexp.reduce(shares - sharpness * table, axis=0) / sharpness
    return scores.round(_DIGITS)


def any_of(thresholds: Scores, table: Scores) -> Scores:
    """Return the maximum of each column of `table`, after levelling `thresholds` (things, 1)."""
    scores: Scores = (table - thresholds).max(axis=0) + thresholds.mean()
    return scores.round(_DIGITS)
