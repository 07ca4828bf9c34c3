"""Compute people's mean embeddings, and find people who may be the same."""

from collections.abc import Iterator

import numpy as np

from picsift.maths.face_arrays import FaceArrays, means_of
from picsift.maths.face_threshold import FaceThreshold
from picsift.maths.neighbours import Rows
from picsift.people.maths.linkage import excess
from picsift.vectors import Vectors

# How far below the threshold a merge is still suggested, in standard deviations of strangers'
# cosines. Set with benchmarks/people.py.
_SUGGESTION_MARGIN = 0.6


def means(faces: FaceArrays, people: Rows) -> tuple[Vectors, Vectors]:
    """Return the (p, d) mean embeddings of `people` (p,), and the number of faces in each."""
    rows = np.full(max(people.max(initial=0), faces.people.max(initial=0)) + 2, -1)
    rows[people] = np.arange(len(people))
    return means_of(faces, rows[faces.people], len(people))


def likely_merges(
    faces: FaceArrays, people: Rows, leading: int, matching: FaceThreshold
) -> Iterator[tuple[int, int]]:
    """Yield pairs of one of the first `leading` people and a later one, the most similar first."""
    found, sizes = means(faces, people)
    cosines = np.triu(found[:leading] @ found.T + 1, 1) - 1
    ones, others = np.nonzero(cosines > matching.threshold - _SUGGESTION_MARGIN * matching.spread)
    rejected = {frozenset((faces.people[face], person)) for face, person in faces.rejections}
    # Strangers lie just outside a tight group, so a pair counts for less the tighter its two are.
    within, sizes = sizes * (found**2).sum(axis=1) - 1, sizes - 1
    tight = excess(within[ones] + within[others], sizes[ones] + sizes[others], matching)
    for row in np.argsort(tight - cosines[ones, others], kind="stable"):
        pair = int(people[ones[row]]), int(people[others[row]])
        if frozenset(pair) not in rejected:
            yield pair
