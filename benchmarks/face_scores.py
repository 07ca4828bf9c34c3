"""Faces from plain arrays, and the score of a grouping."""

import numpy as np
from sklearn.metrics import pair_confusion_matrix

from picsift.maths.face_arrays import FaceArrays


def sightings(vectors, frames, clear=None) -> FaceArrays:
    """New faces that nobody has decided on."""
    none = np.zeros(len(vectors), bool)
    return FaceArrays(
        vectors=vectors,
        frames=frames,
        clear=~none if clear is None else clear,
        people=np.full(len(vectors), -1),
        pinned=none,
        fresh=~none,
        rejections=np.empty((0, 2), np.intp),
    )


def pairwise(found, truth) -> tuple[float, float]:
    """Precision and recall over pairs of faces. -1 is nobody in `found`, and unknown in `truth`."""
    found = np.where(found < 0, -1 - np.arange(len(found)), found)
    (_, wrong), (missed, right) = pair_confusion_matrix(truth[truth >= 0], found[truth >= 0])
    return float(right / max(right + wrong, 1)), float(right / max(right + missed, 1))
