"""The word lists' vectors under one model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from picsift.analysis.concepts import word_list
from picsift.vectors import Vectors

_LISTS = ("concepts", "broad_words", "other_languages")


def bank_texts() -> list[str]:
    """The texts to embed for `Bank.of`."""
    return [text for name in _LISTS for text in word_list(name)]


@dataclass(frozen=True, eq=False)
class Bank:
    """Unit vectors: `concepts` (b, d), `broad` words (w, d), and `foreign` phrases (f, d)."""

    concepts: Vectors
    broad: Vectors
    foreign: Vectors

    @classmethod
    def of(cls, vectors: Vectors) -> "Bank":
        ends = np.cumsum([len(word_list(name)) for name in _LISTS])
        return cls(*np.split(vectors, ends[:-1]))

    @cached_property
    def centre(self) -> Vectors:
        centre: Vectors = self.concepts.mean(axis=0)
        return centre

    def foreignness(self, queries: Vectors) -> NDArray[np.float32]:
        """(q,) about 0 for English and 1 for another language, by Fisher's linear discriminant."""
        along: NDArray[np.float32] = (queries - self.centre) @ self._language_axis
        return along

    def nearest(self, queries: Vectors) -> tuple[Vectors, NDArray[np.bool_], NDArray[np.float32]]:
        """Each query's nearest word (q, d), whether it is broad, and how far it is.

        The distance is a share of the mean distance between two concepts.
        """
        words = np.vstack([self.broad, self.concepts])
        cosines = queries @ words.T
        cosines[:, : len(self.broad)] += 1e-4  # a word on both lists counts as broad
        best = cosines.argmax(axis=1)
        usual = max(1 - float(self.centre @ self.centre), 1e-6)
        return words[best], best < len(self.broad), (1 - cosines.max(axis=1)) / usual

    @cached_property
    def _language_axis(self) -> Vectors:
        if not len(self.foreign):
            return np.zeros_like(self.centre)
        gap, spread = self.foreign.mean(axis=0) - self.centre, np.cov(self.concepts.T)
        axis = np.linalg.solve(spread + (spread.diagonal().mean() + 1e-9) * np.eye(len(gap)), gap)
        scaled: Vectors = (axis / max(axis @ gap, 1e-9)).astype(np.float32)
        return scaled
