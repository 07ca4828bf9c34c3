"""Small, quick looks at a library, for a program that shows it page by page."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Literal

import numpy as np

from picsift.indexer import entries, folders, listings
from picsift.indexer.decoder_process import DecoderProcess
from picsift.indexer.entries import Entry
from picsift.indexer.paths import AnyPath
from picsift.indexer.stages import contents
from picsift.library.core import Core, disk_errors
from picsift.library.filters import EVERYTHING, Filter
from picsift.library.results import Results
from picsift.progress import silent


class Listing(Core):
    def browse(
        self,
        *,
        where: Filter = EVERYTHING,
        sort: Literal["added", "date"] = "added",
        limit: int = 100,
        offset: int = 0,
    ) -> Results[Entry]:
        """One file for each photo, newest first. With a filter, `total` counts all that pass."""
        among = None
        if where != EVERYTHING:
            embedder = self._ready(silent, missing=where.missing)
            with self._catalogue.reading() as db:
                conditions, most = where.conditions(db), listings.highest_id(db)
            anywhere = np.ones(embedder.info.dim, np.float32)
            passed = self._replica(embedder, silent).nearest(anywhere, most, conditions)
            among = [photo_id for photo_id, _ in passed]
        with self._catalogue.reading() as db:
            ids = listings.page(db, among, by_date=sort == "date", limit=limit, offset=offset)
            files = where.files(db, ids)
        total = None if among is None else len(among)
        return Results((files[i][0] for i in ids if i in files), total=total)

    def photos_by_id(self, photo_ids: Sequence[int]) -> dict[int, Entry]:
        """One file for each of these photos that the library still has."""
        with self._catalogue.reading() as db:
            found = entries.of_photos(db, photo_ids, missing=True)
        return {photo_id: files[0] for photo_id, files in found.items()}

    def files_of(self, photo_ids: Sequence[int]) -> list[Path]:
        """Every path at which these photos have been seen."""
        with self._catalogue.reading() as db:
            found = entries.of_photos(db, photo_ids, missing=True)
        return [file.path for files in found.values() for file in files]

    def folders(self) -> list[Path]:
        """The folders and single files that the library follows."""
        with self._catalogue.reading() as db:
            return [Path(folder) for folder in folders.followed(db)]

    def missing_files(self) -> list[Path]:
        with self._catalogue.reading() as db:
            return [Path(path) for path in listings.missing_paths(db)]

    def revision(self) -> tuple[int, str]:
        """Differs once any process has changed the photos, their labels or the model."""
        with self._catalogue.reading() as db:
            return listings.last_change(db), self._model_name()

    @disk_errors()
    def preview(self, path: AnyPath) -> bytes:
        """The thumbnail of any file, which is not added."""
        with closing(DecoderProcess()) as decoder:
            return decoder.decode(contents(os.fspath(path))[0], 224).thumbnail
