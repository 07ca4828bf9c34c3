"""Which photos really show a query: it competes, photo by photo, with everyday concepts.

Scores are logits (cosines times the model's scale) above the photo's mean score over the concepts,
so whatever a model adds to all of a photo's cosines cancels. benchmarks/matches.py set the
constants.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picsift.analysis.bank import Bank
from picsift.vectors import Vectors

Logits = NDArray[np.float32]

_FLOOR, _RIVALRY = 7.0, 0.78
_BROAD_FLOOR, _BROAD_RIVALRY = 4.5, 0.5
_CENTRAL_ALLOWANCE = 4.8
_CENTRAL_POWER = 14  # leaves the allowance to about the most central tenth of concepts
_FOREIGN_ALLOWANCE = 2.0
_PHRASE_ALLOWANCE = 2.5
# How near a listed word must be to stand in for a query, as a synonym or as a translation.
_SYNONYM, _TRANSLATION = 0.16, 0.6
_BLOCK = 2048


@dataclass(frozen=True)
class _Test:
    """A photo passes for query i if its score for `vectors[i]` > `bars[i]` + `weight` * rivalry."""

    vectors: Vectors
    bars: Logits
    weight: float

    def leads(self, photos: Vectors, bank: Bank, scale: float) -> Logits:
        leads: Logits = photos @ (scale * (self.vectors - bank.centre)).T - self.bars
        return leads.astype(np.float32, copy=False)


def matches(
    photos: Vectors, query: Vectors, bank: Bank, *, scale: float, everyday: bool = False
) -> NDArray[np.bool_]:
    """(n,) whether each of `photos` (n, d) shows `query` (d,).

    An `everyday` phrase is made of broad words, and scores low as they do.
    """
    query, leniency = query[None], _PHRASE_ALLOWANCE * everyday
    # Rivals only ever raise the bar, so most photos are out before they meet the concepts.
    leads = [test.leads(photos, bank, scale)[:, 0] for test in _tests(query, bank, leniency)]
    found: NDArray[np.bool_] = np.max(leads, axis=0) > 0
    found[found] = margins(photos[found], query, bank, scale=scale, leniency=leniency)[:, 0] > 0
    return found


def margins(
    photos: Vectors, queries: Vectors, bank: Bank, *, scale: float, leniency: float = 0.0
) -> Logits:
    """(n, q) logits by which each photo matches each of `queries` (q, d); negative if not.

    `leniency` lowers every bar but that of broad words, which is low already.
    """
    tests = _tests(queries, bank, leniency)
    best = np.empty((len(photos), len(queries)), np.float32)
    for start in range(0, len(photos), _BLOCK):
        block = photos[start : start + _BLOCK]
        rivalry = _rivalry(block, bank, scale)[:, None]
        passed = [test.leads(block, bank, scale) - test.weight * rivalry for test in tests]
        best[start : start + _BLOCK] = np.max(passed, axis=0)
    return best


def _tests(queries: Vectors, bank: Bank, leniency: float) -> list[_Test]:
    """Any one will do: the query itself, or a listed word that means the same.

    The concepts are English, and English scores higher, so a translation stands in more readily.
    """
    foreign = bank.foreignness(queries) > 0.5
    words, broad, distance = bank.nearest(queries)
    same = distance < np.where(foreign, _TRANSLATION, _SYNONYM)
    return [
        _Test(queries, _bars(queries, bank) - leniency - _FOREIGN_ALLOWANCE * foreign, _RIVALRY),
        _Test(words, np.where(same, _bars(words, bank) - leniency, np.inf), _RIVALRY),
        _Test(words, np.where(same & broad, _BROAD_FLOOR, np.inf), _BROAD_RIVALRY),
    ]


def _bars(queries: Vectors, bank: Bank) -> Logits:
    """(q,) lower near the concepts' centre, where words score low even on their own photos.

    Rare names and long captions lie far from it, and score high even on near misses.
    """
    usual, central = bank.concepts @ bank.centre, queries @ bank.centre
    share = np.searchsorted(np.sort(usual), central) / len(usual)
    deviations = np.maximum(usual.mean() - central, 0) / (usual.std() + 1e-9)
    bars: Logits = _FLOOR + np.log1p(deviations) - _CENTRAL_ALLOWANCE * share**_CENTRAL_POWER
    return bars


def _rivalry(photos: Vectors, bank: Bank, scale: float) -> Logits:
    """(n,) how well the concepts already explain each photo: a log-mean-exp, so never negative."""
    scores = scale * (photos @ bank.concepts.T)
    best = scores.max(axis=1)
    soft_best = best + np.log(np.exp(scores - best[:, None]).mean(axis=1))
    rivalry: Logits = soft_best - scores.mean(axis=1)
    return rivalry
