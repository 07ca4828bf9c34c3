"""What people confirmed in a library, as data for fine-tuning."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from picsift.catalogue import files
from picsift.errors import InputError
from picsift.library.enrolling import Enrolling
from picsift.library.models import Models
from picsift.library.storage import Storage
from picsift.tables import TableRow

if TYPE_CHECKING:
    from picsift.finetune import Data

CONFIRMED = "labels:"


@dataclass(frozen=True)
class TrainingData:
    storage: Storage
    models: Models
    enrolling: Enrolling

    def training_data(self, name: str) -> "Data":
        """The set's confirmed labels as groups for `picsift.finetune`, with their vectors."""
        from picsift.finetune.data.kinds import Confirmed

        groups, embedder = self.enrolling.groups(name), self.models.embedder()
        if not groups:
            raise InputError(f"No photo has a confirmed label in “{name}”: confirm or enrol some.")
        ids = sorted({photo_id for group in groups for photo_id in group.photo_ids})
        with self.storage.catalogue.reading() as db:
            found = files.of_photos(db, ids, missing=True)
        paths = {i: min(same, key=lambda file: file.missing).path for i, same in found.items()}
        embedded, vectors = self.models.images(embedder).vectors(list(paths))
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
