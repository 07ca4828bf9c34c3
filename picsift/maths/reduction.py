"""Samples and principal components, which keep large libraries quick."""

import numpy as np
from numpy.typing import NDArray

from picsift.vectors import Vectors


def sample(photos: Vectors, count: int) -> Vectors:
    """Return a random sample of up to `count` of `photos` (n, d), independent of their order."""
    return np.asarray(photos[np.argsort(row_hashes(photos[:, :16]), kind="stable")[:count]])


def row_hashes(points: Vectors) -> NDArray[np.uint64]:
    """Return (n,) a hash of each of `points` (n, d)."""
    bits = np.ascontiguousarray(points, dtype=np.float32).view(np.uint32)
    multipliers = np.random.default_rng(0).integers(2**63, size=bits.shape[1], dtype=np.uint64)
    hashes: NDArray[np.uint64] = np.einsum("nd,d->n", bits, multipliers * 2 + 1)
    return hashes


def principal_axes(photos: Vectors, count: int) -> tuple[Vectors, Vectors]:
    """Return the mean (d,) of `photos` (n, d) and their principal axes (d, at most `count`)."""
    from sklearn.utils.extmath import randomized_svd

    mean = photos.mean(axis=0)
    axes = randomized_svd(photos - mean, min(count, *photos.shape), n_iter=3, random_state=0)[2]
    return mean, axes.T
