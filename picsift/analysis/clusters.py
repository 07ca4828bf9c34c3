"""k-means on unit vectors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picsift.errors import InputError
from picsift.vectors import Vectors, unit


@dataclass(frozen=True)
class Clustering:
    """Unit `centres` (k, d), largest cluster first, and each one's rows, most typical first."""

    centres: Vectors
    members: list[NDArray[np.intp]]


def cluster(photos: Vectors, k: int | None = None) -> Clustering:
    """Group `photos` (n, d) into `k` clusters."""
    from sklearn.cluster import KMeans

    k = max(1, round((len(photos) / 2) ** 0.5)) if k is None else k
    if not 1 <= k <= len(photos):
        raise InputError(f"Cannot make {k} clusters from {len(photos)} photos.")
    assigned = KMeans(k, random_state=0).fit_predict(photos)
    groups = sorted((np.flatnonzero(assigned == c) for c in set(assigned)), key=len, reverse=True)
    centres = unit([photos[rows].mean(axis=0) for rows in groups])
    return Clustering(
        centres, [r[np.argsort(-photos[r] @ c)] for r, c in zip(groups, centres, strict=True)]
    )
