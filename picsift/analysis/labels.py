"""Labels for photos, from prompts alone or refined by what a person has said."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from picsift.analysis.neighbours import Rows
from picsift.analysis.recognition import Gallery, Recogniser
from picsift.analysis.relevance import Logits
from picsift.analysis.teaching import Classifier, labels_in_turn, softmax, taught
from picsift.analysis.verification import SAME_THING
from picsift.vectors import Vectors, unit

EVERY_LABEL = -1  # what "No label" denies

# All set with benchmarks/teaching.py.
# A denial reaches photos whose cosines with the three nearest denied ones pass a bar by `_NEAR` in
# all, unless the prompt fits them better by `_BETTER_FIT` logits. The bar is `_NEAR`, or a share of
# how alike the denied ones are.
_NEAR, _OWN_SHARE, _BETTER_FIT = 0.2, 0.45, 1.5
_SURE = 20.0  # logits for each unit by which a cosine passes its bar
_MAX_COMPARED = 256


@dataclass(frozen=True, eq=False)
class Lessons:
    """`examples` (m, d) have the labels `answers` (m,), and `denied` (k, d) lack `denials` (k,)."""

    examples: Vectors
    answers: Rows
    denied: Vectors
    denials: Rows

    @classmethod
    def of(cls, examples: Vectors, answers: Collection[int] = ()) -> Self:
        rows = np.array(answers, np.intp)
        return cls(examples, rows, examples[:0], rows[:0])

    def with_examples(self, examples: Vectors, answers: Collection[int]) -> Self:
        every = np.concatenate([self.answers, np.array(answers, np.intp)])
        return replace(self, examples=np.vstack([self.examples, examples]), answers=every)

    def __len__(self) -> int:
        return len(self.answers) + len(self.denials)


@dataclass(frozen=True, eq=False)
class Guesses:
    """`probabilities` (n, L), `chosen` (n, L), and `certainty` (n,), which is 0 for a toss-up.

    A row of probabilities sums to one, except with `multi`, where each label stands alone.
    """

    probabilities: NDArray[np.float32]
    chosen: NDArray[np.bool_]
    certainty: NDArray[np.float32]


class Judge:
    """Learns once, from `lessons` and a `sample` (n, d) of the photos, and then labels any photos.

    `labels` (L, d) are the prompts' vectors. `multi` chooses every label that applies.
    """

    def __init__(
        self,
        labels: Vectors,
        lessons: Lessons,
        sample: Vectors,
        *,
        scale: float,
        multi: bool = False,
    ) -> None:
        self.prompts = Classifier.of_prompts(labels, float(scale))
        self.classifier = taught(
            labels, lessons.examples, lessons.answers, sample, scale=float(scale)
        )
        self._multi = multi
        shown, denied = (
            labels_in_turn(e)[:_MAX_COMPARED] for e in (lessons.answers, lessons.denials)
        )
        self._examples = Gallery(lessons.examples[shown], lessons.answers[shown], shown)
        self._denied = Gallery(lessons.denied[denied], lessons.denials[denied], denied)
        seen = np.vstack([sample, lessons.examples, lessons.denied])
        self._centre = seen.sum(axis=0) / max(len(seen), 1)
        self._sample = sample

    def label(self, photos: Vectors, evidence: Logits | None = None) -> Guesses:
        """With `evidence` (n, L) of which labels each photo shows at all, it may get none."""
        probabilities = softmax(self.classifier.logits(photos))
        best = np.arange(probabilities.shape[1]) == probabilities.argmax(axis=1)[:, None]
        lead = probabilities[best] - np.where(best, 0, probabilities).max(axis=1)
        shown = self.allowed(photos)
        if evidence is not None:
            shown = np.minimum(shown, self._with_examples(evidence, photos, best))
        applies = (1 + np.tanh(shown / 2)) / 2
        clearness = np.abs(2 * applies - 1)
        if self._multi:
            return Guesses(applies, applies > 0.5, clearness.min(axis=1))
        chosen = best & (applies > 0.5)
        certainty = np.where(chosen.any(axis=1), np.minimum(lead, clearness[best]), clearness[best])
        return Guesses(applies if best.shape[1] == 1 else probabilities, chosen, certainty)

    def allowed(self, photos: Vectors) -> Logits:
        """(n, L) logits, negative where a photo is like those that were denied the label."""
        allowed = np.full((len(photos), len(self.prompts.bias)), np.inf, np.float32)
        if not len(self._denied.groups):
            return allowed
        examples, denied = self._examples.around(self._centre), self._denied.around(self._centre)
        seen = unit(photos - self._centre)
        fits, denied_fits = self.prompts.logits(photos), self.prompts.logits(self._denied.vectors)
        for label in np.unique(denied.groups):
            labels = slice(None) if label == EVERY_LABEL else slice(label, label + 1)
            rows = denied.groups == label
            better = fits[:, labels].max(axis=1)[:, None] - denied_fits[rows, labels].max(axis=1)
            cosines = np.where(better < _BETTER_FIT, seen @ denied.vectors[rows].T, 0)
            among = denied.vectors[rows] @ denied.vectors[rows].T - 2 * np.eye(rows.sum())
            bar = max(_NEAR, _OWN_SHARE * float(np.median(among.max(axis=1))))
            near = np.flatnonzero(cosines.max(axis=1) > bar)
            top = np.sort(cosines[near], axis=1)[:, -3:]
            rivals = examples.vectors[(examples.groups == label) | (label == EVERY_LABEL)]
            own = (seen[near] @ rivals.T).max(axis=1, initial=-1)
            room = np.maximum(_NEAR - (top - bar).clip(0).sum(axis=1), own - top[:, -1])
            allowed[near, labels] = np.minimum(allowed[near, labels], _SURE * room[:, None])
        return allowed

    def _with_examples(self, evidence: Logits, photos: Vectors, best: NDArray[np.bool_]) -> Logits:
        """A photo's best label also applies if it looks like the examples: "Rex" means nothing."""
        if not len(self._examples.groups) or not len(photos):
            return evidence
        groups, scores, _ = self._recogniser.identify(photos)
        bars = np.array([each.score for each in self._recogniser.thresholds], np.float32)
        at, evidence = (np.arange(len(photos)), groups), evidence.copy()
        looks = np.where(best[at], _SURE * (scores - bars[groups]), -np.inf)
        evidence[at] = np.maximum(evidence[at], looks)
        return evidence

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser.fit(self._examples, self._sample, same_above=SAME_THING)
