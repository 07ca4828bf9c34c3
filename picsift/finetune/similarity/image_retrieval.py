"""Measure how well held-out photos find the others of their group."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsift.embedder.calibration import Calibration
from picsift.finetune.data.pairs import Indices
from picsift.finetune.retrieval import average_precision, true_ranks
from picsift.vectors import Vectors

NEAREST = 5
_SAME_COSINE = 0.99  # a cosine at which two photos can no longer be told apart
_COLLAPSED = 0.25  # of different pairs; a space squeezed onto one line has half of them alike


@dataclass(frozen=True, kw_only=True)
class SimilarityScores:
    """How well photos find the others of their group.

    `first` is how often the nearest photo is a right one, `nearest5` the share of the 5 nearest
    that are right, and `precision` the mean average precision.
    """

    first: float
    nearest5: float | None
    precision: float


@dataclass(frozen=True, eq=False)
class ImageRetrieval:
    """A retrieval test on `photos` (n, d) with their `groups` (n,).

    Each photo searches for the others of its group. Given `views` (n, d), each view searches for
    its photo instead.
    """

    photos: Vectors
    groups: Indices
    views: Vectors | None = None

    def projected(self, project: Callable[[Vectors], Vectors]) -> "ImageRetrieval":
        views = None if self.views is None else project(self.views)
        return replace(self, photos=project(self.photos), views=views)

    def ranks(self) -> list[Indices]:
        """For each query, the ranks of its right answers. A photo alone in its group has none."""
        count = len(self.groups)
        members = csr_array((np.ones(count, bool), (np.arange(count), self.groups)))
        truth = (members @ members.T).tocsr()
        if self.views is not None:
            return list(true_ranks(self.views, self.photos, truth))
        # The first that a photo finds is itself.
        return [ranks[1:] - 1 for ranks in true_ranks(self.photos, self.photos, truth)]

    def precisions(self) -> NDArray[np.float64]:
        """The average precision of each query that has a right answer."""
        return np.array([average_precision(ranks) for ranks in self.ranks() if len(ranks)])

    def scores(self) -> SimilarityScores:
        ranks, nearest = self.ranks(), min(NEAREST, len(self.groups) - 1)
        share = float(np.mean([np.sum(each <= nearest) / nearest for each in ranks]))
        return SimilarityScores(
            first=float(np.mean([1 in each for each in ranks])),
            nearest5=share if self.views is None else None,
            precision=float(self.precisions().mean()),
        )

    def calibration(self) -> Calibration:
        if self.views is None:
            return Calibration.of_pairs(self.photos, self.groups)
        return Calibration.of_pairs(np.vstack([self.photos, self.views]), np.tile(self.groups, 2))

    def collapsed(self) -> bool:
        """Whether many photos of different things have nearly the same vector."""
        return bool(np.mean(~(self.calibration().different < _SAME_COSINE)) > _COLLAPSED)
