"""Report duplicates. Nothing is ever deleted."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from picsift.analysis.duplicates import find_duplicates
from picsift.catalogue import files, photos
from picsift.catalogue.files import File
from picsift.catalogue.periods import seconds
from picsift.library.models import Models
from picsift.library.storage import Storage
from picsift.library.viewing import Viewing
from picsift.progress import OnProgress, Progress, silent


@dataclass(frozen=True)
class Duplicates:
    """Files with the same bytes, copies of one picture, or a burst. The best quality is first."""

    kind: Literal["exact", "copy", "similar"]
    photos: tuple[File, ...]

    @property
    def paths(self) -> list[Path]:
        return [photo.path for photo in self.photos]


@dataclass(frozen=True)
class DuplicateFinding:
    storage: Storage
    models: Models
    viewing: Viewing

    def duplicates(self, *, progress: OnProgress = silent) -> list[Duplicates]:
        embedder = self.models.ready(progress)
        progress(Progress("Comparing photos"))
        shown: dict[int, list[File]] = {}
        with self.storage.catalogue.reading() as db:
            for entry in sorted(files.every(db), key=_quality):
                shown.setdefault(entry.id, []).append(entry)
            signatures = photos.signatures(db)
        ids, vectors = self.models.images(embedder).vectors(list(shown))
        taken = [shown[i][0].taken_at for i in ids]
        groups = find_duplicates(
            vectors,
            [signatures[i] for i in ids],
            lambda row: Image.open(io.BytesIO(self.viewing.thumbnail(ids[row]))),
            np.array([seconds(moment) if moment else np.nan for moment in taken], np.float64),
            progress=progress,
        )
        return [Duplicates("exact", tuple(same)) for same in shown.values() if len(same) > 1] + [
            Duplicates(group.kind, tuple(file for row in group.rows for file in shown[ids[row]]))
            for group in groups
        ]


def _quality(entry: File) -> tuple[int, bool, int, int]:
    """Most pixels, then the one that kept its date, most bytes, and a name without " (copy)"."""
    return -entry.width * entry.height, not entry.taken_at, -entry.size, len(entry.path.name)
