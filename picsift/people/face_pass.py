"""Turn face detection on and off, and group the faces that it finds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from picsift.adding.library_indexer import LibraryIndexer
from picsift.adding.passes import BackgroundPass, Passes
from picsift.catalogue import Db, scrubbing
from picsift.catalogue.database import set_setting, setting
from picsift.catalogue.indexing import due, stored_findings
from picsift.catalogue.people import decisions, listing
from picsift.catalogue.people import faces as stored_faces
from picsift.errors import InputError
from picsift.extractors.faces.models import FaceModel, chosen_folder
from picsift.findings import FACES, Finding, FoundFace
from picsift.indexer.passes import Step
from picsift.people.group_updates import group_new_faces
from picsift.progress import OnProgress, silent
from picsift.store.storage import Storage

if TYPE_CHECKING:
    from picsift.extractors.faces.extractor import Faces

_ABOUT = (
    "Groups faces into people. What it keeps of each face is deleted when it is turned off. "
    "Downloads two models once (39 MB)."
)
_STORAGE_NOTICE = (
    "For each face, the library keeps its place in the photo, a small portrait and numbers that "
    "tell faces apart. None of it leaves this computer, and turning faces off deletes it."
)


@dataclass(frozen=True)
class FaceStatus:
    """The state of face detection. `waiting` is true while some photos are unprocessed.

    `revision` changes whenever the groups may have changed.
    """

    on: bool
    waiting: bool
    revision: str


class FacePass:
    def __init__(self, storage: Storage, passes: Passes, indexer: LibraryIndexer) -> None:
        self._catalogue, self._passes, self._indexer = storage.catalogue, passes, indexer
        self._erase_traces = storage.erase_traces
        passes.offer(
            BackgroundPass(
                name=FACES,
                about=_ABOUT,
                on_by_default=False,
                step=lambda _: self._step(),
                on_turned=self._on_switched,
            )
        )

    def terms(self) -> list[str]:
        """Return sentences that say what `find_people` will download and store, to show first."""
        return [FaceModel(chosen_folder()).source(), _STORAGE_NOTICE]

    def status(self) -> FaceStatus:
        """Return whether face detection is on, and whether photos are waiting for it."""
        with self._catalogue.reading() as db:
            on = listing.is_on(db)
            return FaceStatus(on, on and listing.any_due(db), setting(db, "faces.settled") or "")

    def find(self, *, wait: bool = True, progress: OnProgress = silent) -> list[str]:
        """Turn face detection on, run it on the library, and return notes for the user.

        From then on, `index` runs it on new photos. The detector and recogniser come from the
        folder $PICSIFT_FACE_MODEL, or else are the default ones. Without `wait`, the photos are
        left to the next `index` or `catch_up`.
        """
        from picsift.extractors.faces.extractor import Faces

        model = FaceModel(chosen_folder())
        model.files(progress)
        Faces(model).networks().check()  # so that a model which cannot run turns nothing on
        self._passes.turn(FACES, True)
        return self._indexer.catch_up(only=FACES, progress=progress) if wait else []

    def forget(self, *, names: bool = False) -> None:
        """Turn faces off, and delete every face vector and portrait.

        Names and corrections stay for when faces are turned on again, unless `names` is true.
        """
        if names:
            with self._catalogue.writing() as db:
                decisions.erase(db)
        self._passes.turn(FACES, False)

    def extractor(self) -> "Faces":
        with self._catalogue.reading() as db:
            require_on(db)
            return self._faces(db)

    def _on_switched(self, on: bool) -> None:
        with self._catalogue.writing() as db:
            set_setting(db, "faces.folder", (on and chosen_folder()) or "")
            if on:
                due.register(db, FACES, self._faces(db).version)
            else:
                stored_faces.erase(db)
                stored_findings.erase(db, FACES)
                scrubbing.request_scrub(db)
        if not on:
            self._erase_traces()

    def _faces(self, db: Db) -> "Faces":
        from picsift.extractors.faces.extractor import Faces

        return Faces(FaceModel(chosen_folder() or setting(db, "faces.folder") or None))

    def _step(self) -> Step:
        with self._catalogue.reading() as db:
            faces = self._faces(db)

        def store(db: Db, photo_id: int, found: Sequence[Finding]) -> None:
            found_faces = [each for each in found if isinstance(each, FoundFace)]
            stored_faces.store(db, photo_id, found_faces, faces.version)

        def group(progress: OnProgress) -> None:
            with self._catalogue.writing() as db:
                if due.version(db, FACES) == faces.version:
                    published = json.dumps(faces.model.published_threshold())
                    set_setting(db, "faces.published", published)
                    group_new_faces(db, progress)

        return Step(faces, prepare=faces.model.files, store=store, follow_up=group)


def require_on(db: Db) -> None:
    if not listing.is_on(db):
        raise InputError("Faces are off in this library: find people first.")
