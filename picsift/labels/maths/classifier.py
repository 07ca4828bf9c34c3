"""Classify photos from prompts alone (zero-shot), or refined by the user's feedback."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from picsift.labels.maths.feedback import LabelFeedback
from picsift.labels.maths.few_shot import fit_few_shot, round_robin_by_label, softmax
from picsift.labels.maths.rejections import LOGITS_PER_COSINE, MAX_COMPARED, RejectionFilter
from picsift.maths.identification import Gallery, Recogniser
from picsift.maths.verification import SAME_THING
from picsift.vectors import Logits, Vectors


class LabelPredictions(NamedTuple):
    """A classifier's output: `probabilities` (n, L), `chosen` (n, L) and `certainty` (n,).

    A certainty of 0 is a tie. A row of probabilities sums to one, except with `multi`, where labels
    are independent.
    """

    probabilities: NDArray[np.float32]
    chosen: NDArray[np.bool_]
    certainty: NDArray[np.float32]


class PromptClassifier:
    """A classifier that is fitted once, to feedback and an unlabelled `sample` (n, d) of photos.

    `labels` (L, d) are the prompts' vectors. `multi` chooses every label that applies.
    """

    def __init__(
        self,
        labels: Vectors,
        feedback: LabelFeedback,
        sample: Vectors,
        *,
        scale: float,
        multi: bool = False,
    ) -> None:
        self._classifier = fit_few_shot(
            labels, feedback.examples, feedback.answers, sample, scale=float(scale)
        )
        self._rejections = RejectionFilter(labels, feedback, sample)
        self._sample, self._multi = sample, multi
        rows = round_robin_by_label(feedback.answers)[:MAX_COMPARED]
        self._examples = Gallery(feedback.examples[rows], feedback.answers[rows], rows)

    def label(self, photos: Vectors, matches: Logits | None = None) -> LabelPredictions:
        """Label photos. With `matches`, (n, L) logits of a label's presence, some may get none."""
        probabilities = softmax(self._classifier.logits(photos))
        best = np.arange(probabilities.shape[1]) == probabilities.argmax(axis=1)[:, None]
        margin = probabilities[best] - np.where(best, 0, probabilities).max(axis=1)
        presence = self._rejections.allowed(photos)
        if matches is not None:
            presence = np.minimum(presence, self._with_examples(matches, photos, best))
        applies = (1 + np.tanh(presence / 2)) / 2  # the sigmoid, without overflow
        clearness = np.abs(2 * applies - 1)
        if self._multi:
            return LabelPredictions(applies, applies > 0.5, clearness.min(axis=1))
        chosen = best & (applies > 0.5)
        labelled = chosen.any(axis=1)
        certainty = clearness[best]
        certainty[labelled] = np.minimum(margin, certainty)[labelled]
        return LabelPredictions(
            applies if best.shape[-1] == 1 else probabilities, chosen, certainty
        )

    def _with_examples(self, matches: Logits, photos: Vectors, best: NDArray[np.bool_]) -> Logits:
        """Raise the logit of a photo's best label if the photo resembles that label's examples.

        A name such as "Rex" means nothing to the model, so only its examples can match.
        """
        rows = np.flatnonzero(best[:, np.unique(self._examples.groups)].any(axis=1))
        if not len(rows):
            return matches
        groups, scores, _ = self._recogniser.identify(photos[rows])
        thresholds = np.array([each.score for each in self._recogniser.thresholds], np.float32)
        at, matches = (rows, groups), matches.copy()
        logits = LOGITS_PER_COSINE * (scores - thresholds[groups])
        matches[at] = np.maximum(matches[at], np.where(best[at], logits, -np.inf))
        return matches

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser.fit(self._examples, self._sample, same_above=SAME_THING)
