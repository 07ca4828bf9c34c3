"""Store detected faces. A face that is detected again keeps its id, and so its person."""

from collections.abc import Sequence

import numpy as np

from picsift.catalogue import undo
from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.indexing import due
from picsift.catalogue.people import names
from picsift.findings import FACES, FoundFace
from picsift.maths.face_pairing import overlaps, paired

STORED = np.dtype("<f2")
BY_FILE, BY_HAND = 1, 2  # the values of `pinned`

_SAME_PLACE = 0.3
_SAME_PICTURE = 0.8  # one face's cosine with itself after a crop, a turn or a filter
_DECIDED = "EXISTS (SELECT 1 FROM decided_faces AS decided WHERE decided.id = faces.id)"


def store(db: Db, photo_id: int, found: Sequence[FoundFace], space: str) -> None:
    """Replace a photo's faces with those `found`. `space` is the extractor's version."""
    earlier = db.execute(
        "SELECT id, space, vector, at, x0, y0, x1, y1 FROM faces"
        " LEFT JOIN face_vectors ON face_id = id WHERE photo_id = ?",
        [photo_id],
    ).fetchall()
    scores = overlaps([face.box or (0, 0, 1, 1) for face in found], [row[4:] for row in earlier])
    for column, (_, its_space, blob, at, *_) in enumerate(earlier):
        for row, face in enumerate(found):
            if its_space == space and face.vector is not None:
                cosine = face.vector @ np.frombuffer(blob, STORED)
                # Overlap lowers the cosine that is needed. An edit may have moved the face.
                place = scores[row, column] if face.at == at else 0
                scores[row, column] = cosine + place if cosine + place / 2 > _SAME_PICTURE else 0
            elif face.at != at:
                scores[row, column] = 0
    same = {row: earlier[column][0] for row, column in paired(scores, _SAME_PLACE).items()}
    lost = [row for row in earlier if row[0] not in same.values()]
    # A face with a decision is kept if it was a different model that had found it.
    unseen = as_list(row[0] for row in lost if row[1] != space)
    db.execute(
        f"DELETE FROM faces WHERE id {IN_LIST} AND NOT (id {IN_LIST} AND {_DECIDED})",
        [as_list(row[0] for row in lost), unseen],
    )
    db.execute(f"DELETE FROM face_vectors WHERE face_id {IN_LIST}", [unseen])
    db.execute(f"UPDATE faces SET clear = 0 WHERE id {IN_LIST}", [unseen])
    for row, face in enumerate(found):
        _apply_name_from_file(db, _put(db, photo_id, same.get(row), face, space), face.name)


def erase(db: Db) -> None:
    """Delete every face embedding and portrait. Faces with a user's decision keep their box."""
    db.execute("DELETE FROM face_vectors")
    db.execute("DELETE FROM portraits")
    undo.clear(db, undo.PEOPLE)
    db.execute(f"DELETE FROM faces WHERE NOT {_DECIDED}")
    db.execute("UPDATE faces SET clear = 0, quality = -1, person_id = iif(pinned, person_id, NULL)")
    db.execute(
        "DELETE FROM people WHERE name IS NULL AND merged_into IS NULL"
        " AND NOT EXISTS (SELECT 1 FROM faces WHERE person_id = people.id)"
    )


def current_space(db: Db) -> str:
    """Return the version of the extractor whose vectors are in use."""
    return due.version(db, FACES) or ""


def any_fresh(db: Db) -> bool:
    return db.exists("SELECT 1 FROM faces WHERE fresh")


def mark_grouped(db: Db) -> None:
    db.execute("UPDATE faces SET fresh = 0 WHERE fresh")


def portrait(db: Db, face_id: int) -> bytes | None:
    return db.value("SELECT webp FROM portraits WHERE face_id = ?", [face_id])


def _put(db: Db, photo_id: int, face_id: int | None, face: FoundFace, space: str) -> int:
    kept = db.number(
        "INSERT INTO faces (id, photo_id, x0, y0, x1, y1, at, clear, quality)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (id) DO UPDATE SET"
        " x0 = ?3, y0 = ?4, x1 = ?5, y1 = ?6, at = ?7, clear = ?8, quality = ?9, fresh = 1"
        " RETURNING id",
        [face_id, photo_id, *(face.box or ()), face.at, face.clear, face.quality],
    )
    db.execute("REPLACE INTO portraits VALUES (?, ?)", [kept, face.portrait])
    db.execute("DELETE FROM face_vectors WHERE face_id = ?", [kept])
    if face.vector is not None:
        blob = face.vector.astype(STORED).tobytes()
        db.execute("INSERT INTO face_vectors VALUES (?, ?, ?)", [kept, space, blob])
    return kept


def _apply_name_from_file(db: Db, face_id: int, name: str | None) -> None:
    """Assign a face to the person that its file names, unless the user has decided otherwise."""
    query = "SELECT person_id, pinned FROM faces WHERE id = ?"
    present, pinned = db.execute(query, [face_id]).fetchone()
    if pinned == BY_HAND or not (name or pinned):
        return
    person = names.person_in_file(db, name, present) if name else None
    rejected = db.column("SELECT person_id FROM refusals WHERE face_id = ?", [face_id])
    if person in {names.after_merges(db, each) for each in rejected}:
        person = None
    if person or pinned:
        update = "UPDATE faces SET person_id = ?, pinned = ? WHERE id = ?"
        db.execute(update, [person, BY_FILE if person else 0, face_id])
