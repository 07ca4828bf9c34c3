"""Choose each step's pairs from the seed and the step alone, so that a resumed run is exact."""

import numpy as np

from picsift.finetune.data.pairs import Indices, Pairs
from picsift.vectors import Vectors

_POOL = 2048  # pairs among which look-alikes are sought
_GROUP = 8


class Batches:
    """Yields every pair once an epoch.

    Given the photos' vectors, it puts similar photos in one batch as hard negatives (GRIT-VLP, Byun
    et al. 2022). A good model already tells a few dozen random photos apart.
    """

    def __init__(
        self, pairs: Pairs, size: int, *, seed: int, images: Vectors | None = None
    ) -> None:
        self._pairs, self._seed, self._images = pairs, seed, images
        self.per_epoch = -(-len(pairs) // size)
        self._epoch = -1
        self._batches: list[Indices] = []

    def at(self, step: int) -> Indices:
        """Rows of `pairs.links`. Steps count from 1."""
        epoch, number = divmod(step - 1, self.per_epoch)
        if epoch != self._epoch:
            rng = np.random.default_rng([self._seed, epoch])
            order = rng.permutation(len(self._pairs))
            if self._images is not None:
                pools = np.array_split(order, -(-len(order) // _POOL))
                photo = self._pairs.links[:, 0]
                groups = [pool[g] for pool in pools for g in _groups(self._images[photo[pool]])]
                order = np.concatenate([groups[i] for i in rng.permutation(len(groups))])
            self._epoch, self._batches = epoch, np.array_split(order, self.per_epoch)
        return self._batches[number]


def _groups(vectors: Vectors) -> list[Indices]:
    """Group each vector that has no group yet with its nearest ungrouped neighbours."""
    cosines = vectors @ vectors.T
    free = np.ones(len(vectors), bool)
    groups = []
    for first in range(len(vectors)):
        if free[first]:
            left = np.flatnonzero(free)
            groups.append(left[np.argsort(-cosines[first, left], kind="stable")[:_GROUP]])
            free[groups[-1]] = False
    return groups
