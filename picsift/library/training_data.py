"""What people confirmed in a library, as data for fine-tuning."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING

from picsift.errors import InputError
from picsift.indexer import entries
from picsift.indexer.paths import AnyPath
from picsift.library.enrolling import Enrolling
from picsift.tables import TableRow

if TYPE_CHECKING:
    from picsift.finetune import Data

CONFIRMED = "labels:"


class TrainingData(Enrolling):
    def training_data(self, name: str) -> "Data":
        """The set's confirmed labels as groups for `picsift.finetune`, with their vectors."""
        from picsift.finetune.data.kinds import Confirmed

        groups, embedder = self.groups(name), self.embedder()
        if not groups:
            raise InputError(f"No photo has a confirmed label in “{name}”: confirm or enrol some.")
        ids = sorted({photo_id for group in groups for photo_id in group.photo_ids})
        with self._catalogue.reading() as db:
            files = entries.of_photos(db, ids, missing=True)
        paths = {i: min(same, key=lambda file: file.missing).path for i, same in files.items()}
        embedded, vectors = self._vectors(embedder, list(paths))
        return Confirmed(
            source=CONFIRMED + name,
            entries=[
                TableRow("", str(paths[i]), paths[i], (group.name,))
                for group in groups
                for i in group.photo_ids
                if i in paths
            ],
            space=embedder.info.image_fingerprint,
            vectors={paths[i]: vector for i, vector in zip(embedded, vectors, strict=True)},
        )


def with_confirmed(data: "Data", library: AnyPath | None, *, model: str | None = None) -> "Data":
    """`data` as it is, unless its source is spelled labels:SET, for a set of that library."""
    source = data.source
    if not isinstance(source, str) or not source.startswith(CONFIRMED) or os.path.exists(source):
        return data
    with TrainingData(library, model=model) as opened:
        return replace(opened.training_data(source.removeprefix(CONFIRMED)), limit=data.limit)
