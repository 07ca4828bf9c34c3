"""Read all faces as arrays for grouping, and write the resulting groups back."""

import numpy as np

from picsift.catalogue.database import Db
from picsift.catalogue.media.photos import LEADS
from picsift.catalogue.people import listing, names
from picsift.catalogue.people.faces import STORED, current_space
from picsift.maths.face_arrays import FaceArrays
from picsift.maths.neighbours import Rows


def read(db: Db) -> tuple[Rows, FaceArrays]:
    """Return the sorted face ids, and the faces' arrays with the current model's embeddings."""
    query = (
        "SELECT faces.id, photo_id, coalesce(round(at * 10), -1), coalesce(person_id, -1),"
        # A RAW file or a Live Photo's video repeats its faces, which would pass for a tight group.
        f" clear AND {LEADS}, pinned, fresh"
        " FROM faces CROSS JOIN photos ON photos.id = photo_id ORDER BY faces.id"
    )
    columns = np.fromiter(db.execute(query), np.dtype((np.intp, 7))).T
    ids, photos, moments, people, clear, pinned, fresh = columns
    vectors, has_vector = np.zeros((len(ids), 1), np.float32), np.zeros(len(ids), bool)
    stored = db.execute(
        "SELECT face_id, vector FROM face_vectors WHERE space = ?", [current_space(db)]
    )
    while block := stored.fetchmany(4096):
        rows = ids.searchsorted([face_id for face_id, _ in block])
        values = np.frombuffer(b"".join(blob for _, blob in block), STORED).reshape(len(block), -1)
        if not has_vector.any():
            vectors = np.zeros((len(ids), values.shape[1]), np.float32)
        vectors[rows], has_vector[rows] = values, True
    rejected = listing.rejected(db).items()
    rejections = [(ids.searchsorted(face), person) for face, whom in rejected for person in whom]
    return ids, FaceArrays(
        vectors=vectors,
        frames=np.unique(photos * (moments.max(initial=0) + 2) + moments, return_inverse=True)[1],
        clear=(clear > 0) & has_vector,
        people=people,
        pinned=pinned > 0,
        fresh=fresh > 0,
        rejections=np.array(rejections, np.intp).reshape(-1, 2),
    )


def write(db: Db, ids: Rows, before: Rows, after: Rows) -> None:
    """Give faces their people. A number in `after` that is not in `before` is a new person."""
    new_groups = np.unique(after[(after >= 0) & ~np.isin(after, before)])
    person_of: dict[int, int | None] = {number: names.add(db) for number in new_groups.tolist()}
    person_of[-1] = None
    moved = before != after
    db.executemany(
        "UPDATE faces SET person_id = ? WHERE id = ?",
        [
            (person_of.get(number, number), face_id)
            for number, face_id in zip(after[moved].tolist(), ids[moved].tolist(), strict=True)
        ],
    )
    # A link or an album may hold the id of a group that has joined another.
    joined = (before >= 0) & (after >= 0) & ~np.isin(before, after)
    into = dict(zip(before[joined].tolist(), after[joined].tolist(), strict=True))
    db.executemany(
        "UPDATE people SET merged_into = ? WHERE id = ? AND name IS NULL",
        [(person_of.get(number, number), old) for old, number in into.items()],
    )
