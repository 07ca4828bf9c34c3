"""Mix several texts and photos into one query, and fuse its ranking with word matches."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from picsift.vectors import Vectors, unit

# The most that matching some of the words adds to a photo's score, in the model's logits.
WORD_BONUS = 12.0


def mix(terms: Vectors, weights: Sequence[float], sample: Vectors) -> Vectors:
    """One unit query (d,) from `terms` (t, d); a negative weight steers away from its term.

    Cosines between photos spread several times wider than cosines between a text and photos, so a
    plain sum would ignore the text. Each term is divided by its spread over `sample` (n, d).
    """
    spread = np.maximum((sample @ terms.T).std(axis=0), 1e-3)
    return unit((np.asarray(weights) / spread) @ terms)


def fuse(
    cosines: Mapping[int, float],
    shares: Mapping[int, float],
    tiers: Sequence[Collection[int]],
    *,
    scale: float,
) -> list[int]:
    """The keys of `cosines`, best first.

    Members of the first tier lead, then those of the second, and so on: a model cannot see a
    product code or a relative's name. Within a tier, a photo's share of a full BM25 score adds to
    its cosine, squared so that one stray word of a long query counts for next to nothing.
    """

    def rank(photo: int) -> tuple[int, float, int]:
        tier = next((at for at, members in enumerate(tiers) if photo in members), len(tiers))
        return tier, -cosines[photo] - WORD_BONUS / scale * shares.get(photo, 0.0) ** 2, photo

    return sorted(cosines, key=rank)
