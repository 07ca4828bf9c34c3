"""Write what became of files into the catalogue: read, moved, missing or forgotten."""

import json
import os
from collections.abc import Collection, Iterable
from typing import Literal

from picsift.indexer import label_store, stored_vectors, words
from picsift.indexer.catalogue import Db
from picsift.indexer.entries import id_at
from picsift.indexer.paths import IN_SUBTREE, subtree
from picsift.indexer.scan import Stamp
from picsift.indexer.stages import Reading

Fate = Literal["added", "moved", "unchanged"]

# A file saved again with new tags or a light retouch stays above this cosine; another photo under
# the same name, as when a camera starts counting again, does not.
SAME_PICTURE = 0.97


def files_below(db: Db, path: str) -> dict[str, tuple[int, Stamp, bool]]:
    """Each known file's photo, its stamp when last read, and whether it was missing."""
    rows = db.execute(
        f"SELECT path, photo_id, size, mtime_ns, missing FROM files WHERE {IN_SUBTREE}",
        subtree(path),
    )
    return {os.fsdecode(row[0]): (row[1], row[2:4], row[4]) for row in rows}


def record(db: Db, reading: Reading, space: str) -> Fate | None:
    """None if the file was read as a known photo that another process has since forgotten."""
    if reading.decoded:
        photo = reading.decoded.photo
        taken_at = photo.taken_at.isoformat(timespec="seconds") if photo.taken_at else None
        facts = (photo.width, photo.height, taken_at, photo.lat, photo.lon, photo.description)
        db.execute(
            "INSERT OR IGNORE INTO photos VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            [reading.digest, *facts, reading.decoded.signature],
        )
    row = db.execute("SELECT id FROM photos WHERE digest = ?", [reading.digest]).fetchone()
    if row is None:
        return None
    photo_id, before = row[0], id_at(db, reading.path)
    if reading.vector is not None:
        stored_vectors.put(db, photo_id, space, reading.vector)

    fate: Fate = "unchanged" if reading.vector is None else "added"
    if before != photo_id:
        fate = "moved" if _claim_vacated_path(db, photo_id) else "added"
    db.execute(
        "INSERT INTO files VALUES (?1, ?2, ?3, ?4, 0) ON CONFLICT (path)"
        " DO UPDATE SET photo_id = ?2, size = ?3, mtime_ns = ?4, missing = 0",
        [os.fsencode(reading.path), photo_id, *reading.stamp],
    )
    if before not in (None, photo_id) and reading.vector is not None:
        _, old = stored_vectors.of_photos(db, [before], space, len(reading.vector))
        if (old @ reading.vector >= SAME_PICTURE).any():
            label_store.inherit(db, before, photo_id)
    words.refresh(db, {photo_id, before or photo_id})
    return fate


def _claim_vacated_path(db: Db, photo_id: int) -> bool:
    rows = db.execute(
        "SELECT path FROM files WHERE photo_id = ? ORDER BY missing DESC LIMIT 100", [photo_id]
    )
    for (path,) in rows.fetchall():
        if not os.path.exists(path):
            db.execute("DELETE FROM files WHERE path = ?", [path])
            return True
    return False


def mark(db: Db, paths: Iterable[str], *, missing: bool) -> None:
    rows = [(missing, os.fsencode(path)) for path in paths]
    db.executemany("UPDATE files SET missing = ? WHERE path = ?", rows)


def remove_files(db: Db, paths: Iterable[str]) -> set[int]:
    """Returns the photos that the files showed."""
    photos = set[int]()
    for path in paths:
        gone = db.execute(
            "DELETE FROM files WHERE path = ? RETURNING photo_id", [os.fsencode(path)]
        )
        photos.update(photo_id for (photo_id,) in gone)
    words.refresh(db, photos)
    return photos


def remove_orphans(db: Db, forgotten: Collection[int] = ()) -> list[str]:
    """Delete the photos that no file shows, and return their digests.

    One that a person has labelled is kept, for when its file comes back, unless it is `forgotten`.
    """
    rows = db.execute(
        "DELETE FROM photos WHERE NOT EXISTS (SELECT 1 FROM files WHERE photo_id = photos.id)"
        " AND (id IN (SELECT value FROM json_each(?))"
        " OR NOT EXISTS (SELECT 1 FROM verdicts WHERE photo_id = photos.id AND confirmed))"
        " RETURNING digest",
        [json.dumps(list(forgotten))],
    )
    return [digest for (digest,) in rows]
