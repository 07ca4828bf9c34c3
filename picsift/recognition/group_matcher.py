"""Compare whole photos with each other, and with the enrolled groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picsift.catalogue.labels import assignments
from picsift.catalogue.media import files
from picsift.embedder import Embedder
from picsift.embedder.calibration import Calibration, Scores, Threshold
from picsift.errors import InputError
from picsift.labels.group_classifier import GroupClassifier
from picsift.labels.labeller import Paths, PhotoLabeller
from picsift.maths.identification import ENOUGH_GROUPS, Gallery
from picsift.maths.neighbours import Rows
from picsift.maths.verification import SAME_THING, library_threshold
from picsift.progress import OnProgress
from picsift.recognition.enrolment import groups_named
from picsift.recognition.results import Comparison, Matches, Subject
from picsift.store.models import Models
from picsift.store.photo_vectors import PhotoVectors
from picsift.store.queries import PhotoTerm
from picsift.store.storage import Storage
from picsift.vectors import Vectors

_RATES = 0.001, 0.01, 0.05, 0.1
_CALIBRATION_PHOTOS = 600  # this many of the library's photos give enough pairs for the lowest rate


@dataclass(frozen=True)
class GroupMatcher:
    storage: Storage
    models: Models
    vectors: PhotoVectors
    labeller: PhotoLabeller

    def compare(
        self, first: PhotoTerm, second: PhotoTerm, rate: float, among: str, progress: OnProgress
    ) -> Comparison:
        embedder = self.models.embedder(progress)
        both = np.array([self.vectors.of_photo(p, embedder, progress) for p in (first, second)])
        one, other = embedder.project(both)
        pairs = embedder.head.calibration if embedder.head else None
        enrolled = None if pairs else self._enrolled(among, embedder, rate)
        gallery = enrolled.gallery if enrolled else None
        groups: tuple[str, ...] = ()
        if gallery and len(np.unique(gallery.groups)) >= ENOUGH_GROUPS:
            pairs = _pairs_among(gallery)
        elif enrolled and gallery:
            nearest, _, accepted = self._identify(enrolled, [first, second], both)
            if accepted.all():
                groups = tuple(enrolled.label_set.labels[each].name for each in nearest)
        if pairs:
            threshold, trade_off = pairs.threshold(rate), pairs.trade_off()
        else:
            threshold, trade_off = self._library_thresholds(embedder, gallery, rate)
        return Comparison(float(one @ other), threshold, trade_off, groups, embedder.notes)

    def match(
        self,
        paths: Paths | None,
        rate: float,
        among: str,
        limit: int | None,
        offset: int,
        progress: OnProgress,
    ) -> Matches:
        embedder = self.models.embedder(progress)
        enrolled = self._enrolled(among, embedder, rate)
        if not enrolled:
            raise InputError(f"No photos are enrolled in “{among}”: enrol a few of each group.")
        if not enrolled.gallery:
            raise InputError(
                f"No photo enrolled in “{among}” has been embedded with {embedder.info.name}: "
                "index with that model first, or switch the library to it."
            )
        targets = self.labeller.targets(paths, progress, limit, offset)
        return Matches(
            [Subject(*each) for each in targets.files],
            targets.total,
            [label.name for label in enrolled.label_set.labels],
            enrolled.recogniser.thresholds,
            *self._identify(enrolled, targets.photos, targets.vectors),
            notes=targets.notes + embedder.notes,
        )

    def _enrolled(self, name: str, embedder: Embedder, rate: float) -> GroupClassifier | None:
        with self.storage.catalogue.reading() as db:
            label_set = groups_named(db, name)
            feedback = assignments.with_feedback(db, label_set.id) if label_set else {}
        if not (label_set and any(each.confirmed and each.scores for each in feedback.values())):
            return None
        return GroupClassifier(embedder, self.models.images(embedder), label_set, feedback, rate)

    def _identify(
        self, enrolled: GroupClassifier, photos: Sequence[PhotoTerm], vectors: Vectors
    ) -> tuple[Rows, Scores, NDArray[np.bool_]]:
        """Run `GroupClassifier.identify`, but let each confirmed photo keep its group."""
        nearest, scores, accepted = enrolled.identify(vectors)
        with self.storage.catalogue.reading() as db:
            ids = [files.find(db, photo) for photo in photos]
        for row, photo_id in enumerate(ids):
            photo_labels = enrolled.feedback.get(photo_id or 0)
            if photo_labels and photo_labels.confirmed:
                own = [enrolled.label_set.positions[label_id] for label_id in photo_labels.scores]
                accepted[row] = bool(own)
                if own and nearest[row] not in own:
                    nearest[row] = own[0]
        return nearest, scores, accepted

    def _library_thresholds(
        self, embedder: Embedder, gallery: Gallery | None, rate: float
    ) -> tuple[Threshold, tuple[Threshold, ...]]:
        """Return the threshold for `rate` and those for the usual rates, from a sample of pairs."""
        space = self.models.images(embedder)
        ids, sample = space.vectors(space.present(_CALIBRATION_PHOTOS))
        pairs = Calibration.of_pairs(sample, np.array(ids, np.intp))
        known = _pairs_among(gallery) if gallery else None

        def at(rate: float) -> Threshold:
            apart = known.threshold(rate).score if known and len(known.different) else -1
            return library_threshold(pairs, rate, same_above=SAME_THING, at_least=apart)

        usual = {each.false_accepts: each for each in map(at, reversed(_RATES))}
        return at(rate), tuple(usual[each] for each in sorted(usual))


def _pairs_among(gallery: Gallery) -> Calibration:
    _, once = np.unique(gallery.photos, return_index=True)
    return Calibration.of_pairs(gallery.vectors[once], gallery.groups[once])
