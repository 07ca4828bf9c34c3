"""Look at what a library holds. Nothing here loads a model."""

import os
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from picsift.errors import InputError
from picsift.indexer import entries, folders, label_store
from picsift.indexer.decoder_process import Decoded, DecoderProcess
from picsift.indexer.entries import Entry
from picsift.indexer.stages import contents
from picsift.library.core import Core, disk_errors
from picsift.vectors import Vectors


@dataclass(frozen=True)
class Status:
    """`exclusions` pairs a folder with a glob, or a forgotten path with an empty one."""

    library: Path
    model: str
    photos: int
    files: int
    missing: int
    folders: list[Path]
    exclusions: list[tuple[Path, str]]


class Browsing(Core):
    def photos(self, *, missing: bool = False) -> list[Entry]:
        """Every file, by path. `missing` includes those that the last scan did not find."""
        with self._catalogue.reading() as db:
            return entries.every(db, missing=missing)

    def photo(self, photo_id: int) -> Entry:
        with self._catalogue.reading() as db:
            files = entries.of_photos(db, [photo_id], missing=True)
        if not files:
            raise InputError(f"The library has no photo number {photo_id}.")
        return files[photo_id][0]

    def labels_of(self, photo_ids: Sequence[int]) -> dict[int, list[str]]:
        """The labels that saved sets give these photos."""
        with self._catalogue.reading() as db:
            return label_store.names_of_photos(db, photo_ids)

    def vectors(self, photo_ids: Sequence[int]) -> Vectors:
        """The photos' stored unit vectors, (n, dim)."""
        found, vectors = self._vectors(self.embedder(), photo_ids)
        if len(found) < len(photo_ids):
            raise InputError("Some of these photos have not been embedded with this model.")
        return vectors

    @disk_errors()
    def thumbnail(self, photo_id: int) -> bytes:
        """A small upright JPEG."""
        entry = self.photo(photo_id)
        jpeg = self._thumbnails.get(entry.digest)
        if jpeg is None:
            jpeg = _decoded(entry, side=224).thumbnail
            self._thumbnails.put(entry.digest, jpeg)
        return jpeg

    def picture(self, photo_id: int, *, side: int = 1200) -> Image.Image:
        """Upright and in sRGB, reduced to no less than `side` pixels on its shorter side."""
        return _decoded(self.photo(photo_id), side=side).photo.image

    def status(self) -> Status:
        with self._catalogue.reading() as db:
            return Status(
                self.folder,
                self._model_name(),
                *entries.counts(db),
                [Path(folder) for folder in folders.followed(db)],
                [(Path(path), glob) for path, glob in folders.exclusion_rules(db)],
            )

    def disk_use(self) -> int:
        """Bytes that the library's folder takes up, dropped photos included."""
        total = 0
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with suppress(FileNotFoundError):
                    status = os.lstat(os.path.join(folder, name))
                    # Qdrant's files are sparse. Windows does not count blocks.
                    total += getattr(status, "st_blocks", status.st_size // 512) * 512
        return total


def _decoded(entry: Entry, *, side: int) -> Decoded:
    data, _ = contents(str(entry.path))
    with closing(DecoderProcess()) as decoder:
        return decoder.decode(data, side)
