"""Work out the threshold: the score above which a photo counts as showing a text.

Scores are measured against the concepts, which are about 1,800 everyday words embedded by the same
model. The standard deviation of a photo's scores over them is the unit here, called a spread, so
the rule carries over to other and tuned models. The numbers were set on half of the queries of
benchmarks/matches.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from picsift.catalogue.indexing.stored_vectors import MANY_REGIONS
from picsift.maths.concept_bank import ConceptBank
from picsift.search.query_vector import MAX_REGION_SHARE, QueryVector
from picsift.search.retrieval import Scores
from picsift.vectors import Vectors

# The threshold for an everyday word in an everyday photo, in spreads.
_BASE = 3.6
# A specific name such as "husky" must score higher than a broad word such as "animal".
_FOR_SPECIFICITY = 1.6
# In an everyday photo, the concept that fits best scores this many spreads. In a close-up it scores
# more, and so do look-alikes, so the threshold moves by as much.
_USUAL_BEST_CONCEPT = 5.0
# A text this broad gets no rise for close-ups, since "puppy" does not compete with "animal".
_BROADEST = -0.2
# Words in other languages score this many spreads less than the English for the same thing.
_OTHER_LANGUAGE = 0.4
# A description is meant for few photos, so its threshold lies this far toward the best score.
_TOWARD_BEST = 0.85
# A product shot hides nothing small, and a catalogue is full of look-alikes. Among such photos the
# threshold is this many spreads higher, and then lies this far toward the best score.
_FOR_PRODUCTS, _PRODUCTS_TOWARD_BEST = 0.3, 0.4
# Several things are rarely all large, so together they need this many spreads less.
SEVERAL_THINGS = 0.4
# A photo that is no more than this many spreads below the threshold is a possible match.
POSSIBLE = -0.6
# Nonsense fits every photo a little. Its median score is above this many spreads.
_FITS_EVERYTHING = 2.0

# A search reads the threshold off the `NEAREST` photos of a fixed sample, so that it depends
# neither on the filter nor on the size of the library.
SAMPLE, NEAREST = 1000, 20
LOGITS_PER_SPREAD = 2.0


@dataclass(frozen=True)
class MatchThreshold:
    """A photo is a clear match above `score`, and a possible one above the margin `possible`.

    `fits_everything` says that most photos score high, as they do for nonsense and for "person".
    """

    score: float
    spread: float
    possible: float = POSSIBLE
    fits_everything: bool = False

    def margins(self, scores: Scores) -> Scores:
        """Return by how many spreads each score is above the threshold."""
        return (scores - self.score) / self.spread


def threshold(
    text: QueryVector, sample: Scores, nearest: Vectors, bank: ConceptBank, products: float = 0.0
) -> MatchThreshold:
    """Return the threshold for a text, given its scores (n,) on a `sample` of the library.

    `nearest` (m, d) are the sample's best photos, of which the share `products` are product shots.
    """
    everyday, for_close_ups, spreads = _thresholds([text], nearest, bank)
    spread = float(spreads.mean())
    score = float((everyday + for_close_ups).mean()) + _FOR_PRODUCTS * products * spread
    descriptiveness = 1 - text.share / MAX_REGION_SHARE
    toward_best = max(_TOWARD_BEST * descriptiveness, _PRODUCTS_TOWARD_BEST * products)
    score += toward_best * max(float(sample.max()) - score, 0)
    # Every photo that would match without those rises is still possible. The concept that competes
    # with "dog" may be the dog's own breed, and a filter may leave out the best photo.
    possible = min(POSSIBLE, (float(everyday.mean()) - score) / spread)
    fits_everything = bool(np.median(sample) > _FITS_EVERYTHING * spread)
    return MatchThreshold(score, spread, possible, fits_everything)


def photo_logits(
    texts: Sequence[QueryVector],
    wholes: Vectors,
    regions: Sequence[Vectors | None],
    bank: ConceptBank,
) -> Vectors:
    """Return logits (n, texts), positive where a photo shows a text. Each photo is judged alone.

    Each of `wholes` (n, d) has its `regions` (k, c), or None.
    """
    flat = np.stack([text.flat for text in texts])
    scores = wholes @ flat.T + np.array([text.bonus for text in texts], np.float32)
    if len(texts[0].regions):
        by_whole = wholes @ np.stack([text.whole for text in texts]).T
        codes = np.vstack([text.regions for text in texts]).T
        for row, parts in enumerate(regions):
            if parts is not None:
                scores[row] = by_whole[row] + (parts @ codes).max(axis=0)
                if len(parts) > MANY_REGIONS:
                    scores[row] -= [text.region_penalty(len(parts)) for text in texts]
    everyday, for_close_ups, spreads = _thresholds(texts, wholes, bank)
    margins = (scores - everyday - for_close_ups) / spreads
    logits: Vectors = (LOGITS_PER_SPREAD * margins).astype(np.float32)
    return logits


def _thresholds(
    texts: Sequence[QueryVector], photos: Vectors, bank: ConceptBank
) -> tuple[Vectors, Vectors, Vectors]:
    """Return two parts (n, q) of the threshold of `photos` for `texts`, and the spreads (n, 1).

    The first part holds for an everyday photo, and the second is added for a close-up.
    """
    concepts = photos @ bank.centred_concepts.T
    spreads = np.maximum(concepts.std(axis=1, keepdims=True), 1e-6)
    close_up = concepts.max(axis=1, keepdims=True) / spreads - _USUAL_BEST_CONCEPT
    specificity = bank.specificity(np.stack([text.flat for text in texts]))
    rivalry = np.clip(1 - specificity / _BROADEST, 0, 1)
    base = np.array([_BASE - _OTHER_LANGUAGE * text.in_other_language for text in texts], "f4")
    return spreads * (base + _FOR_SPECIFICITY * specificity), spreads * rivalry * close_up, spreads
