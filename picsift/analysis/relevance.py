"""Which photos really show a query."""

import numpy as np
from numpy.typing import NDArray

from picsift.analysis.prompts import TEMPLATES, prompts_for
from picsift.vectors import Vectors


def match_prompts(text: str) -> list[str]:
    """The texts whose mean unit vector is the `query` of `matches`."""
    return prompts_for(text, TEMPLATES[:1])


def matches(photos: Vectors, query: Vectors, bank: Vectors, *, scale: float) -> NDArray[np.bool_]:
    """(n,) whether each of `photos` (n, d) shows `query` (d,), against `bank` (b, d)."""
    found = np.zeros(len(photos), dtype=bool)
    for start in range(0, len(photos), 4096):
        block = photos[start : start + 4096]
        found[start : start + 4096] = block @ query >= (block @ bank.T).max(axis=1) - 0.5 / scale
    return found
