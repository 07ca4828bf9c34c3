"""Keep saved label sets up to date: at once for new photos, and lazily after corrections."""

import threading
from dataclasses import dataclass, field

from picsift.catalogue.labels import label_store, predictions
from picsift.catalogue.labels.predictions import PredictionWriter
from picsift.catalogue.media import files
from picsift.embedder import Embedder
from picsift.labels.set_classifiers import SetClassifiers
from picsift.progress import OnProgress, Progress, silent
from picsift.store.models import Models
from picsift.store.storage import Storage

# A correction changes every probability a little. Smaller changes than this are not stored.
TOLERANCE = 0.03
_BLOCK, _BLOCK_SCORES = 4096, 4_000_000  # the most photos, and photos times labels, at once


@dataclass(frozen=True)
class LabelSetUpdater:
    storage: Storage
    models: Models
    classifiers: SetClassifiers
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def relabel(self, name: str | None = None, *, progress: OnProgress = silent) -> int:
        """Apply pending corrections to the set `name`, or to every set.

        Returns the number of photos whose label changed. Every method that reads labels does this
        first, so calling it only chooses when the time is spent.
        """
        with self.storage.catalogue.reading() as db:
            stale = label_store.stale_sets(db, name and name.strip())
        if not stale:
            return 0
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):  # the matrices are small, so more threads would only spin
            embedder = self.models.embedder(progress)
            return sum(self._classify_and_store(i, embedder, progress) for i in stale)

    def relabel_all(self, set_id: int, embedder: Embedder, progress: OnProgress) -> None:
        """Classify all of a set's photos again, and store every change, however small."""
        with self.storage.catalogue.writing() as db:
            label_store.mark_for_relabelling(db, set_id)
        self._classify_and_store(set_id, embedder, progress, tolerance=0)

    def label_new(self, embedder: Embedder, progress: OnProgress) -> None:
        """Classify the photos that are new to each set, or all photos if most are new."""
        with self.storage.catalogue.reading() as db:
            space, size = embedder.info.image_fingerprint, files.counts(db)[0]
            new = {
                each.id: predictions.unclassified(db, each.id, space)
                for each in label_store.label_sets(db)
            }
        for set_id, ids in new.items():
            if 2 * len(ids) > size:
                self.relabel_all(set_id, embedder, progress)
            elif ids:
                self._classify_and_store(set_id, embedder, progress, only=ids, tolerance=0)

    def _classify_and_store(
        self,
        set_id: int,
        embedder: Embedder,
        progress: OnProgress,
        *,
        only: list[int] | None = None,
        tolerance: float = TOLERANCE,
    ) -> int:
        """Classify a set's photos, or `only` some, and return how many changed label.

        The results are stored in one transaction. If the set was edited meanwhile, the work is
        repeated.
        """
        catalogue, space = self.storage.catalogue, embedder.info.image_fingerprint
        with self._lock:
            while True:
                with catalogue.reading() as db:
                    before = label_store.feedback_state(db, set_id)
                    if not before or not (before.is_stale or only or not tolerance):
                        return 0
                    label_set = label_store.by_id(db, set_id)
                    new = only or predictions.unclassified(db, set_id, space)
                    ids = only or predictions.embedded(db, space)
                changes = PredictionWriter(label_set, tolerance, () if only else before.kept)
                self._collect_changes(changes, ids, embedder, progress, refit=not only)
                with catalogue.writing() as db:
                    now = label_store.feedback_state(db, set_id)
                    if now and now.version == before.version:
                        changes.write(db)
                        predictions.mark_classified(db, set_id, new)
                        if not only:
                            label_store.mark_relabelled(db, set_id)
                        return changes.moved

    def _collect_changes(
        self,
        changes: PredictionWriter,
        ids: list[int],
        embedder: Embedder,
        progress: OnProgress,
        *,
        refit: bool,
    ) -> None:
        """Classify the photos in blocks, and collect in `changes` what differs from the store."""
        predict = self.classifiers.of(changes.label_set, embedder, progress, refit=refit)
        step = min(_BLOCK, _BLOCK_SCORES // len(changes.label_set.labels))
        for start in range(0, len(ids), step):
            if len(ids) > step:
                progress(Progress("Labelling", start, len(ids)))
            block, vectors = self.models.images(embedder).vectors(ids[start : start + step])
            if block:
                predicted = predict(block, vectors)
                with self.storage.catalogue.reading() as db:
                    changes.compare(db, block, *predicted)
