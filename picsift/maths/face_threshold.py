"""Estimate the cosine above which two faces are one person, for any face model.

Two faces in one photo are nearly always two people ("known strangers"). Such pairs are few, and
often share lighting or family, so they only locate the strangers' peak in the histogram of all
pairs of faces. The threshold is set from that peak.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picsift.maths.neighbours import Rows
from picsift.vectors import Vectors

Cosines = NDArray[np.float32]

# For a model with no published threshold: stricter than those of the usual models.
UNPUBLISHED = 0.55
# In standard deviations of strangers' cosines. Set with benchmarks/people.py, on the first half of
# the people.
_ABOVE_STRANGERS = 3.5
_ABOVE_KNOWN = 1.65  # at most 5% of the known strangers pass, even if they are siblings
_PEAK_END = 2.5
_LEAST_KNOWN, _ENOUGH_KNOWN = 3, 10
# With this many people, the estimate and the prior threshold weigh the same.
_PRIOR_PEOPLE = 15
_SAMPLE = 1500
_MAX_KNOWN_PAIRS = 5000
_COPIES = 0.985  # one face twice, as on a sheet of passport photos


@dataclass(frozen=True)
class FaceThreshold:
    """The `threshold` on the mean cosine of one person's faces, and the `spread` of strangers'."""

    threshold: float
    spread: float


def estimate_threshold(vectors: Vectors, known: Cosines, published: float | None) -> FaceThreshold:
    """Estimate the threshold from clear faces (n, d) and the cosines of `known` strangers.

    A `published` threshold can only rise: it was set on more people than a library has.
    """
    prior = UNPUBLISHED if published is None else published
    centre, spread, least = 0.0, prior / _ABOVE_STRANGERS, published or -1.0
    known = known[known < _COPIES]
    if len(known) >= _LEAST_KNOWN:
        low, centre = np.percentile(known, [16, 50]).tolist()
        # Only the lower half is measured, since mirrors and collages inflate the upper half.
        guess = spread * (1 - centre)
        spread = (len(known) * (centre - low) + _ENOUGH_KNOWN * guess) / (
            len(known) + _ENOUGH_KNOWN
        )
        if centre > prior:  # the prior threshold does not suit this model's scale
            prior = centre + _ABOVE_STRANGERS * spread
        if len(known) >= _ENOUGH_KNOWN:
            least = max(least, centre + _ABOVE_KNOWN * spread)
    people, centre, measured = _stranger_peak(vectors, centre, spread, prior)
    weight = people**2 / (people**2 + _PRIOR_PEOPLE**2)
    threshold = prior + weight * (centre + _ABOVE_STRANGERS * measured - prior)
    threshold = min(max(threshold, least), _COPIES)
    return FaceThreshold(threshold, spread + weight * (measured - spread))


def known_strangers(vectors: Vectors, frames: Rows) -> Cosines:
    """Return the cosines of pairs of faces (n, d) that share one of `frames` (n,).

    A photo gives one pair, so that no crowd or collage outweighs the others.
    """
    rng = np.random.default_rng(0)
    order = rng.permutation(len(frames))
    order = order[np.argsort(frames[order], kind="stable")]
    _, first, counts = np.unique(frames[order], return_index=True, return_counts=True)
    first = rng.permutation(first[counts > 1])[:_MAX_KNOWN_PAIRS]
    ones, others = order[first], order[first + 1]
    cosines: Cosines = np.einsum("pd,pd->p", vectors[ones], vectors[others])
    return cosines


def _stranger_peak(
    vectors: Vectors, centre: float, spread: float, same: float
) -> tuple[float, ...]:
    """Estimate the number of people, and the mean and standard deviation of strangers' cosines.

    Each person weighs the same, or a few family members would dominate. The search for the peak
    starts at `centre`, so pairs of one person, which score far higher, are left out.
    """
    if len(vectors) < 2:
        return 0.0, centre, spread
    sample = vectors[np.random.default_rng(0).permutation(len(vectors))[:_SAMPLE]]
    cosines = sample @ sample.T
    shares = 1 / np.maximum((cosines > same).sum(axis=1), 1)
    weights, edges = np.histogram(cosines, 2000, (-1, 1), weights=np.outer(shares, shares))
    values = (edges[1:] + edges[:-1]) / 2
    for _ in range(8):
        near = weights * (abs(values - centre) < _PEAK_END * spread)
        if not near.any():
            return 0.0, centre, spread
        centre = float(np.average(values, weights=near))
        below = weights * (values <= centre + 1e-3)
        spread = max(float(np.average((values - centre) ** 2, weights=below)) ** 0.5, 2e-3)
    return float(shares.sum()), centre, spread
