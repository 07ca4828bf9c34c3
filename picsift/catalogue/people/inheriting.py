"""Pass the user's decisions about the faces in a duplicate on to the photo that is kept."""

import numpy as np

from picsift.catalogue.database import Db
from picsift.catalogue.people.faces import BY_HAND, STORED
from picsift.maths.face_pairing import overlaps, paired

_FACES = (
    "SELECT id, id IN (SELECT id FROM decided_faces WHERE photo_id = ?1), space, vector,"
    " x0, y0, x1, y1 FROM faces LEFT JOIN face_vectors ON face_id = id WHERE photo_id = ?1"
)
_LATEST = "(SELECT coalesce(max(decision_id), 0) FROM faces_before WHERE face_id = ?{})"
_SAME_FACE = 0.6  # a cosine, or else an overlap


def inherit(db: Db, old_photo: int, new_photo: int) -> None:
    """Copy decisions between matching faces. If both have one, the later decision wins."""
    old, new = (db.execute(_FACES, [photo]).fetchall() for photo in (old_photo, new_photo))
    if old_photo == new_photo or not any(row[1] for row in old):
        return
    # Match by embedding where possible, since a mirrored copy has its faces in other places.
    scores = overlaps([row[4:] for row in old], [row[4:] for row in new])
    for i, j in np.ndindex(scores.shape):
        if old[i][2] and old[i][2] == new[j][2]:
            one, other = (np.frombuffer(row[3], STORED) for row in (old[i], new[j]))
            scores[i, j] = one @ other
    twins = paired(scores, _SAME_FACE)
    detected = db.exists("SELECT 1 FROM faces WHERE photo_id = ? AND quality >= 0", [new_photo])
    for i, (face, decided, *_) in enumerate(old):
        if decided and i in twins:
            _copy_decision(db, face, new[twins[i]][0])
        elif decided and not detected:  # the face pass will match it later
            db.execute("UPDATE faces SET photo_id = ? WHERE id = ?", [new_photo, face])


def _copy_decision(db: Db, face: int, twin: int) -> None:
    taken = db.execute(
        "UPDATE faces SET fresh = 1, pinned = old.pinned,"
        " person_id = iif(old.pinned, old.person_id, NULL)"
        " FROM faces AS old WHERE old.id = ?1 AND faces.id = ?2"
        f" AND (faces.pinned != ?3 OR {_LATEST.format(1)} > {_LATEST.format(2)})",
        [face, twin, BY_HAND],
    )
    if taken.rowcount:
        db.execute(
            "INSERT INTO refusals SELECT ?2, person_id, decision_id FROM refusals"
            " WHERE face_id = ?1",
            [face, twin],
        )
        db.execute(  # so that the decision can still be undone
            "INSERT OR IGNORE INTO faces_before SELECT decision_id, ?2, person_id, pinned"
            " FROM faces_before WHERE face_id = ?1",
            [face, twin],
        )
