"""A library's captions, confirmed labels and stored vectors, as data to train on or to audit."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from picsift.catalogue.indexing import stored_vectors
from picsift.catalogue.media import captions, files, photos
from picsift.embedder.storage import file_digest
from picsift.errors import InputError
from picsift.maths.label_errors import doubt_labels
from picsift.progress import OnProgress, silent
from picsift.recognition.enrolment import GroupEnrolment
from picsift.store.models import Models
from picsift.store.storage import Storage
from picsift.tables import TableRow, captions_of
from picsift.vectors import Vectors

if TYPE_CHECKING:
    from picsift.finetune import Audit, Data

# Sources of data that name a part of the library, in place of a path.
CONFIRMED = "labels:"
CAPTIONED = "library:captions"


def is_library_source(data: "Data") -> bool:
    """Whether the source is `labels:SET` or `library:captions`, and has not been read yet."""
    from picsift.finetune.data.kinds import LibraryData

    source = data.source
    if isinstance(data, LibraryData) or not isinstance(source, str) or os.path.exists(source):
        return False
    return source == CAPTIONED or source.startswith(CONFIRMED)


def set_named(data: "Data") -> str | None:
    """Return the label set that a library source names, or None for the captioned photos."""
    return None if data.source == CAPTIONED else str(data.source).removeprefix(CONFIRMED)


@dataclass(frozen=True)
class TrainingData:
    storage: Storage
    models: Models
    enrolment: GroupEnrolment

    def count_captioned(self) -> int:
        """Return how many photos have a caption from a table or a description in their metadata."""
        with self.storage.catalogue.reading() as db:
            return captions.count_captioned(db)

    def training_data(self, name: str | None = None) -> "Data":
        """Return data for `picsift.finetune`, with the vectors that the library has stored.

        It holds the confirmed labels of the set `name` as groups, or else the captioned photos.
        """
        from picsift.finetune.data.kinds import LibraryData
        from picsift.finetune.data.sources import DataRows

        if name is None:
            entries = self._captioned()
            rows = DataRows(CAPTIONED, "captioned photos", [row for _, row in entries])
        else:
            entries = self._confirmed(name)
            found = [row for _, row in entries]
            rows = DataRows(CONFIRMED + name, "confirmed labels", found, kind="groups")
        fingerprint = self.models.embedder().info.image_fingerprint
        by_tower = {fingerprint: self._vectors(fingerprint, {Path(r.name): i for i, r in entries})}
        return LibraryData(
            source=rows.source, rows=rows, stored=lambda tower, _: by_tower.get(tower, {})
        )

    def audit(self, data: "Data | str | Path", *, progress: OnProgress = silent) -> "Audit":
        """Return an audit of `data` or "labels:SET": wrong labels and captions, outliers, leaks.

        Photos that the library has are not embedded again, and no others are added to it.
        """
        from picsift.finetune import audit
        from picsift.finetune.data.sources import as_data

        data = as_data(data)
        if is_library_source(data):
            data = replace(self.training_data(set_named(data)), limit=data.limit)
        embedder = self.models.embedder(progress)
        known = partial(self.stored_vectors, embedder.info.image_fingerprint)
        return audit(data, model=embedder, known=known, progress=progress)

    def doubts(self, name: str, *, progress: OnProgress = silent) -> dict[int, str]:
        """Return {photo id: suggested label} for the likely mislabelled photos of the set `name`.

        The likeliest come first. This is the audit's check of confirmed labels, on stored vectors.
        """
        from scipy.sparse import csr_array

        from picsift.finetune.data.embedding import label_vectors

        groups, embedder = self.enrolment.groups(name), self.models.embedder(progress)
        confirmed = sorted({photo_id for group in groups for photo_id in group.photo_ids})
        ids, vectors = self.models.images(embedder).vectors(confirmed)
        if not ids:
            return {}
        given = np.stack([np.isin(ids, group.photo_ids) for group in groups], axis=1)
        names = label_vectors([group.name for group in groups], embedder, progress)
        found = doubt_labels(vectors, names, csr_array(given))
        doubted = Counter(doubt.photo for doubt in found)
        return {
            ids[doubt.photo]: groups[doubt.suggested].name
            for doubt in found
            if doubted[doubt.photo] == given[doubt.photo].sum()  # none of its labels fits
        }

    def _captioned(self) -> list[tuple[int, TableRow]]:
        """Return a (photo id, row) pair for each captioned photo."""
        from picsift.finetune.data.label_column import labels_among
        from picsift.finetune.data.splits import split_named

        with self.storage.catalogue.reading() as db:
            found = captions.captioned(db)
        if not found:
            raise InputError("No photo in the library has a caption: add a table of captions.")
        entries = []
        for each in found:
            texts, split = captions_of(each.captions), split_named(each.split) or ""
            labels = labels_among(each.cells, texts)
            row = TableRow("", str(each.path), each.path, texts, split, labels=labels)
            entries.append((each.photo_id, row))
        return entries

    def _confirmed(self, name: str) -> list[tuple[int, TableRow]]:
        """Return a (photo id, row) pair for each confirmed label, with the label as the caption."""
        if not (groups := self.enrolment.groups(name)):
            raise InputError(f"No photo has a confirmed label in “{name}”: confirm or enrol some.")
        ids = sorted({photo_id for group in groups for photo_id in group.photo_ids})
        with self.storage.catalogue.reading() as db:
            found = files.of_photos(db, ids, missing=True)
        paths = {i: min(same, key=lambda file: file.missing).path for i, same in found.items()}
        return [
            (i, TableRow("", str(paths[i]), paths[i], (group.name,)))
            for group in groups
            for i in group.photo_ids
            if i in paths
        ]

    def stored_vectors(self, fingerprint: str, paths: Sequence[Path]) -> dict[Path, Vectors]:
        """Return an image tower's vectors of files, by hash: a copy counts, an edit does not."""
        with self.storage.catalogue.reading() as db:
            if not stored_vectors.count(db, fingerprint):
                return {}
        digests = {}
        for path in paths:
            with suppress(OSError):
                digests[path] = file_digest(path)
        with self.storage.catalogue.reading() as db:
            ids = {path: photos.with_digest(db, digest) for path, digest in digests.items()}
        return self._vectors(fingerprint, ids)

    def _vectors(self, fingerprint: str, ids: Mapping[Path, int | None]) -> dict[Path, Vectors]:
        """Return the vectors by path. The provisional ones of a first look are left out."""
        with self.storage.catalogue.reading() as db:
            found = {path: stored_vectors.of_photo(db, i, fingerprint) for path, i in ids.items()}
        return {path: vector for path, vector in found.items() if vector is not None}
