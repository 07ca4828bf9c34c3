"""A library's faces as arrays, and the statistics that grouping computes from them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from picsift.maths.face_threshold import FaceThreshold, estimate_threshold, known_strangers
from picsift.maths.neighbours import Rows
from picsift.vectors import Vectors


@dataclass(frozen=True, kw_only=True, eq=False)
class FaceArrays:
    """The n faces of a library. One that the current model has not embedded has a zero vector."""

    vectors: Vectors  # (n, d)
    frames: Rows  # (n,): a small number for the photo or video frame that the face is in
    clear: NDArray[np.bool_]  # (n,): large, sharp and frontal enough to start a new person
    people: Rows  # (n,), -1 for nobody
    pinned: NDArray[np.bool_]  # (n,): the user has said whose it is
    fresh: NDArray[np.bool_]  # (n,): new or moved since the last grouping
    rejections: Rows  # (r, 2): a face's row, and a person whom it does not show

    def fit_threshold(self, published: float | None) -> FaceThreshold:
        """Estimate the same-person threshold. Names play no part, so naming never moves it."""
        vectors = self.vectors[self.clear]
        known = known_strangers(vectors, self.frames[self.clear])
        return estimate_threshold(vectors, known, published)


def means_of(faces: FaceArrays, groups: Rows, count: int) -> tuple[Vectors, Vectors]:
    """Return the (count, d) mean embeddings and the sizes of `groups` (n,), where -1 is none.

    Only clear faces count, unless a group has none and the user assigned others to it.
    """
    counted = faces.clear & (groups >= 0)
    lacking = np.bincount(groups[counted], minlength=count + 1) == 0
    given = np.flatnonzero(faces.pinned & (groups >= 0) & lacking[groups])
    counted[given] = faces.vectors[given].any(axis=1)
    rows = np.flatnonzero(counted)
    sizes = np.bincount(groups[rows], minlength=count).astype(np.float32)
    shares = sparse.csr_array((1 / sizes[groups[rows]], (groups[rows], rows)), (count, len(groups)))
    return shares @ faces.vectors, sizes
