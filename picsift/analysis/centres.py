"""Saved clusters as labels: their centres stand where prompts would, and lessons correct them."""

import numpy as np

from picsift.analysis.labels import Guesses, Judge, Lessons
from picsift.analysis.neighbours import Rows
from picsift.vectors import Vectors

NEWCOMER, LEFT_OUT = -1, -2
# Logits by which a typical photo prefers its cluster, about as prompts do among close labels.
_TYPICAL_LEAD = 4.0


class CentreJudge:
    """`centres` are (L, d) unit vectors."""

    def __init__(self, centres: Vectors, lessons: Lessons, sample: Vectors) -> None:
        nearest = np.sort(sample @ centres.T, axis=1)[:, -2:]
        lead = float(np.median(nearest[:, -1] - nearest[:, 0])) if len(sample) else 1.0
        self._centres = centres
        self._judge = Judge(centres, lessons, sample, scale=_TYPICAL_LEAD / max(lead, 1e-3))

    def label(self, photos: Vectors, origins: Rows) -> Guesses:
        """A photo stays in the cluster of its `origins` (n,) unless a lesson moves it.

        Its probability is its cosine with the centre.
        """
        cosines, taught = photos @ self._centres.T, self._judge.label(photos)
        best = taught.probabilities.argmax(axis=1)
        best = np.where((origins >= 0) & (best == cosines.argmax(axis=1)), origins, best)
        inside = taught.chosen.any(axis=1) & (origins != LEFT_OUT)
        chosen = (np.arange(len(self._centres)) == best[:, None]) & inside[:, None]
        scores = np.where(chosen, cosines.clip(0, 1), np.float32(0))
        certainty = np.where(origins == LEFT_OUT, np.float32(1), scores.max(axis=1))
        return Guesses(scores, chosen, certainty)
