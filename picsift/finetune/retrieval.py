"""Measure how well captions find their photos, photos their captions, and photos their labels."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsift.finetune.data.pairs import Indices, Mask, Pairs
from picsift.finetune.results import Interval, Recall, Scores
from picsift.vectors import Vectors

KS = (1, 5, 10)
_Z = 1.96  # 95% intervals
_DRAWS = 1000
_BLOCK = 1 << 22  # scores held at once


@dataclass(frozen=True, eq=False)
class QueryResults:
    """How one model did on some test photos and their captions.

    `to_image` has the rank of each caption's first true photo, and `to_text` that of each photo's
    first true caption. `links` is (pairs, 2): a position in `to_text` and one in `to_image`.
    `labelled` has each labelled photo's labels, and the label that the model chose for it.
    """

    to_image: Indices
    to_text: Indices
    links: Indices
    labelled: Sequence[tuple[tuple[str, ...], str]] = ()

    @classmethod
    def joined(cls, folds: Sequence[Self]) -> Self:
        """The results of all the folds of a cross-validation, as those of one test."""
        starts = np.cumsum([(0, 0), *((len(f.to_text), len(f.to_image)) for f in folds)], axis=0)
        return cls(
            np.concatenate([fold.to_image for fold in folds]),
            np.concatenate([fold.to_text for fold in folds]),
            np.concatenate([fold.links + starts[at] for at, fold in enumerate(folds)]),
            [each for fold in folds for each in fold.labelled],
        )

    def loss(self) -> float:
        """The mean logarithm of the ranks. It is steadier than recall for choosing among models."""
        return float(np.log(self.to_image).mean() + np.log(self.to_text).mean()) / 2

    def scores(self) -> Scores:
        to_image, to_text = _recall(self.to_image), _recall(self.to_text)
        mean = np.mean([[side.r1, side.r5, side.r10] for side in (to_image, to_text)])
        return Scores(text_to_image=to_image, image_to_text=to_text, mean_recall=float(mean))


@dataclass(frozen=True, eq=False)
class EmbeddedPairs:
    """Pairs with one model's unit vectors: (photos, d), (captions, d), and one for each label."""

    pairs: Pairs
    images: Vectors
    texts: Vectors
    labels: Mapping[str, Vectors] = field(default_factory=dict)

    def subset(self, photos: Mask) -> Self:
        """These photos and their captions."""
        pairs, captions = self.pairs.subset(photos)
        return replace(self, pairs=pairs, images=self.images[photos], texts=self.texts[captions])

    def results(self, tested: Mask | None = None, distractors: Mask | None = None) -> QueryResults:
        """Query with the `tested` photos and their captions. By default, all photos are tested.

        True matches are ranked among the `distractors` (by default all) and their captions.
        A photo that is not tested may have been trained on, so it never counts as a true match.
        """
        everything = np.ones(len(self.images), bool)
        tested = everything if tested is None else tested
        distractors = everything if distractors is None else distractors
        pairs, captions = self.pairs.subset(tested)
        truth, images = self.pairs.truth, self.images[tested]
        by_caption = truth.T.tocsr()
        # A shared caption goes with its first photo, so that it is a distractor in only one fold.
        distracting_captions = distractors[by_caption.indices[by_caption.indptr[:-1]]]
        texts, true_photos = self.texts[captions], by_caption[captions]
        to_image = true_ranks(
            texts, self.images, true_photos, counted=tested, distractors=distractors
        )
        to_text = true_ranks(
            images, self.texts, truth[tested.nonzero()[0]], distractors=distracting_captions
        )
        labelled = []
        if names := list(self.labels):
            chosen = np.argmax(images @ np.stack(list(self.labels.values())).T, axis=1)
            labelled = [(p.labels, names[i]) for p, i in zip(pairs.photos, chosen, strict=True)]
        return QueryResults(
            np.array([ranks[0] for ranks in to_image]),
            np.array([ranks[0] for ranks in to_text]),
            pairs.links,
            [(labels, choice) for labels, choice in labelled if labels],
        )

    def scores(self) -> Scores:
        return self.results().scores()

    def precision(self) -> float:
        """Mean average precision over both directions.

        Validation uses this because it changes with every true pair. When a few captions are
        shared by many photos, recall soon reaches 100%.
        """
        truth = self.pairs.truth
        directions = (
            true_ranks(self.texts, self.images, truth.T.tocsr()),
            true_ranks(self.images, self.texts, truth),
        )
        return float(np.mean([np.mean([*map(average_precision, each)]) for each in directions]))


def true_ranks(
    queries: Vectors,
    gallery: Vectors,
    truth: csr_array,
    *,
    counted: Mask | None = None,
    distractors: Mask | None = None,
) -> Iterator[Indices]:
    """Yield, for each query, the ranks of its true items in the gallery, ascending from 1.

    The ranking holds only the true items in `counted` and the false ones in `distractors`.
    A tie counts against the true item, or a model with one vector for everything would be perfect.
    """
    rows = max(1, _BLOCK // len(gallery))
    for start in range(0, len(queries), rows):
        block = np.nan_to_num(queries[start : start + rows] @ gallery.T, nan=-1.0)
        for query, scores in enumerate(block, start):
            true = truth.indices[truth.indptr[query] : truth.indptr[query + 1]]
            wanted = np.sort(scores[true if counted is None else true[counted[true]]])[::-1]
            scores[true] = -np.inf
            others = scores if distractors is None else scores[distractors]
            ahead = np.sort(others[others >= wanted[-1]])
            yield len(ahead) - np.searchsorted(ahead, wanted) + np.arange(1, len(wanted) + 1)


def average_precision(ranks: Indices) -> float:
    """Return one query's average precision, given the ascending ranks of its true items."""
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks))


def gain_interval(before: QueryResults, after: QueryResults) -> Interval:
    """A 95% paired bootstrap interval for the change in mean recall on the same queries.

    Photos are drawn with their captions, since queries about one photo fail together.
    """
    caption_gain = _hits(after.to_image) - _hits(before.to_image)
    photo_gain = _hits(after.to_text) - _hits(before.to_text)
    photo, caption = before.links.T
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


def is_gain(interval: Interval) -> bool:
    """Whether a change with this 95% interval is a gain that is too large to be chance."""
    return interval[0] > 1e-9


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
