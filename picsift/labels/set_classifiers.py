"""Fit and cache each saved set's classifier, from prompts, cluster centres or enrolled groups."""

import zlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from picsift.catalogue.labels import assignments, predictions
from picsift.catalogue.labels.assignments import PhotoLabels
from picsift.catalogue.labels.label_store import LabelSet
from picsift.catalogue.media import files
from picsift.embedder import Embedder
from picsift.embedder.calibration import FALSE_ACCEPTS
from picsift.labels.group_classifier import GroupClassifier
from picsift.labels.maths.centres import LEFT_OUT, NEWCOMER, CentreClassifier
from picsift.labels.maths.classifier import LabelPredictions, PromptClassifier
from picsift.labels.prompts import MATCH_VERSION, LabelPrompts
from picsift.labels.stored_feedback import load_feedback, sample_of
from picsift.progress import OnProgress, silent
from picsift.store.models import Models
from picsift.store.queries import PhotoTerm
from picsift.store.storage import Storage
from picsift.vectors import Logits, Vectors, unit

# A fitted classifier. It takes photos, as ids or paths outside the library, and their embeddings.
FittedClassifier = Callable[[Sequence[PhotoTerm], Vectors], LabelPredictions]

_CENTRE_MEMBERS = 500  # how many members of a cluster are averaged for its centre
_MAX_CACHED_LABELS = 512  # logits are cached for up to this many labels: a kilobyte a photo


@dataclass(frozen=True)
class SetClassifiers:
    """A cache of classifiers. It is in memory only, since their photos may be forgotten."""

    storage: Storage
    models: Models
    prompts: LabelPrompts
    _fitted: dict[int, tuple[Hashable, FittedClassifier]] = field(default_factory=dict)

    def of(
        self, label_set: LabelSet, embedder: Embedder, progress: OnProgress, *, refit: bool = False
    ) -> FittedClassifier:
        """Return the set's classifier, refitted after feedback or a twofold change in size."""
        with self.storage.catalogue.reading() as db:
            feedback, size = assignments.with_feedback(db, label_set.id), files.counts(db)[0]
        state = [(i, each.confirmed, [*each.scores], each.rejected) for i, each in feedback.items()]
        key = label_set, embedder, size.bit_length(), str(state)
        fitted_for, classifier = self._fitted.get(label_set.id, (None, None))
        if refit or not classifier or fitted_for != key:
            classifier = self._fit(label_set, embedder, feedback, progress)
            self._fitted[label_set.id] = key, classifier
        return classifier

    def _fit(
        self,
        label_set: LabelSet,
        embedder: Embedder,
        feedback: Mapping[int, PhotoLabels],
        progress: OnProgress,
    ) -> FittedClassifier:
        space, rule = self.models.images(embedder), label_set.rule
        if rule.by_hand:  # enrolled groups, such as pets
            groups = GroupClassifier(embedder, space, label_set, feedback, FALSE_ACCEPTS)
            return lambda _, vectors: groups.label(vectors)
        if rule.by_centre:  # saved clusters
            return self._by_centres(label_set, embedder, feedback)
        labels = self.prompts.vectors(embedder, label_set.labels, rule, progress)
        embedded = load_feedback(space, feedback, label_set.positions, with_rejections=rule.multi)
        sample = sample_of(space) if embedded else labels[:0]
        classifier = PromptClassifier(
            labels, embedded, sample, scale=embedder.info.logit_scale, multi=rule.multi
        )
        if not rule.by_threshold:
            return lambda _, vectors: classifier.label(vectors)
        self.models.bank(embedder, progress)  # now, while its progress can be shown
        return lambda photos, vectors: classifier.label(
            vectors, self._match_logits(label_set, embedder, labels, photos, vectors)
        )

    def _by_centres(
        self, label_set: LabelSet, embedder: Embedder, feedback: Mapping[int, PhotoLabels]
    ) -> FittedClassifier:
        """Fit a nearest-centre classifier. Centres are the members' means, so any model works."""
        space, catalogue = self.models.similarity_space(embedder), self.storage.catalogue
        with catalogue.reading() as db:
            members = [
                assignments.saved_in(db, label_set.id, i, _CENTRE_MEMBERS)
                for i in label_set.label_ids
            ]
        embedded = load_feedback(space, feedback, label_set.positions, with_rejections=False)
        examples, answers = embedded.examples, embedded.answers
        sums = [
            (space.vectors(ids)[1] if ids else examples[answers == at]).sum(axis=0)
            for at, ids in enumerate(members)
        ]
        classifier = CentreClassifier(unit(sums), embedded, sample_of(space))
        positions = label_set.positions | {assignments.NO_CLUSTER: LEFT_OUT}

        def predict(photos: Sequence[PhotoTerm], vectors: Vectors) -> LabelPredictions:
            with catalogue.reading() as db:
                saved = assignments.origins(db, label_set.id, _ids(photos))
            origins = {i: positions.get(label, NEWCOMER) for i, label in saved.items()}
            each = [origins.get(i, NEWCOMER) if isinstance(i, int) else NEWCOMER for i in photos]
            return classifier.label(embedder.project(vectors), np.array(each, np.intp))

        return predict

    def _match_logits(
        self,
        label_set: LabelSet,
        embedder: Embedder,
        labels: Vectors,
        photos: Sequence[PhotoTerm],
        vectors: Vectors,
    ) -> Logits:
        """Return `LabelPrompts.match_logits`, cached in the catalogue for the library's photos."""
        ids, set_id, named = _ids(photos), label_set.id, label_set.labels
        if not ids or len(labels) > _MAX_CACHED_LABELS:
            return self.prompts.match_logits(embedder, photos, vectors, named, labels, silent)
        version = f"{MATCH_VERSION} {embedder.info.image_fingerprint}".encode()
        cache_key = zlib.crc32(version + labels.tobytes())
        with self.storage.catalogue.reading() as db:
            rows, kept = predictions.cached_logits(db, set_id, cache_key, ids)
        logits = np.empty((len(ids), len(labels)), np.float32)
        logits[rows] = kept.reshape(-1, len(labels))
        if len(rows) < len(ids):
            rest = np.setdiff1d(np.arange(len(ids)), rows)
            ids = [ids[row] for row in rest]
            logits[rest] = self.prompts.match_logits(
                embedder, ids, vectors[rest], named, labels, silent
            )
            with self.storage.catalogue.writing() as db:
                predictions.cache_logits(db, set_id, cache_key, ids, logits[rest])
        return logits


def _ids(photos: Sequence[PhotoTerm]) -> list[int]:
    return [photo for photo in photos if isinstance(photo, int)]
