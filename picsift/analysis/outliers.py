"""Photos far from the rest, by the distance to a k-th neighbour (Ramaswamy et al. 2000)."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from picsift.analysis.neighbours import Rows
from picsift.vectors import Vectors

# Set with benchmarks/audit.py, where this beats both kinds of auto-encoder. Strangers are often
# each other's nearest, so the neighbour that counts is a tenth of the way through the set.
_NEIGHBOUR = 0.1
_FAR = 2.0  # robust standard deviations
_ENOUGH = 6  # photos, to tell what is usual
_REFERENCES = 2000


def strangeness(photos: Vectors, groups: Iterable[Rows] = ()) -> NDArray[np.float32]:
    """(n,) distances. A photo close to most of its own group belongs, however odd they are."""
    distances = _distances(photos, _NEIGHBOUR)
    for rows in (rows for rows in groups if len(rows) >= _ENOUGH):
        distances[rows] = np.minimum(distances[rows], _distances(photos[rows], 0.5))
    return distances


def find_outliers(photos: Vectors, groups: Iterable[Rows] = ()) -> Rows:
    """Rows of distinct `photos` (n, d), the furthest first."""
    if len(photos) < _ENOUGH:
        return np.empty(0, np.intp)
    distances = strangeness(photos, groups)
    usual = np.median(distances)
    spread = 1.4826 * np.median(np.abs(distances - usual))
    order = np.argsort(-distances, kind="stable")
    return order[distances[order] > usual + _FAR * spread + 1e-6]


def _distances(photos: Vectors, share: float) -> NDArray[np.float32]:
    """One less the cosine to the neighbour that is `share` of the way from nearest to furthest."""
    others = photos[np.random.default_rng(0).permutation(len(photos))[:_REFERENCES]]
    place = max(2, round(share * len(others)))  # the photo itself is at 0
    blocks = np.array_split(photos, -(-len(photos) // _REFERENCES))
    return np.concatenate([np.partition(1 - b @ others.T, place)[:, place] for b in blocks])
