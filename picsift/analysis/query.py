"""Mix several texts and photos into one query."""

from collections.abc import Sequence

import numpy as np

from picsift.vectors import Vectors, unit


def mix(terms: Vectors, weights: Sequence[float], sample: Vectors) -> Vectors:
    """One unit query (d,) from `terms` (t, d); a negative weight steers away from its term.

    Cosines between photos spread several times wider than cosines between a text and photos, so a
    plain sum would ignore the text. Each term is divided by its spread over `sample` (n, d).
    """
    spread = np.maximum((sample @ terms.T).std(axis=0), 1e-3)
    return unit((np.asarray(weights) / spread) @ terms)
