"""Compress region embeddings by a linear projection that preserves their scores against texts.

A region is only ever compared with a text, so it is projected onto the principal axes of everyday
words' embeddings. benchmarks/regions.py set the width.
"""

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Self

import numpy as np

from picsift.maths.concept_bank import ConceptBank
from picsift.vectors import Vectors

WIDTH = 192


@dataclass(frozen=True, eq=False)
class RegionCodec:
    """The projection. `centre` (d,) is the words' mean, and `axes` (d, c) are orthonormal."""

    centre: Vectors
    axes: Vectors

    @classmethod
    def fit(cls, bank: ConceptBank) -> Self:
        # Broad words count twice, as they are searched for most.
        words = np.vstack([bank.concepts, bank.broad, bank.broad])
        axes = np.linalg.eigh(np.cov(words.T))[1][:, ::-1][:, :WIDTH]
        # A random rotation gives the dimensions equal variance, so each quantises to a few bits.
        turn, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(axes.shape[1],) * 2))
        return cls.from_bytes(cls(bank.centre, (axes @ turn).astype(np.float32)).to_bytes())

    @classmethod
    def shipped(cls, image_fingerprint: str) -> Self | None:
        """Return the bundled codec for this model, if any. It spares embedding the words."""
        file = files("picsift.maths").joinpath("codecs", f"{image_fingerprint}.npy")
        return cls.from_bytes(file.read_bytes()) if file.is_file() else None

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        columns = np.load(io.BytesIO(data)).astype(np.float32)
        return cls(columns[:, 0].copy(), columns[:, 1:].copy())

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.save(file, np.column_stack([self.centre, self.axes]).astype("<f2"))
        return file.getvalue()

    def encode(self, vectors: Vectors) -> Vectors:
        """Project `vectors` (n, d) to codes (n, c).

        This avoids a matrix product, for which BLAS would start threads that spin on the indexer's
        cores.
        """
        codes: Vectors = np.vecdot(vectors[:, None], self._axes_by_row)
        return codes

    def space(self, image_fingerprint: str) -> str:
        """Return the fingerprint of the codes that it makes from this image tower's regions."""
        return hashlib.sha256(image_fingerprint.encode() + self._digest).hexdigest()[:32]

    @cached_property
    def _axes_by_row(self) -> Vectors:
        return np.ascontiguousarray(self.axes.T)

    @cached_property
    def _digest(self) -> bytes:
        return hashlib.sha256(self.axes.astype("<f2").tobytes()).digest()
