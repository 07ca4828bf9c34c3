"""Lay photos out in 2-D: t-SNE on a sample of landmarks, and the rest beside their neighbours."""

import numpy as np
from numpy.typing import NDArray

from picsift.maths.neighbours import nearest
from picsift.maths.reduction import principal_axes, sample
from picsift.vectors import Vectors

Points = NDArray[np.float32]

_LANDMARKS = 3000  # photos that t-SNE lays out
_PCA_DIMENSIONS = 50
_NEIGHBOURS = 4  # landmarks that each other photo is placed among
_TSNE_FROM = 12  # fewer photos have no neighbourhoods to keep


def map_2d(photos: Vectors) -> Points:
    """Return (n, 2) positions from 0 to 1 for `photos` (n, d), with similar photos close."""
    if len(photos) == 0:
        return np.empty((0, 2), dtype=np.float32)
    chosen = sample(photos, _LANDMARKS)
    mean, axes = principal_axes(chosen, _PCA_DIMENSIONS)
    reduced = photos @ axes - mean @ axes
    landmarks = np.unique(chosen, axis=0) @ axes - mean @ axes
    if len(landmarks) < _TSNE_FROM:
        points = np.pad(reduced, ((0, 0), (0, 1)))[:, :2]
    elif len(photos) <= _LANDMARKS:
        points = _tsne(landmarks)[nearest(reduced, landmarks, 1)[:, 0]]
    else:
        points = _interpolate(_tsne(landmarks)[nearest(reduced, landmarks, _NEIGHBOURS)])
    middle = (points.max(axis=0) + points.min(axis=0)) / 2
    extent = max(float(np.ptp(points, axis=0).max()), 1e-3)
    fitted: Points = np.clip((points - middle) / extent + 0.5, 0, 1).astype(np.float32)
    return fitted


def _tsne(landmarks: Vectors) -> Points:
    from sklearn.manifold import TSNE

    perplexity = min(30, len(landmarks) // 4)
    tsne = TSNE(perplexity=perplexity, max_iter=500, angle=0.8, random_state=0)
    points: Points = tsne.fit_transform(landmarks)
    return points


def _interpolate(places: Points) -> Points:
    """Interpolate (n, 2) positions from each photo's landmarks (n, k, 2), nearest first."""
    # A neighbour in a distant cluster must not pull the photo into the gap between the two.
    gaps = np.linalg.norm(places - places[:, :1], axis=2)
    reach = 2 * np.median(gaps[:, 1:]) + 1e-6
    weights = np.exp(-((gaps / reach) ** 2)) / np.arange(1, places.shape[1] + 1)
    points: Points = np.einsum("nk,nkc->nc", weights / weights.sum(axis=1, keepdims=True), places)
    return points
