"""Test the adapter on every photo of a small set, by leave-pair-out cross-validation.

An adapter scores the photos and captions that it was trained on differently from new ones. Ranking
a held-out photo among those would mislead, in either direction. So one adapter is trained for each
pair of folds, on the other folds, and a true match is compared with a distractor only by an adapter
that saw neither. A query's rank counts the distractors that beat it in all folds.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb

import numpy as np

from picsift.finetune.retrieval import EmbeddedPairs, QueryResults

Tune = Callable[[EmbeddedPairs], Sequence[EmbeddedPairs]]
"""Trains on some pairs, and returns the whole set as each variant of that model embeds it."""


@dataclass(frozen=True)
class CrossValidation:
    """Folds that keep copies together. Each model trains on a `share` of the remaining folds."""

    whole: EmbeddedPairs
    folds: int
    share: float = 1.0

    @property
    def fits(self) -> int:
        return comb(self.folds, 2)

    @property
    def training_photos(self) -> int:
        return round(len(self.whole.images) * self.share * (self.folds - 2) / self.folds)

    def run(self, tune: Tune) -> list[QueryResults]:
        """Return each variant's results. The queries' order depends only on `folds`."""
        order = self.whole.pairs.family_numbers()
        fold = order % self.folds
        drawn = order < self.folds * np.ceil(self.share * (order.max() + 1) / self.folds)
        found = defaultdict[int, list[list[QueryResults]]](lambda: [[] for _ in range(self.folds)])
        for first, second in combinations(range(self.folds), 2):
            train = self.whole.subset(drawn & (fold != first) & (fold != second))
            for variant, tuned in enumerate(tune(train)):
                for own, other in ((first, second), (second, first)):
                    parts = found[variant][own]
                    # Distractors from a query's own fold count once, with the first model.
                    distractors = np.isin(fold, [other] if parts else [own, other])
                    parts.append(tuned.results(fold == own, distractors))
        return [QueryResults.joined([*map(_summed, by_fold)]) for by_fold in found.values()]


def _summed(parts: list[QueryResults]) -> QueryResults:
    """The ranks among all distractors, from the ranks among each part of them."""
    return replace(
        parts[0],
        to_image=1 + np.sum([part.to_image - 1 for part in parts], axis=0),
        to_text=1 + np.sum([part.to_text - 1 for part in parts], axis=0),
    )
