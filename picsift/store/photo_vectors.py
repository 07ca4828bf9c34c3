"""Embed the photos that a user names, in the library or not, without adding them."""

import math
import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from picsift.catalogue.indexing import stored_vectors
from picsift.catalogue.indexing.packing import packed, unpacked
from picsift.catalogue.media import files, photos
from picsift.catalogue.paths import AnyPath, canonical
from picsift.embedder import Embedder
from picsift.errors import InputError, UnreadablePhoto
from picsift.extractors.scene import Scene
from picsift.findings import Box, Regions, Vector
from picsift.indexer.pipeline import visit_here
from picsift.indexer.placeholders import is_local_file
from picsift.indexer.scan import Skipped
from picsift.indexer.visits import Visit
from picsift.maths.region_codec import RegionCodec
from picsift.photos.sizing import cropped
from picsift.progress import OnProgress, Progress, silent
from picsift.store.models import Models
from picsift.store.queries import PhotoTerm, RawVector, checked, listed_photos, reading_notes
from picsift.store.storage import Storage
from picsift.vectors import Vectors

_KEPT_REGIONS = 20_000  # files, at 2 kB each

_GONE = "The photo to compare with (number {}) is not in the library: it may have been forgotten."


@dataclass(frozen=True)
class PhotoVectors:
    storage: Storage
    models: Models
    # The packed regions of the files that `of_files` read last, by their space and path.
    _file_regions: dict[tuple[str, PhotoTerm], bytes] = field(default_factory=dict)

    def vectors(self, photo_ids: Sequence[int]) -> Vectors:
        """Return the stored unit vectors of these photo ids, as an array (n, dim)."""
        found, vectors = self.models.images(self.models.embedder()).vectors([*map(int, photo_ids)])
        if len(found) < len(photo_ids):
            raise InputError("Some of these photos have not been embedded with this model.")
        return vectors

    def embed(
        self,
        texts: str | Iterable[str] = (),
        photos: PhotoTerm | Iterable[PhotoTerm] = (),
        *,
        progress: OnProgress = silent,
    ) -> Vectors:
        """Return a unit vector for each text, and then for each photo, as an array (n, dim).

        A photo is an id, a result, an image, or the path of any file, which is not added. The
        vectors can be compared with those of `vectors` and `export_vectors` by their dot product.
        """
        embedder = self.models.embedder(progress)
        typed = [*map(checked, [texts] if isinstance(texts, str) else texts)]
        reading_notes(embedder, typed)  # refuses a text of which the model reads nothing
        rows = [*embedder.embed_texts(typed, progress)] if typed else []
        rows += [self.of_photo(photo, embedder, progress) for photo in listed_photos(photos)]
        return np.array(rows, np.float32).reshape(-1, embedder.info.dim)

    def codec(self, embedder: Embedder) -> RegionCodec | None:
        """Return the library's region codec or else a shipped one, without ever fitting one."""
        return self.models.spaces_for_text(embedder).codec or RegionCodec.shipped(
            embedder.info.image_fingerprint
        )

    def regions(self, embedder: Embedder, named: Sequence[PhotoTerm]) -> list[Vectors | None]:
        """Return the region vectors of library photos, and of files that `of_files` has read."""
        stored, codec = self.models.spaces_for_text(embedder).regions, self.codec(embedder)
        parts = stored.parts([each for each in named if isinstance(each, int)]) if stored else {}
        space, width = embedder.info.image_fingerprint, codec.axes.shape[1] if codec else 0

        def of(photo: PhotoTerm) -> Vectors | None:
            if isinstance(photo, int):
                return parts[photo].vectors if photo in parts else None
            blob = self._file_regions.get((space, os.fspath(photo)))
            return unpacked(blob, width) if blob else None

        return [*map(of, named)]

    def of_photo(
        self,
        photo: PhotoTerm | RawVector,
        embedder: Embedder,
        progress: OnProgress,
        *,
        crop: Box | None = None,
    ) -> Vectors:
        if isinstance(photo, RawVector):
            if crop:
                raise InputError("A crop is cut from a photo, not from a vector.")
            return _unit(photo, embedder.info.dim)
        if crop:
            return self._of_crop(photo, crop, embedder, progress)
        if isinstance(photo, int):
            _, vectors = self.models.images(embedder).vectors([photo])
            if not len(vectors):
                raise InputError(_GONE.format(photo))
            # A provisional vector would favour the other photos that have provisional ones.
            if paths := self._files_if_first_look(photo, embedder):
                vectors = np.vstack([self.of_files(embedder, paths[:1], progress)[1], vectors])
        else:
            path = _existing_file(photo)
            _, vectors, skipped = self.of_files(embedder, [path], progress)
            if skipped:
                raise InputError(f"{path} cannot be read: {skipped[0].reason}.")
        vector: Vectors = vectors[0]
        return vector

    def _files_if_first_look(self, photo_id: int, embedder: Embedder) -> list[str]:
        with self.storage.catalogue.reading() as db:
            if stored_vectors.of_photo(db, photo_id, embedder.info.image_fingerprint) is not None:
                return []
            return [path for path in files.showing(db, [photo_id]) if is_local_file(path)]

    def _of_crop(
        self, photo: PhotoTerm, crop: Box, embedder: Embedder, progress: OnProgress
    ) -> Vectors:
        if isinstance(photo, int):
            with self.storage.catalogue.reading() as db:
                known = files.of_photos(db, [photo], missing=True)
            if not known:
                raise InputError(_GONE.format(photo))
            photo = next((f.path for f in known[photo] if f.path.is_file()), known[photo][0].path)
        path = _existing_file(photo)
        # Decoded so large that the part still fills the model's view.
        side = embedder.info.image_size / max(min(crop[2] - crop[0], crop[3] - crop[1]), 0.05)
        try:
            with self.storage.decoders.opened(path, round(side)) as media:
                part = cropped(media.photo().image, crop)
        except UnreadablePhoto as error:
            raise InputError(f"{path} cannot be read: {error}.") from error
        vector: Vectors = embedder.embed_images([part], progress)[0]
        return vector

    def of_files(
        self, embedder: Embedder, paths: Sequence[str], progress: OnProgress
    ) -> tuple[list[str], Vectors, list[Skipped]]:
        """Embed files, reusing stored vectors. Return the paths read, vectors and skipped files."""
        codec, space = self.codec(embedder), embedder.info.image_fingerprint
        scene, found = Scene(embedder, lambda _: codec), dict[str, Vectors]()
        for key in [*self._file_regions][:-_KEPT_REGIONS]:
            self._file_regions.pop(key, None)

        def keep(path: str, regions: ArrayLike | None) -> None:
            self._file_regions.pop((space, path), None)
            if regions is not None and np.size(regions):
                self._file_regions[space, path] = packed(np.asarray(regions, np.float32))

        def plan(visit: Visit) -> list[Scene]:
            with self.storage.catalogue.reading() as db:
                photo_id = photos.with_digest(db, visit.digest)
                stored = stored_vectors.of_photo(db, photo_id, space)
            if stored is None or photo_id is None:
                return [scene]
            keep(visit.path, self.regions(embedder, [photo_id])[0])
            found[visit.path] = stored
            return []

        skipped, done = [], 0
        work = visit_here(
            self.storage.decoders,
            map(Visit, paths),
            plan,
            lambda: embedder.image_tower(progress),
            progress,
        )
        with closing(work):
            for outcome in work:
                if isinstance(outcome, Skipped):
                    skipped.append(outcome)
                elif outcome:
                    skipped += [Skipped(Path(outcome.path), why) for why in outcome.failed.values()]
                    for each in outcome.found.get(scene.name, ()):
                        if isinstance(each, Vector):  # it comes before the regions, if any
                            found[outcome.path] = each.vector
                            keep(outcome.path, None)
                        elif isinstance(each, Regions):
                            keep(outcome.path, each.vectors)
                done += bool(outcome)
                progress(Progress("Reading photos", done, len(paths)))
        read = [path for path in paths if path in found]
        vectors = np.array([found[path] for path in read], np.float32)
        return read, vectors.reshape(-1, embedder.info.dim), skipped


def _existing_file(photo: AnyPath) -> str:
    if not os.path.isfile(path := canonical(photo)):
        raise InputError(f"There is no photo at {path}.")
    return path


def _unit(raw: RawVector, width: int) -> Vectors:
    if len(raw.values) != width:
        raise InputError(f"This model's vectors have {width} numbers, not {len(raw.values)}.")
    length = math.hypot(*raw.values)
    if not 0 < length < math.inf:
        raise InputError("A vector's numbers must be finite, and not all 0.")
    return np.asarray(np.array(raw.values) / length, np.float32)
