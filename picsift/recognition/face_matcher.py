"""Compare the faces in photos with each other, and with the people who have names."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from picsift.browsing.browser import PhotoBrowser
from picsift.catalogue import Db
from picsift.catalogue.media import files
from picsift.catalogue.people import listing
from picsift.embedder.calibration import Threshold
from picsift.errors import InputError
from picsift.findings import Box
from picsift.labels.labeller import Paths, photos_at
from picsift.maths.face_threshold import FaceThreshold
from picsift.people.directory import PeopleDirectory
from picsift.people.face_pass import require_on
from picsift.people.group_updates import stored_face_threshold
from picsift.progress import OnProgress, Progress
from picsift.recognition.results import Comparison, Matches, Subject
from picsift.store.queries import PhotoTerm
from picsift.store.storage import Storage
from picsift.vectors import Vectors

_RATES = 0.0001, 0.001, 0.01, 0.05, 0.1

# A face's file, photo id, box, second in a video, and embedding.
_Face = tuple[Path, int | None, Box | None, float | None, Vectors]


@dataclass(frozen=True)
class FaceMatcher:
    storage: Storage
    browser: PhotoBrowser
    people: PeopleDirectory

    def compare(
        self, first: PhotoTerm, second: PhotoTerm, rate: float, progress: OnProgress
    ) -> Comparison:
        from picsift.catalogue.people import stored_face_arrays
        from picsift.people.maths import recognition

        one, other = (self._vectors(photo, progress) for photo in (first, second))
        with self.storage.catalogue.reading() as db:
            matching = _face_threshold(db)
            pairs = recognition.pairs(stored_face_arrays.read(db)[1])
        cosines = one @ other.T

        def at(rate: float) -> Threshold:
            # Each pair of faces is another chance of a false accept.
            return pairs.at(recognition.pair_score(matching, rate / cosines.size), rate)

        trade_off = tuple(at(each) for each in _RATES if each >= pairs.lowest_rate)
        return Comparison(float(cosines.max()), at(rate), trade_off)

    def match(
        self, paths: Paths | None, rate: float, limit: int | None, offset: int, progress: OnProgress
    ) -> Matches:
        from picsift.catalogue.people import stored_face_arrays
        from picsift.people.maths import recognition

        notes: list[str] = []
        with self.storage.catalogue.reading() as db:
            matching, (ids, faces) = _face_threshold(db), stored_face_arrays.read(db)
            people = sorted(listing.people(db), key=lambda person: person.id)
            names = {each.id: each.name for each in people if each.name and not each.hidden}
            recogniser = recognition.recogniser(faces, np.array([*names], np.intp), matching, rate)
            if recogniser is None:
                raise InputError("Nobody has a name yet: name some people first.")
            read = faces.vectors.any(axis=1)
            stored = dict(zip(ids[read].tolist(), faces.vectors[read], strict=True))
            found = list(
                _faces_in_library(db, stored)
                if paths is None
                else self._faces_in_files(paths, notes, progress)
            )
        page = found[offset:][:limit]
        vectors = np.array([each[-1] for each in page], np.float32)
        return Matches(
            [Subject(path, i, row, box, at) for row, (path, i, box, at, _) in enumerate(page)],
            len(found),
            [*names.values()],
            recogniser.thresholds,
            *recogniser.identify(vectors.reshape(-1, faces.vectors.shape[1])),
            notes=notes if found else [*notes, "No face was found."],
        )

    def _vectors(self, photo: PhotoTerm, progress: OnProgress) -> Vectors:
        """Return the embeddings of a photo's clear faces, or else of all its faces."""
        path = self.browser.photo(photo).path if isinstance(photo, int) else photo
        if not os.path.isfile(path):
            raise InputError(f"There is no photo at {path}.")
        if found := self.people.read(path, progress):
            return np.array([face.vector for face in [f for f in found if f.clear] or found])
        raise InputError(f"No face was found in {path}.")

    def _faces_in_files(
        self, paths: Paths, notes: list[str], progress: OnProgress
    ) -> Iterator[_Face]:
        photos = photos_at(paths)
        for done, path in enumerate(photos):
            progress(Progress("Looking for faces", done, len(photos)))
            try:
                found = self.people.read(path, progress)
            except InputError as error:
                notes.append(str(error))
                continue
            for face in found:
                if face.vector is not None:
                    yield Path(path), None, face.box, face.at, face.vector


def _faces_in_library(db: Db, vectors: dict[int, Vectors]) -> Iterator[_Face]:
    faces = listing.faces(db, "id", vectors)
    photos = files.of_photos(db, list({face.photo_id for face in faces}))
    for face in faces:
        for file in photos.get(face.photo_id, ()):
            yield file.path, file.id, face.box, face.at, vectors[face.id]


def _face_threshold(db: Db) -> FaceThreshold:
    require_on(db)
    if matching := stored_face_threshold(db):
        return matching
    raise InputError(
        "The library has no faces yet to set a threshold by: add some photos of people."
    )
