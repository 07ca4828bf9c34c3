"""Bring the stored groups up to date after new faces, or after a decision."""

import json
from collections.abc import Sequence

from picsift.catalogue import Db, history
from picsift.catalogue.database import set_setting, setting
from picsift.catalogue.people import faces
from picsift.catalogue.people.decisions import Changes
from picsift.maths.face_threshold import FaceThreshold
from picsift.progress import OnProgress, silent


def group_new_faces(db: Db, progress: OnProgress = silent) -> None:
    """Group the new faces into people. Nothing else changes the threshold."""
    if not faces.any_fresh(db):
        return
    from picsift.catalogue.people import stored_face_arrays
    from picsift.people.maths.regrouping import update

    published = json.loads(setting(db, "faces.published") or "null")
    ids, found = stored_face_arrays.read(db)
    people, matching = update(found, stored_face_threshold(db), published, progress)
    stored_face_arrays.write(db, ids, found.people, people)
    faces.mark_grouped(db)
    kept = [faces.current_space(db), matching.threshold, matching.spread]
    set_setting(db, "faces.likeness", json.dumps(kept))
    set_setting(db, "faces.settled", str(history.latest(db)[0]))


def place(
    db: Db, moved: Sequence[int], changes: Changes | None = None, *, given_to: int | None = None
) -> None:
    """Assign the faces that a decision `moved` to people, by `regrouping.after_decision`.

    Every face that changes person is recorded in `changes`, so that undoing is exact.
    """
    matching = stored_face_threshold(db)
    if not (matching and moved):
        return
    from picsift.catalogue.people import stored_face_arrays
    from picsift.people.maths.regrouping import after_decision

    ids, found = stored_face_arrays.read(db)
    people = after_decision(found, matching, ids.searchsorted(moved), given_to)
    if changes:
        changes.record_faces(ids[people != found.people].tolist())
    stored_face_arrays.write(db, ids, found.people, people)


def stored_face_threshold(db: Db) -> FaceThreshold | None:
    """Return the stored threshold for grouping, or None if this model has grouped no faces."""
    space, *numbers = json.loads(setting(db, "faces.likeness") or "[null]")
    return FaceThreshold(*numbers) if space == faces.current_space(db) else None
