"""Turn the embeddings of a query's texts and photos into the vectors that score photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from picsift.maths.region_codec import RegionCodec
from picsift.text.lexicon import is_other_language
from picsift.text.prompts import word_count
from picsift.vectors import Vectors

# The best region's share of a score, by the text's word count. A thing's name is about a part of a
# photo, and a description is about the whole. Set with benchmarks/regions.py.
_WORDS, _SHARES = (1, 2, 3, 5, 8), (0.6, 0.55, 0.45, 0.25, 0.05)
MAX_REGION_SHARE = _SHARES[0]
# How much better a photo's best region usually scores than its whole. Video frames and photos that
# have no regions are given this, or they would rank below the rest. Set with benchmarks/videos.py.
_REGION_GAIN = 0.02
# The best of many regions or frames is higher by chance alone, by this much times the log of their
# count. Without the correction, a long film or screenshot would match everything.
_CHANCE_GAIN = 0.005
_USUAL_REGIONS = 20


@dataclass(frozen=True, eq=False)
class QueryVector:
    """A photo scores its vector times `whole` (d,), plus its best region times each of `regions`.

    `regions` is (t, c), and has `share` of the weight. A video frame, or a photo that has no
    regions, scores its vector times `flat` (d,), plus `bonus`.
    """

    whole: Vectors
    regions: Vectors
    flat: Vectors
    share: float = 0.0
    in_other_language: bool = False

    @classmethod
    def of_photo(cls, vector: Vectors) -> "QueryVector":
        return cls(vector, np.empty((0, 0), np.float32), vector)

    @classmethod
    def of_text(cls, text: str, vector: Vectors, codec: RegionCodec | None) -> "QueryVector":
        """Make a text's query from its embedding, which must be centred on the concept bank.

        The uncentred embedding would favour the same few photos for every text.
        """
        share = float(np.interp(word_count(text), _WORDS, _SHARES))
        whole, regions = vector, np.empty((0, 0), np.float32)
        if codec:
            whole, regions = (1 - share) * vector, share * codec.encode(vector[None])
        return cls(whole, regions, vector, share, is_other_language(text))

    @property
    def bonus(self) -> float:
        return _REGION_GAIN * self.share

    def region_penalty(self, count: int) -> float:
        """Return what a photo with `count` regions gains by chance over one with the usual few."""
        return _CHANCE_GAIN * self.share * float(np.log(count / _USUAL_REGIONS))


def frame_penalty(count: int) -> float:
    """Return what a video with `count` frames gains by chance over a single picture."""
    return _CHANCE_GAIN * float(np.log(count))


def mix(terms: Sequence[QueryVector], weights: Sequence[float], sample: Vectors) -> QueryVector:
    """Combine several terms. A negative weight steers away from its term, without using regions.

    Cosines between photos spread several times wider than cosines between a text and photos, so a
    plain sum would ignore the text. Each term is divided by its spread over `sample` (n, d).
    """
    flat = np.stack([term.flat for term in terms])
    gains = (np.asarray(weights) / np.maximum((sample @ flat.T).std(axis=0), 1e-3)).astype("f4")
    gains /= max(float(np.linalg.norm(gains @ flat)), 1e-12)
    wholes = np.where(gains[:, None] > 0, [term.whole for term in terms], flat)
    sought = [(gain, term) for gain, term in zip(gains.tolist(), terms, strict=True) if gain > 0]
    regions = [gain * term.regions for gain, term in sought if len(term.regions)]
    return QueryVector(
        whole=gains @ wholes,
        regions=np.vstack(regions) if regions else terms[0].regions[:0],
        flat=gains @ flat,
        share=sum(gain * term.share for gain, term in sought),
    )
