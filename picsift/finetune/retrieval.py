"""How well captions find their photos and photos their captions. Any true pair is a hit."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsift.finetune.data.pairs import Indices, Pairs
from picsift.finetune.results import Interval, Recall, Scores
from picsift.vectors import Vectors

KS = (1, 5, 10)
_Z = 1.96  # 95% intervals
_DRAWS = 1000
_BLOCK = 1 << 22  # scores held at once


@dataclass(frozen=True, eq=False)
class Embedded:
    """Pairs with one model's unit vectors: (photos, d) and (captions, d)."""

    pairs: Pairs
    images: Vectors
    texts: Vectors

    def ranks(self) -> tuple[Indices, Indices]:
        """The place of each caption's first true photo, and of each photo's first true caption."""
        to_image, to_text = (
            np.array([places[0] for places in direction]) for direction in self._places()
        )
        return to_image, to_text

    def precision(self) -> float:
        """Mean average precision over both directions.

        Training is steered by this, since it moves with every true pair, while recall over a
        few much-repeated captions is soon 100%.
        """
        means = [
            np.mean([np.mean(np.arange(1, len(places) + 1) / places) for places in direction])
            for direction in self._places()
        ]
        return float(np.mean(means))

    def scores(self) -> Scores:
        to_image, to_text = map(_recall, self.ranks())
        mean = np.mean([[side.r1, side.r5, side.r10] for side in (to_image, to_text)])
        return Scores(text_to_image=to_image, image_to_text=to_text, mean_recall=float(mean))

    def _places(self) -> tuple[Iterator[Indices], Iterator[Indices]]:
        truth = self.pairs.truth
        return (
            true_places(self.texts, self.images, truth.T.tocsr()),
            true_places(self.images, self.texts, truth),
        )


def true_places(queries: Vectors, gallery: Vectors, truth: csr_array) -> Iterator[Indices]:
    """For each query, the places of its true items in the ranked gallery, ascending from 1.

    A tie counts against the true item, or a model that gives one vector for all would be perfect.
    """
    rows = max(1, _BLOCK // len(gallery))
    for start in range(0, len(queries), rows):
        block = np.nan_to_num(queries[start : start + rows] @ gallery.T, nan=-1.0)
        for query, scores in enumerate(block, start):
            true = truth.indices[truth.indptr[query] : truth.indptr[query + 1]]
            wanted = np.sort(scores[true])[::-1]
            scores[true] = -np.inf
            rivals = np.sort(scores[scores >= wanted[-1]])
            yield len(rivals) - np.searchsorted(rivals, wanted) + np.arange(1, len(true) + 1)


def gain_interval(before: Embedded, after: Embedded) -> Interval:
    """A 95% paired bootstrap interval for the change in mean recall.

    Photos are drawn with their captions, since queries about one photo fail together.
    """
    caption_gain, photo_gain = (
        _hits(new) - _hits(old) for old, new in zip(before.ranks(), after.ranks(), strict=True)
    )
    photo, caption = before.pairs.links.T
    share = 1 / np.bincount(caption)[caption]  # a repeated caption is one query, shared out
    gains, weights = np.bincount(photo, caption_gain[caption] * share), np.bincount(photo, share)
    return bootstrap(
        lambda s: (gains[s].sum() / weights[s].sum() + photo_gain[s].mean()) / 2, len(gains)
    )


def bootstrap(statistic: Callable[[Indices], float], count: int) -> Interval:
    """The 95% interval of a statistic of `count` items, which is given the rows drawn."""
    rng = np.random.default_rng(0)
    means = [statistic(rng.integers(count, size=count)) for _ in range(_DRAWS)]
    low, high = np.quantile(means, [0.025, 0.975])
    return float(low), float(high)


def wilson(hits: int, count: int) -> Interval:
    """The 95% score interval for a share (Wilson 1927)."""
    centre = hits + _Z**2 / 2
    spread = _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4)
    total = count + _Z**2
    return max(0.0, (centre - spread) / total), min(1.0, (centre + spread) / total)


def _hits(ranks: Indices) -> NDArray[np.float64]:
    return np.asarray(np.mean([ranks <= k for k in KS], axis=0))


def _recall(ranks: Indices) -> Recall:
    hits = {f"r{k}": int(np.sum(ranks <= k)) for k in KS}
    return Recall(
        **{name: count / len(ranks) for name, count in hits.items()},
        queries=len(ranks),
        intervals={name: wilson(count, len(ranks)) for name, count in hits.items()},
    )
