"""How well a space keeps held-out photos of one thing together."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsift.embedder.calibration import Calibration
from picsift.finetune.data.pairs import Indices
from picsift.finetune.retrieval import true_places
from picsift.vectors import Vectors

NEAREST = 5
_ALIKE = 0.99  # a cosine at which two photos can no longer be told apart
_COLLAPSED = 0.25  # of different pairs; a space squeezed onto one line has half of them alike


@dataclass(frozen=True, kw_only=True)
class Closeness:
    """`first`: how often the nearest photo is a right one. `nearest5`: the share of the 5 nearest
    that are right. `precision`: mean average precision."""

    first: float
    nearest5: float | None
    precision: float


@dataclass(frozen=True, eq=False)
class HeadTrial:
    """`photos` (n, d) with their `groups` (n,).

    Each photo looks for the others of its group; or, given `views` (n, d), each view for its photo.
    """

    photos: Vectors
    groups: Indices
    views: Vectors | None = None

    def through(self, project: Callable[[Vectors], Vectors]) -> "HeadTrial":
        views = None if self.views is None else project(self.views)
        return replace(self, photos=project(self.photos), views=views)

    def places(self) -> list[Indices]:
        """For each query, the places of its right answers. A photo alone in its group has none."""
        count = len(self.groups)
        members = csr_array((np.ones(count, bool), (np.arange(count), self.groups)))
        truth = (members @ members.T).tocsr()
        if self.views is not None:
            return list(true_places(self.views, self.photos, truth))
        # The first that a photo finds is itself.
        return [places[1:] - 1 for places in true_places(self.photos, self.photos, truth)]

    def precisions(self) -> NDArray[np.float64]:
        """The average precision of each query that has a right answer."""
        return np.array([np.mean(np.arange(1, len(p) + 1) / p) for p in self.places() if len(p)])

    def closeness(self) -> Closeness:
        places, nearest = self.places(), min(NEAREST, len(self.groups) - 1)
        share = float(np.mean([np.sum(each <= nearest) / nearest for each in places]))
        return Closeness(
            first=float(np.mean([1 in each for each in places])),
            nearest5=share if self.views is None else None,
            precision=float(self.precisions().mean()),
        )

    def calibration(self) -> Calibration:
        if self.views is None:
            return Calibration.of_pairs(self.photos, self.groups)
        return Calibration.of_pairs(np.vstack([self.photos, self.views]), np.tile(self.groups, 2))

    def collapsed(self) -> bool:
        """Whether many photos of different things have come to one point."""
        return bool(np.mean(~(self.calibration().different < _ALIKE)) > _COLLAPSED)
