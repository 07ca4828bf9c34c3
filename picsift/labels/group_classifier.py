"""Classify photos into a set's enrolled groups by their nearest neighbours."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from picsift.catalogue.labels.assignments import PhotoLabels
from picsift.catalogue.labels.label_store import LabelSet
from picsift.embedder import Embedder
from picsift.embedder.calibration import Scores
from picsift.indexer.space import Space
from picsift.labels.maths.classifier import LabelPredictions
from picsift.labels.maths.feedback import EVERY_LABEL
from picsift.labels.stored_feedback import load_feedback, sample_of
from picsift.maths.identification import ENOUGH_GROUPS, Gallery, Recogniser, Rows
from picsift.maths.verification import SAME_THING
from picsift.vectors import Vectors


class GroupClassifier:
    """A classifier for enrolled groups, which are numbered as the set's labels are.

    `gallery` is None if no group has a photo. A projection head's held-out pairs set the threshold
    where they can.
    """

    def __init__(
        self,
        embedder: Embedder,
        space: Space,
        label_set: LabelSet,
        feedback: Mapping[int, PhotoLabels],
        false_accepts: float,
    ) -> None:
        self.label_set, self.feedback, self._project = label_set, feedback, embedder.project
        embedded = load_feedback(space, feedback, label_set.positions, with_rejections=True)
        self.gallery: Gallery | None = None
        if not len(embedded.answers):
            return
        photos = np.unique(embedded.examples, axis=0, return_inverse=True)[1].ravel()
        self.gallery = Gallery(embedded.examples, embedded.answers, photos)
        groups = np.unique(embedded.answers)
        rows, at = np.nonzero(
            (embedded.rejected_labels[:, None] == groups)
            | (embedded.rejected_labels[:, None] == EVERY_LABEL)
        )

        # A head separates the groups that it was trained on more than it separates strangers from
        # them. On the fashion set, a threshold calibrated among those groups accepted up to six
        # times too many strangers. So they are thresholded without the head.
        head, names = embedder.head, [label_set.labels[g].name for g in groups]
        self._head_knows_groups = bool(head and head.was_trained_on(names))
        gallery = replace(self.gallery, vectors=self._for_matching(embedded.examples))
        rejected = None
        if len(rows):
            rejected = Gallery(self._for_matching(embedded.rejected[rows]), groups[at], rows)
        # Each enrolled photo is another chance of a false accept.
        pair_rate = false_accepts / len(gallery.groups)
        few_new_groups = len(groups) < ENOUGH_GROUPS and not self._head_knows_groups
        if head and few_new_groups and head.calibration.vouches(pair_rate):
            # The head's held-out pairs stand in for strangers.
            pairs = replace(head.calibration, same=gallery.calibration().same)
            threshold = replace(pairs.threshold(pair_rate), false_accepts=false_accepts)
            self.recogniser = Recogniser.at(gallery, threshold, rejected=rejected)
        else:
            others = self._for_matching(sample_of(space, but=feedback))
            self.recogniser = Recogniser.fit(
                gallery,
                others,
                false_accepts,
                rejected=rejected,
                same_above=SAME_THING,
                individuals=True,
            )

    def identify(self, vectors: Vectors) -> tuple[Rows, Scores, NDArray[np.bool_]]:
        """Return the nearest group, its score and its acceptance for each image embedding."""
        assert self.gallery
        groups, scores, accepted = self.recogniser.identify(self._for_matching(vectors))
        if self._head_knows_groups:
            projected = replace(self.gallery, vectors=self._project(self.gallery.vectors))
            groups, _ = projected.nearest(self._project(vectors))
        return groups, scores, accepted

    def label(self, vectors: Vectors) -> LabelPredictions:
        """Label photos. The probability is the score; certainty is its lead on the threshold."""
        count = len(self.label_set.labels)
        if not self.gallery:
            nothing = np.zeros((len(vectors), count), np.float32)
            return LabelPredictions(nothing, nothing > 0, np.ones(len(vectors), np.float32))
        groups, scores, accepted = self.identify(vectors)
        thresholds = np.array([each.score for each in self.recogniser.thresholds], np.float32)
        chosen = (np.arange(count) == groups[:, None]) & accepted[:, None]
        lead = (scores - thresholds[groups]) / np.maximum(1 - thresholds[groups], 1e-6)
        certainty = np.where(accepted, lead, 1).clip(0, 1)
        return LabelPredictions(chosen * scores.clip(0, 1)[:, None], chosen, certainty)

    def _for_matching(self, vectors: Vectors) -> Vectors:
        return vectors if self._head_knows_groups else self._project(vectors)
