"""Which photos really show a query: it competes, photo by photo, with everyday concepts.

Scores are logits (cosines times the model's scale) above the photo's mean score over the bank,
so whatever a model adds to all of a photo's cosines cancels. benchmarks/matches.py set the
constants on its validation parts.
"""

import numpy as np
from numpy.typing import NDArray

from picsift.analysis.prompts import prompts_for
from picsift.vectors import Vectors

Logits = NDArray[np.float32]

# A query must be worded as the bank is, or its breadth is misjudged.
MATCH_TEMPLATES = ("{}",)

_FLOOR = 7.0
_RIVALRY = 0.78
_BROAD_ALLOWANCE = 4.8
_BROAD_POWER = 14  # leaves the allowance to about the broadest tenth of concepts
_BLOCK = 2048


def match_prompts(text: str) -> list[str]:
    """The texts whose mean unit vector is the `query` of `matches`."""
    return prompts_for(text, MATCH_TEMPLATES)


def matches(photos: Vectors, query: Vectors, bank: Vectors, *, scale: float) -> NDArray[np.bool_]:
    """(n,) whether each of `photos` (n, d) shows `query` (d,), judged against `bank` (b, d)."""
    leads = _leads(photos, query[None], bank, scale)[:, 0]
    # Rivals only ever raise the bar, so most photos are out before they meet the bank.
    rows = np.flatnonzero(leads > 0)
    found = np.zeros(len(photos), dtype=np.bool_)
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        found[block] = leads[block] > _rivalry(photos[block], bank, scale)
    return found


def margins(photos: Vectors, queries: Vectors, bank: Vectors, *, scale: float) -> Logits:
    """(n, q) logits by which each photo matches each of `queries` (q, d); negative if not."""
    leads = _leads(photos, queries, bank, scale)
    for start in range(0, len(photos), _BLOCK):
        block = slice(start, start + _BLOCK)
        leads[block] -= _rivalry(photos[block], bank, scale)[:, None]
    return leads


def _leads(photos: Vectors, queries: Vectors, bank: Vectors, scale: float) -> Logits:
    """(n, q) scores above each query's own bar.

    Broad words ("dog") lie near the bank's centre and score low even on their own photos.
    Rare names and long captions lie far from it and score high even on near misses.
    """
    centre = bank.mean(axis=0)
    usual, breadth = bank @ centre, queries @ centre
    broader_than = np.searchsorted(np.sort(usual), breadth) / len(bank)
    deviations = np.maximum(usual.mean() - breadth, 0) / (usual.std() + 1e-9)
    bars = _FLOOR + np.log1p(deviations) - _BROAD_ALLOWANCE * broader_than**_BROAD_POWER
    leads: Logits = photos @ (scale * (queries - centre)).T - bars.astype(np.float32)
    return leads


def _rivalry(photos: Vectors, bank: Vectors, scale: float) -> Logits:
    """(n,) how well the bank already explains each photo: a log-mean-exp, so never negative."""
    scores = scale * (photos @ bank.T)
    best = scores.max(axis=1)
    soft_best = best + np.log(np.exp(scores - best[:, None]).mean(axis=1))
    rivalry: Logits = _RIVALRY * (soft_best - scores.mean(axis=1))
    return rivalry
