"""The vectors of photos that a user names, in the library or not. Nothing is added."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from picsift.catalogue import files, photos, stored_vectors
from picsift.catalogue.paths import canonical
from picsift.embedder import Embedder
from picsift.errors import InputError, UnreadablePhoto
from picsift.extractors.scene import Scene
from picsift.findings import Box, Vector
from picsift.indexer.pipeline import visit_here
from picsift.indexer.scan import Skipped
from picsift.indexer.visits import Visit
from picsift.library.models import Models
from picsift.library.queries import PhotoTerm
from picsift.library.storage import Storage
from picsift.photos.sizing import cropped
from picsift.progress import OnProgress, Progress
from picsift.vectors import Vectors


@dataclass(frozen=True)
class PhotoVectors:
    storage: Storage
    models: Models

    def vectors(self, photo_ids: Sequence[int]) -> Vectors:
        """The photos' stored unit vectors, (n, dim)."""
        found, vectors = self.models.images(self.models.embedder()).vectors(photo_ids)
        if len(found) < len(photo_ids):
            raise InputError("Some of these photos have not been embedded with this model.")
        return vectors

    def of_photo(
        self, photo: PhotoTerm, embedder: Embedder, progress: OnProgress, *, crop: Box | None = None
    ) -> Vectors:
        if crop:
            return self._of_crop(photo, crop, embedder, progress)
        if isinstance(photo, int):
            _, vectors = self.models.images(embedder).vectors([photo])
            if not len(vectors):
                raise InputError(f"The library has no photo number {photo}.")
        else:
            path = canonical(photo)
            if not os.path.isfile(path):
                raise InputError(f"There is no photo at {path}.")
            _, vectors, skipped = self.of_files(embedder, [path], progress)
            if skipped:
                raise InputError(f"{path} cannot be read: {skipped[0].reason}.")
        vector: Vectors = vectors[0]
        return vector

    def _of_crop(
        self, photo: PhotoTerm, crop: Box, embedder: Embedder, progress: OnProgress
    ) -> Vectors:
        if isinstance(photo, int):
            with self.storage.catalogue.reading() as db:
                known = files.of_photos(db, [photo], missing=True)
            if not known:
                raise InputError(f"The library has no photo number {photo}.")
            photo = next((f.path for f in known[photo] if f.path.is_file()), known[photo][0].path)
        path = canonical(photo)
        if not os.path.isfile(path):
            raise InputError(f"There is no photo at {path}.")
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
        """The readable `paths` in order, their vectors, and the rest. Stored vectors are reused."""
        scene, space = Scene(embedder), embedder.info.image_fingerprint
        found: dict[str, Vectors] = {}

        def plan(visit: Visit) -> list[Scene]:
            with self.storage.catalogue.reading() as db:
                stored = stored_vectors.of_photo(db, photos.with_digest(db, visit.digest), space)
            if stored is None:
                return [scene]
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
                        if isinstance(each, Vector) and each.space == space:
                            found[outcome.path] = each.vector
                done += bool(outcome)
                progress(Progress("Reading photos", done, len(paths)))
        read = [path for path in paths if path in found]
        vectors = np.array([found[path] for path in read], np.float32)
        return read, vectors.reshape(-1, embedder.info.dim), skipped
