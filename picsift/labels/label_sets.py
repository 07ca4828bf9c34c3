"""Save label sets, and read the labels that they give the library's photos."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from picsift.adding.library_indexer import LibraryIndexer
from picsift.catalogue import Db
from picsift.catalogue.filters.facets import EVERYTHING, Filter
from picsift.catalogue.filters.selection import files_passing
from picsift.catalogue.labels import assignments, label_pages, label_store
from picsift.catalogue.labels.assignments import PhotoLabels
from picsift.catalogue.labels.label_pages import LabelCounts
from picsift.catalogue.labels.label_store import LabelSet, Rule, label_id_of
from picsift.catalogue.media import files
from picsift.catalogue.paths import AnyPath
from picsift.errors import InputError
from picsift.labels.label_lists import LabelList, labels_and_examples
from picsift.labels.results import Labelled, as_stored
from picsift.labels.updater import LabelSetUpdater
from picsift.progress import OnProgress, silent
from picsift.store.models import Models
from picsift.store.queries import PhotoTerm, checked
from picsift.store.results import Results
from picsift.store.storage import Storage


@dataclass(frozen=True)
class LabelSets:
    storage: Storage
    models: Models
    indexer: LibraryIndexer
    updater: LabelSetUpdater

    def save_labels(
        self,
        name: str,
        labels: LabelList = (),
        *,
        examples: AnyPath | None = None,
        templates: Sequence[str] = (),
        multi: bool = False,
        allow_none: bool = False,
        progress: OnProgress = silent,
    ) -> LabelSet:
        """Label the library as `classify` would, save the result as the set `name`, and return it.

        `labels`, `templates`, `multi` and `allow_none` are as in `classify`. New photos are
        labelled from then on. Saving under an existing name edits that set and keeps its
        confirmations. `examples` are indexed and confirmed, except those that the user has
        confirmed already.
        """
        name, rule = set_name(name), Rule(multi, allow_none, tuple(templates))
        chosen, example_labels = labels_and_examples(labels, examples, rule)
        if examples is not None:
            self.indexer.index(examples, quick=True, first_look=False, progress=progress)
        embedder = self.models.ready(progress)
        with self.storage.catalogue.writing() as db:
            saved = label_store.save(db, name, chosen, rule)
            before = assignments.with_feedback(db, saved.id)
            new_feedback: dict[int, PhotoLabels] = {}
            for path, position in example_labels.items():
                photo = files.id_at(db, path)
                if photo is not None and not before.get(photo, PhotoLabels({})).confirmed:
                    photo_labels = new_feedback.setdefault(photo, PhotoLabels({}, confirmed=True))
                    if multi or not photo_labels.scores:
                        photo_labels.scores[saved.label_ids[position]] = 1.0
            assignments.write(db, saved.id, new_feedback)
        self.updater.relabel_all(saved.id, embedder, progress)
        return saved

    def label_sets(self) -> list[LabelSet]:
        """Return all saved label sets."""
        with self.storage.catalogue.reading() as db:
            return label_store.label_sets(db)

    def label_set(self, name: str) -> LabelSet:
        """Return the saved label set called `name`. Raises `InputError` if there is none."""
        with self.storage.catalogue.reading() as db:
            return label_store.named(db, name)

    def labelled(
        self, name: str, *, limit: int | None = None, offset: int = 0
    ) -> Results[Labelled]:
        """Return a page of the files with their stored labels in the set `name`, sorted by path.

        A set of enrolled groups has only the photos that were enrolled or recognised.
        """
        with self._reading(name) as (db, label_set):
            page, total = label_pages.classified_files(db, label_set, limit, offset)
            return Results(_labels_of_files(db, label_set, page), total=total)

    def labelled_among(self, name: str, photos: Sequence[PhotoTerm]) -> list[Labelled]:
        """Return the stored labels of `photos`, given as ids or paths, in the set `name`.

        Each photo appears once. Photos that the set has not classified are left out.
        """
        with self._reading(name) as (db, label_set):
            ids = dict.fromkeys(files.find(db, photo) for photo in photos)
            return _labels_of_photos(db, label_set, [i for i in ids if i], EVERYTHING)

    def with_label(
        self,
        name: str,
        label: str | None,
        *,
        where: Filter = EVERYTHING,
        limit: int = 100,
        offset: int = 0,
    ) -> list[Labelled]:
        """Return a page of the photos that have `label` in the set `name`, most confident first.

        If `label` is None, return the photos that have no label. `where` filters the photos.
        """
        with self._reading(name) as (db, label_set):
            if label is None:
                ids = label_pages.without_label(db, label_set, where, limit, offset)
            else:
                ids = label_pages.with_label(
                    db, label_id_of(label_set, label), where, limit, offset
                )
            return _labels_of_photos(db, label_set, ids, where)

    def review(
        self, name: str, limit: int = 20, *, where: Filter = EVERYTHING, offset: int = 0
    ) -> list[Labelled]:
        """Return a page of the unconfirmed photos in the set `name`, least certain first.

        `where` filters the photos.
        """
        with self._reading(name) as (db, label_set):
            ids = label_pages.least_certain(db, label_set, where, limit, offset)
            return _labels_of_photos(db, label_set, ids, where)

    def label_counts(self, name: str, *, where: Filter = EVERYTHING) -> LabelCounts:
        """Return how many of the photos that pass `where` have each label of the set `name`."""
        with self._reading(name) as (db, label_set):
            return label_pages.counts(db, label_set, where)

    @contextmanager
    def _reading(self, name: str) -> Iterator[tuple[Db, LabelSet]]:
        """Apply the set's pending corrections, and open a read transaction."""
        self.updater.relabel(name)
        with self.storage.catalogue.reading() as db:
            yield db, label_store.named(db, name)


def _labels_of_photos(db: Db, label_set: LabelSet, ids: list[int], where: Filter) -> list[Labelled]:
    found = files_passing(db, where, ids)
    return _labels_of_files(db, label_set, [(found[i][0].path, i) for i in ids if i in found])


def _labels_of_files(db: Db, label_set: LabelSet, page: list[tuple[Path, int]]) -> list[Labelled]:
    stored, names = assignments.of_photos(db, label_set.id, {i for _, i in page}), label_set.names
    return [as_stored(path, i, stored[i], names) for path, i in page if i in stored]


def set_name(name: str) -> str:
    if not name.strip():
        raise InputError("A label set needs a name.")
    return checked(name.strip())
