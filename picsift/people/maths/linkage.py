"""Average linkage of groups of faces, by the nearest-neighbour chain (Murtagh, 1983).

The mean cosine between two groups is the product of their means, so a group is its mean and size.
"""

import numpy as np
from numpy.typing import NDArray

from picsift.maths.face_threshold import FaceThreshold
from picsift.maths.neighbours import Rows
from picsift.vectors import Vectors

# A model that is poor at telling some kinds of faces apart makes tight groups of them, with
# strangers just outside. So a new face must be nearly as similar to a group as its members are to
# each other. The constants are in standard deviations of strangers' cosines, and were set with
# benchmarks/people.py on the first half of the people.
_SLACK = 0.9
STRICTEST = 0.75  # the most that the threshold rises, or a burst's group would admit no face
_UNSURE_FACES = 3  # a group's tightness counts once it has about this many
# Two groups that share more than one photo in this many are two people. Fewer may be mirrors.
SHARED_AT_MOST = 10


def link(
    means: Vectors,
    sizes: Vectors,
    shared: Vectors,
    decided: NDArray[np.bool_],
    matching: FaceThreshold,
) -> Rows:
    """Merge m groups, and return for each the row of the group that it ends up in.

    `shared` (m, m) counts the photos that two are both in. No two that are `decided` are joined.
    """
    means, sizes, shared, decided = means.copy(), sizes.copy(), shared.copy(), decided.copy()
    into = np.arange(len(means))
    cosines = means @ means.T
    tightness = sizes * cosines.diagonal() - 1  # (size - 1) times the mean cosine within
    np.fill_diagonal(cosines, -1)
    alive = cosines.max(axis=1) > matching.threshold
    waiting, chain = np.flatnonzero(alive).tolist(), list[int]()
    while chain or waiting:
        if not chain:
            chain.append(waiting.pop())
        top = chain[-1]
        if not alive[top]:
            chain.pop()
            continue
        near = np.flatnonzero(alive & (cosines[top] > matching.threshold))
        thresholds = joining_threshold(
            tightness[near] + tightness[top], sizes[near] + sizes[top] - 2, matching
        )
        allowed = shared[top, near] * SHARED_AT_MOST <= np.minimum(sizes[near], sizes[top])
        near = near[allowed & (cosines[top, near] > thresholds) & ~(decided[near] & decided[top])]
        if not len(near):
            chain.pop()
            continue
        best = int(near[cosines[top, near].argmax()])
        if best not in chain:
            chain.append(best)
            continue
        total = sizes[top] + sizes[best]
        mine, theirs = sizes[top] / total, sizes[best] / total
        means[top] = mine * means[top] + theirs * means[best]
        cosines[top] = cosines[:, top] = mine * cosines[top] + theirs * cosines[best]
        cosines[top, top] = -1
        shared[top] = shared[:, top] = shared[top] + shared[best]
        sizes[top], tightness[top] = total, total * (means[top] @ means[top]) - 1
        decided[top] |= decided[best]
        alive[best] = False
        into[into == best] = top
        del chain[chain.index(best) :]
        waiting.append(top)
    return into


def joining_threshold(tightness: Vectors, others: Vectors, matching: FaceThreshold) -> Vectors:
    """Return the mean cosine needed to join a group, which is higher for a tight group.

    `others` is the group's size less one, and `tightness` is that times its mean internal cosine.
    """
    raised = np.clip(excess(tightness, others, matching), 0, STRICTEST * matching.spread)
    return np.asarray(matching.threshold + raised, np.float32)


def excess(tightness: Vectors, others: Vectors, matching: FaceThreshold) -> Vectors:
    """Return how much more similar a group's faces are to each other than is usual."""
    usual = matching.threshold + _SLACK * matching.spread
    return np.asarray((tightness - others * usual) / (others + _UNSURE_FACES), np.float32)
