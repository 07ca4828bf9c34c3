"""Verify and identify faces at a chosen false accept rate."""

from statistics import NormalDist

import numpy as np

from picsift.embedder.calibration import Calibration
from picsift.maths.face_arrays import FaceArrays
from picsift.maths.face_threshold import FaceThreshold
from picsift.maths.identification import Gallery, Recogniser
from picsift.maths.neighbours import Rows

# The share of pairs of strangers that pass the threshold for grouping; benchmarks/people.py.
_GROUPING_FALSE_ACCEPTS = 0.001
_FACES_EACH = 30
_STRANGERS = 3000  # the most faces of unnamed people to set the threshold on


def pairs(faces: FaceArrays) -> Calibration:
    """Calibrate on pairs of faces within and between the library's people.

    A person who is split into two groups makes the false accept rates look too high.
    """
    rows = np.flatnonzero(faces.clear & (faces.people >= 0))
    return Calibration.of_pairs(faces.vectors[rows], faces.people[rows])


def pair_score(matching: FaceThreshold, false_accepts: float) -> float:
    """Return the cosine that the share `false_accepts` of pairs of strangers exceeds."""
    further = NormalDist().inv_cdf(_GROUPING_FALSE_ACCEPTS) - NormalDist().inv_cdf(false_accepts)
    return min(matching.threshold + further * matching.spread, 1)


def recogniser(
    faces: FaceArrays, named: Rows, matching: FaceThreshold, false_accepts: float
) -> Recogniser | None:
    """Build a recogniser for the people `named` (p,), or None if none has an embedding.

    `named` must be sorted, and the recogniser's groups are its rows.
    """
    order = np.random.default_rng(0).permutation(len(faces.people))
    theirs = np.isin(faces.people[order], named)
    rows = order[theirs & faces.vectors[order].any(axis=1) & (faces.clear | faces.pinned)[order]]
    if not len(rows):
        return None
    rows = rows[np.lexsort((~faces.clear[rows], faces.people[rows]))]
    people = faces.people[rows]
    rows = rows[np.arange(len(rows)) - people.searchsorted(people) < _FACES_EACH]
    gallery = Gallery(faces.vectors[rows], named.searchsorted(faces.people[rows]), rows)

    # One face of each other person serves as a stranger. Some may really be named people, so their
    # effect on the threshold is capped.
    others = order[~theirs & faces.clear[order]]
    others = others[np.unique(faces.people[others], return_index=True)[1]][:_STRANGERS]
    tried = gallery.nearest(faces.vectors[others])[1] if len(others) else np.empty(0, np.float32)
    calibration = Calibration(gallery.calibration().same, tried)
    score = pair_score(matching, false_accepts / len(named))
    if calibration.lowest_rate <= false_accepts:
        seen = calibration.threshold(false_accepts).score
        score = min(max(seen, pair_score(matching, false_accepts)), score + matching.spread)
    rows, people = faces.rejections[np.isin(faces.rejections[:, 1], named)].T
    rejected = Gallery(faces.vectors[rows], named.searchsorted(people), rows) if len(rows) else None
    return Recogniser.at(gallery, calibration.at(score, false_accepts), rejected=rejected)
