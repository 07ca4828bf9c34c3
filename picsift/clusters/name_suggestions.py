"""Names for clusters, from the concepts that fit a cluster and set it apart from the others."""

from collections.abc import Sequence
from itertools import chain, count

import numpy as np
from numpy.typing import ArrayLike, NDArray

from picsift.vectors import Vectors

_SHORTLIST = 12  # candidate names for each cluster
# Set by reading the names that benchmarks/clusters.py prints.
_CONTRAST = 0.5  # how much of a concept's fit to the other clusters counts against it
_BROAD_WORD_BONUS = 1.2  # the score bonus of a broad word, such as "dog", over a rare one
_RUNNER_UP = 0.35  # how far behind a second concept may be, in the scores' standard deviations


def name_clusters(
    centres: Vectors, sizes: ArrayLike, bank: Vectors, concepts: Sequence[str]
) -> list[str]:
    """Return a distinct name for each of `centres` (k, d). `bank` (b, d) embeds the `concepts`."""
    fit = centres @ bank.T
    weights = np.sqrt(np.asarray(sizes, dtype=np.float32))
    others = (weights @ fit - weights[:, None] * fit) / np.maximum(
        weights.sum() - weights[:, None], 1
    )
    shortlists = np.argsort(-fit, axis=1, kind="stable")[:, :_SHORTLIST]
    scores = (fit - _CONTRAST * others) / (fit.std(axis=1, keepdims=True) + 1e-9)
    breadth = np.argsort(np.argsort(bank @ bank.mean(axis=0))) / len(bank)
    scores += _BROAD_WORD_BONUS * breadth
    names = [""] * len(centres)
    taken: set[frozenset[str]] = set()
    # The cluster that fits its concept best chooses first, and so gets the plainest name.
    for row in np.argsort(-fit.max(axis=1), kind="stable"):
        ranked = shortlists[row][np.argsort(-scores[row, shortlists[row]], kind="stable")]
        options = _candidate_names([concepts[column] for column in ranked], scores[row, ranked])
        numbered = ([f"{options[0][0]} {number}"] for number in count(2))
        words = next(each for each in chain(options, numbered) if frozenset(each) not in taken)
        taken.add(frozenset(words))
        names[row] = ", ".join(words)
    return names


def _candidate_names(words: list[str], scores: NDArray[np.float32]) -> list[list[str]]:
    """Return candidate names from ranked `words`, best first: one word if it leads, else two."""
    first = words[0]
    rest = [i for i, word in enumerate(words) if word not in first and first not in word]
    pairs = [[first, words[i]] for i in rest]
    if rest and scores[0] - scores[rest[0]] < _RUNNER_UP:
        return [pairs[0], [first], *pairs[1:]]
    return [[first], *pairs]
