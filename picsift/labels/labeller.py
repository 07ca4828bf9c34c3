"""Label photos from typed prompts and examples, without storing anything."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from picsift.catalogue.indexing.exclusions import Exclusions
from picsift.catalogue.labels import assignments, label_pages, label_store
from picsift.catalogue.labels.assignments import PhotoLabels
from picsift.catalogue.labels.label_store import Rule
from picsift.catalogue.paths import AnyPath, canonical, listed
from picsift.errors import InputError
from picsift.indexer.scan import Skipped, scan
from picsift.labels.label_lists import LabelList, labels_and_examples
from picsift.labels.maths.classifier import PromptClassifier
from picsift.labels.prompts import LabelPrompts
from picsift.labels.results import Labelled, as_stored, from_predictions
from picsift.labels.set_classifiers import SetClassifiers
from picsift.labels.stored_feedback import SAMPLE, load_feedback, sample_of
from picsift.progress import OnProgress, silent
from picsift.store.models import Models
from picsift.store.photo_vectors import PhotoVectors
from picsift.store.queries import PhotoTerm, reading_notes
from picsift.store.results import Results
from picsift.store.storage import Storage
from picsift.vectors import Vectors

Paths = AnyPath | Iterable[AnyPath]


class Targets(NamedTuple):
    """The files to classify, with their embeddings.

    `files` has each file's path, its id if it is in the library, and its row of `vectors`.
    """

    files: Sequence[tuple[Path, int | None, int]]
    photos: Sequence[PhotoTerm]  # one for each row
    vectors: Vectors
    notes: list[str]
    total: int  # the number of files, of which `files` may be one page


@dataclass(frozen=True)
class PhotoLabeller:
    storage: Storage
    models: Models
    vectors: PhotoVectors
    prompts: LabelPrompts
    classifiers: SetClassifiers

    def classify(
        self,
        labels: LabelList = (),
        paths: Paths | None = None,
        *,
        examples: AnyPath | None = None,
        templates: Sequence[str] = (),
        multi: bool = False,
        allow_none: bool = False,
        taught_by: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        progress: OnProgress = silent,
    ) -> Results[Labelled]:
        """Return `labels` for the files and folders in `paths`, or else for the library's photos.

        Nothing is stored. A bare name is put into `templates`, which hold `{}`, and a sentence is
        used as it is. `examples` is a folder with one subfolder for each label. `multi` gives every
        label that applies, and `allow_none` gives none where none fits. `taught_by` names a saved
        set whose corrections are applied too. `limit` and `offset` select a page of the results.
        """
        rule = Rule(multi, allow_none, tuple(templates))
        chosen, example_labels = labels_and_examples(labels, examples, rule)
        targets = self.targets(paths, progress, limit, offset)
        embedder, names = self.models.embedder(progress), [label.name for label in chosen]
        space = self.models.images(embedder)

        feedback, indices = self._feedback_of(taught_by, names)
        example_paths, example_vectors, unread = self.vectors.of_files(
            embedder, list(example_labels), progress
        )
        embedded = load_feedback(space, feedback, indices, with_rejections=multi)
        embedded = embedded.with_examples(
            example_vectors, [example_labels[path] for path in example_paths]
        )
        sample = targets.vectors[:: 1 + len(targets.vectors) // SAMPLE]
        if embedded and (paths is None or taught_by):
            sample = sample_of(space)
        prompts = self.prompts.vectors(embedder, chosen, rule, progress)
        classifier = PromptClassifier(
            prompts, embedded, sample, scale=embedder.info.logit_scale, multi=multi
        )
        matches = None
        if rule.by_threshold:
            matches = self.prompts.match_logits(
                embedder, targets.photos, targets.vectors, chosen, prompts, progress
            )
        predicted = classifier.label(targets.vectors, matches)

        by_id = {label_id: names[at] for label_id, at in indices.items()}
        answers = (
            as_stored(path, i, feedback[i], by_id)
            if i in feedback and feedback[i].confirmed
            else from_predictions(path, i, predicted, row, names)
            for path, i, row in targets.files
        )
        notes = [*targets.notes, *_skip_notes(unread)]
        notes += reading_notes(embedder, (text for label in chosen for text in label.texts))
        return Results(answers, notes + embedder.notes, targets.total)

    def label_with(
        self, name: str, paths: Paths, *, progress: OnProgress = silent
    ) -> Results[Labelled]:
        """Return the labels that the saved set `name` gives the files and folders in `paths`.

        The set's corrections apply. The files are not added to the library.
        """
        with self.storage.catalogue.reading() as db:
            label_set = label_store.named(db, name)
        targets, embedder = self.targets(paths, progress), self.models.embedder(progress)
        predict = self.classifiers.of(label_set, embedder, progress)
        predicted = predict(targets.photos, targets.vectors)
        names = [label.name for label in label_set.labels]
        answers = (
            from_predictions(path, i, predicted, row, names) for path, i, row in targets.files
        )
        return Results(answers, targets.notes + embedder.notes, targets.total)

    def targets(
        self, paths: Paths | None, progress: OnProgress, limit: int | None = None, offset: int = 0
    ) -> Targets:
        """Return a page of the files at `paths`, or else of the library's, with embeddings."""
        if paths is None:
            return self._library_targets(progress, limit, offset)
        embedder = self.models.embedder(progress)
        read, vectors, skipped = self.vectors.of_files(embedder, photos_at(paths), progress)
        if not read:
            raise InputError(f"{skipped[0].path} cannot be read: {skipped[0].reason}.")
        rows = range(len(read))[offset:][:limit]
        page = [(Path(read[row]), None, row) for row in rows]
        return Targets(page, read, vectors, _skip_notes(skipped), len(read))

    def _library_targets(self, progress: OnProgress, limit: int | None, offset: int) -> Targets:
        space = self.models.images(self.models.ready(progress))
        with self.storage.catalogue.reading() as db:
            page, total = label_pages.embedded_files(db, space.fingerprint, limit, offset)
        ids, vectors = space.vectors(sorted({photo_id for _, photo_id in page}))
        rows = {photo_id: row for row, photo_id in enumerate(ids)}
        found = [(path, i, rows[i]) for path, i in page if i in rows]
        return Targets(found, ids, vectors, [], total)

    def _feedback_of(
        self, name: str | None, names: list[str]
    ) -> tuple[dict[int, PhotoLabels], dict[int, int]]:
        """Return a set's feedback by photo id, and the index in `names` of each label id."""
        if name is None:
            return {}, {}
        with self.storage.catalogue.reading() as db:
            label_set = label_store.named(db, name)
            feedback = assignments.with_feedback(db, label_set.id)
        indices = {each.casefold(): at for at, each in enumerate(names)}
        folded = ((label_id, each.casefold()) for label_id, each in label_set.names.items())
        return feedback, {label_id: indices[each] for label_id, each in folded if each in indices}


def _skip_notes(skipped: Iterable[Skipped]) -> list[str]:
    return [f"Skipped {each.path}: {each.reason}." for each in skipped]


def photos_at(paths: Paths) -> list[str]:
    """Return the given files, and the photos in the given folders, each once."""
    found: list[str] = []
    for path in map(canonical, listed(paths)):
        if os.path.isfile(path):
            found.append(path)
        elif os.path.isdir(path):
            found += sorted(scan([path], Exclusions()).photos)
        else:
            raise InputError(f"There is no folder or file at {path}.")
    if not found:
        raise InputError("There are no photos there.")
    return list(dict.fromkeys(found))
