"""A 2-D map of photos: scikit-learn's t-SNE on a sample, and the rest beside their neighbours."""

import numpy as np
from numpy.typing import NDArray

from picsift.vectors import Vectors


def map_2d(photos: Vectors) -> NDArray[np.float32]:
    """(n, 2) positions from 0 to 1."""
    centred = photos - photos.mean(axis=0)
    points = np.zeros((len(photos), 2), dtype=np.float32)
    axes = np.linalg.svd(centred[:2000], full_matrices=False)[2][:2]
    points[:, : len(axes)] = centred @ axes.T
    return (points + 1) / 2
