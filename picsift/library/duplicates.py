"""Report duplicates. Nothing is ever deleted."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from picsift.analysis.duplicates import find_duplicates
from picsift.indexer import entries
from picsift.indexer.entries import Entry
from picsift.indexer.qdrant.payload import seconds
from picsift.library.browsing import Browsing
from picsift.progress import OnProgress, Progress, silent


@dataclass(frozen=True)
class Duplicates:
    """Files with the same bytes, copies of one picture, or a burst. The best quality is first."""

    kind: Literal["exact", "copy", "similar"]
    photos: tuple[Entry, ...]

    @property
    def paths(self) -> list[Path]:
        return [photo.path for photo in self.photos]


class DuplicateFinding(Browsing):
    def duplicates(self, *, progress: OnProgress = silent) -> list[Duplicates]:
        embedder = self._ready(progress)
        progress(Progress("Comparing photos"))
        files: dict[int, list[Entry]] = {}
        with self._catalogue.reading() as db:
            for entry in sorted(entries.every(db), key=_quality):
                files.setdefault(entry.id, []).append(entry)
            signatures = entries.signatures(db)
        ids, vectors = self._vectors(embedder, list(files))
        taken = [files[i][0].taken_at for i in ids]
        groups = find_duplicates(
            vectors,
            [signatures[i] for i in ids],
            lambda row: Image.open(io.BytesIO(self.thumbnail(ids[row]))),
            np.array([seconds(moment) if moment else np.nan for moment in taken], np.float64),
            progress=progress,
        )
        return [Duplicates("exact", tuple(same)) for same in files.values() if len(same) > 1] + [
            Duplicates(group.kind, tuple(file for row in group.rows for file in files[ids[row]]))
            for group in groups
        ]


def _quality(entry: Entry) -> tuple[int, bool, int, int]:
    """Most pixels, then the one that kept its date, most bytes, and a name without " (copy)"."""
    return -entry.width * entry.height, not entry.taken_at, -entry.size, len(entry.path.name)
