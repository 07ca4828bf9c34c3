"""Relevance feedback: photos marked right or wrong move the threshold, most for similar photos.

A Gaussian process classifier learns the match rule's error (Rasmussen and Williams 2006, 3.4).
"""

import numpy as np
from numpy.typing import NDArray

from picsift.search.match_rule import LOGITS_PER_SPREAD
from picsift.search.query_vector import QueryVector
from picsift.search.retrieval import Ids, Scores
from picsift.store.search_spaces import SearchSpaces
from picsift.vectors import Vectors, unit

# The variances of the error, in logits: the part that all photos share, and the parts that photos
# share if their whole vectors, or their best regions, are alike. Set with benchmarks/matches.py.
_SHARED, _WHOLE, _REGION = 0.7, 1.0, 3.0
_LOGIT_AT_THRESHOLD = -0.7  # a third of the photos there are right
_MAX_LOGIT = 4.0
_NEWTON_STEPS = 12
# Only so many of the best photos, and of those nearest to the threshold, are compared with the
# marks. The rest move by the shared part alone.
_COMPARED = 1000
_TYPICAL = 100  # features are centred on this many of the best photos, which have much in common


def shifts(
    spaces: SearchSpaces,
    vector: QueryVector,
    ids: Ids,
    margins: Scores,
    right: NDArray[np.bool_],
    wrong: NDArray[np.bool_],
) -> Scores:
    """Return what to add to the `margins` (n,) of `ids`, given the masks of marked photos."""
    marked, best = np.flatnonzero(right | wrong), np.argsort(-margins, kind="stable")
    if not len(marked):
        return np.zeros(len(ids))
    unsure = np.argsort(np.abs(margins), kind="stable")
    rows = np.unique(np.concatenate([marked, best[:_COMPARED], unsure[:_COMPARED]]))
    features = _features(spaces, vector, ids[rows], typical=np.isin(rows, best[:_TYPICAL]))
    examples = features[np.isin(rows, marked)].astype(float)
    weights = _weights(examples @ examples.T, LOGITS_PER_SPREAD * margins[marked], right[marked])
    logits = np.full(len(ids), _SHARED * weights.sum())
    # Being unlike a wrong photo does not make one right, so negative similarities count as zero.
    logits[rows] = np.maximum(features @ examples.T, 0) @ weights
    return logits / LOGITS_PER_SPREAD


def _weights(kernel: Scores, logits: Scores, right: NDArray[np.bool_]) -> Scores:
    """Fit the classifier to the marked photos, and return the weight of each."""
    prior = np.clip(logits, -_MAX_LOGIT, _MAX_LOGIT) + _LOGIT_AT_THRESHOLD
    weights = np.zeros(len(right))
    for _ in range(_NEWTON_STEPS):  # each step is halved, so that it never overshoots
        chances = (1 + np.tanh((prior + kernel @ weights) / 2)) / 2
        slopes = np.eye(len(right)) + (chances * (1 - chances))[:, None] * kernel
        weights += np.linalg.solve(slopes, right - chances - weights) / 2
    return weights


def _features(
    spaces: SearchSpaces, vector: QueryVector, ids: Ids, typical: NDArray[np.bool_]
) -> Vectors:
    """Return a row for each photo: a constant, its whole vector, and its best region's vector."""
    found, vectors = spaces.wholes.vectors(ids.tolist())
    wholes = np.zeros((len(ids), vectors.shape[1]), np.float32)
    wholes[np.isin(ids, found)] = vectors
    regions = np.zeros((len(ids), vector.regions.shape[1]), np.float32)
    parts = spaces.regions.parts(found) if spaces.regions and len(vector.regions) else {}
    for row, photo_id in enumerate(ids.tolist()):
        if photo_id in parts:
            codes = parts[photo_id].vectors
            regions[row] = codes[(codes @ vector.regions[0]).argmax()]
    regions = unit(regions - regions[typical].mean(axis=0)) * regions.any(axis=1, keepdims=True)
    wholes = unit(wholes - wholes[typical].mean(axis=0))
    shared = np.full((len(ids), 1), _SHARED**0.5, np.float32)
    return np.hstack([shared, _WHOLE**0.5 * wholes, _REGION**0.5 * regions])
