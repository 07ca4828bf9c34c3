"""List people and their faces, and recognise them in a picture from outside the library."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from picsift.catalogue import Db
from picsift.catalogue.paths import AnyPath
from picsift.catalogue.people import decisions, faces, listing, names
from picsift.catalogue.people.listing import Face, Person
from picsift.errors import InputError, UnreadablePhoto
from picsift.findings import Box, FoundFace
from picsift.people.face_pass import FacePass, require_on
from picsift.people.group_updates import stored_face_threshold
from picsift.progress import OnProgress, silent
from picsift.store.storage import Storage

Who = int | str

_MERGE_CANDIDATES = 300  # merges are suggested only for this many of the leading people
_SELDOM_TOGETHER = 3  # mirrors and collages may repeat a person in one photo of three
_LARGEST_ID = 2**63 - 1


@dataclass(frozen=True)
class Resemblance:
    """A face in a picture. `person` is None if not even the `nearest` passes the threshold."""

    box: Box
    portrait: bytes
    person: Person | None
    nearest: Person | None
    score: float


@dataclass(frozen=True)
class PeopleDirectory:
    storage: Storage
    face_pass: FacePass

    def people(self, *, hidden: bool = False) -> list[Person]:
        """Return the visible people, or else the `hidden` ones, those with most photos first.

        The list is empty while face detection is off.
        """
        with self.storage.catalogue.reading() as db:
            return [each for each in listing.people(db) if each.hidden == hidden]

    def person(self, person: Who) -> Person:
        """Return a person by id or name. A merged person's id gives the person that remains."""
        with self.storage.catalogue.reading() as db:
            return person_of(db, person)

    def faces_of(self, people: Iterable[int]) -> list[Face]:
        """Return the faces of the people with these ids, the latest photo first."""
        with self.storage.catalogue.reading() as db:
            return listing.faces(db, "person_id", people)

    def faces_in(self, photos: Iterable[int]) -> list[Face]:
        """Return all faces in the photos with these ids, from left to right, assigned or not."""
        with self.storage.catalogue.reading() as db:
            return listing.faces(db, "photo_id", photos)

    def moments_of(self, people: Iterable[Who], videos: Iterable[int]) -> dict[int, list[float]]:
        """Return, by video id, the seconds at which `videos` show `people`, the best first."""
        with self.storage.catalogue.reading() as db:
            return listing.moments(db, [*map(str, people)], videos)

    def face(self, face: int) -> Face:
        """Return the face with this id. Raises `InputError` if there is none."""
        with self.storage.catalogue.reading() as db:
            return faces_by_id(db, [face])[0]

    def portrait(self, face: int) -> bytes | None:
        """Return a small square WebP of the face with this id, or None if there is none."""
        with self.storage.catalogue.reading() as db:
            return faces.portrait(db, face) if face <= _LARGEST_ID else None

    def likely_merges(self, limit: int = 20) -> list[tuple[Person, Person]]:
        """Return up to `limit` pairs of people who may be one person, the likeliest first."""
        from picsift.catalogue.people import stored_face_arrays
        from picsift.people.maths.lookalikes import likely_merges

        with self.storage.catalogue.reading() as db:
            shown = sorted(self.people(), key=lambda each: each.name is None)
            people, matching = {each.id: each for each in shown}, stored_face_threshold(db)
            if not (people and matching):
                return []
            leading = min(sum(map(_is_known, shown)), _MERGE_CANDIDATES)
            _, all_faces = stored_face_arrays.read(db)
            pairs = likely_merges(all_faces, np.array(list(people)), leading, matching)
            distinct = decisions.distinctions(db)
            worth_asking = (
                (one, other)
                for one, other in ((people[a], people[b]) for a, b in pairs)
                if not other.name
                and (one.name or other.photos > 1)
                and {one.id, other.id} not in distinct
                and listing.together(db, one.id, other.id) * _SELDOM_TOGETHER
                <= min(one.photos, other.photos)
            )
            return list(itertools.islice(worth_asking, limit))

    def who_is(self, picture: AnyPath, *, progress: OnProgress = silent) -> list[Resemblance]:
        """Return each face in the file `picture`, which is not added, and the person it matches."""
        from picsift.catalogue.people import stored_face_arrays
        from picsift.maths.face_pairing import paired
        from picsift.people.maths.lookalikes import means

        found = self.read(picture, progress)
        with self.storage.catalogue.reading() as db:
            people, matching = listing.people(db), stored_face_threshold(db)
            _, all_faces = stored_face_arrays.read(db)
        if not (found and people and matching and all_faces.vectors.any()):
            return [Resemblance(f.box or (0, 0, 1, 1), f.portrait, None, None, 0) for f in found]
        ids = np.array([each.id for each in people])
        scores = np.array([face.vector for face in found]) @ means(all_faces, ids)[0].T
        # A known person ranks above a single ungrouped face of theirs.
        known = np.array([_is_known(each) for each in people])
        # As in grouping, an unclear face cannot match such a single face.
        allowed = known | np.array([[face.clear] for face in found])
        passing = np.where(allowed & (scores > matching.threshold), scores + 1 + known, -1)
        chosen = paired(passing.astype(np.float32), 0)
        return [
            Resemblance(
                face.box or (0, 0, 1, 1),
                face.portrait,
                people[chosen[row]] if row in chosen else None,
                people[column := chosen.get(row, int(scores[row].argmax()))],
                float(scores[row, column]),
            )
            for row, face in enumerate(found)
        ]

    def read(self, picture: AnyPath, progress: OnProgress) -> list[FoundFace]:
        """Detect and embed a picture's faces, with the model that embedded the library's."""
        extractor = self.face_pass.extractor()
        with self.storage.catalogue.reading() as db:
            if faces.current_space(db) != extractor.version:
                raise InputError("The library's faces are another model's: find people again.")
        extractor.model.files(progress)
        try:
            with self.storage.decoders.opened(picture, extractor.needs.side) as media:
                return [face for face in extractor.extract(media) if face.vector is not None]
        except UnreadablePhoto as error:
            raise InputError(f"{picture} cannot be read: {error}") from error


def _is_known(person: Person) -> bool:
    return bool(person.name) or person.photos > 1


def person_of(db: Db, person: Who) -> Person:
    require_on(db)
    found = names.resolve(db, str(person))
    if shown := listing.people(db, [found] if found else []):
        return shown[0]
    if str(person).isdecimal():
        raise InputError(f"The library has no person number {person}.")
    raise InputError(f"Nobody in the library is called “{person}”.")


def faces_by_id(db: Db, ids: Sequence[int]) -> list[Face]:
    found = listing.faces(db, "id", ids)
    if absent := {*ids} - {face.id for face in found}:
        raise InputError(f"The library has no face number {min(absent)}.")
    if not found:
        raise InputError("No face is given.")
    return found
