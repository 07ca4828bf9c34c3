"""The `photos` table. A photo keeps its id when its files move or its bytes change."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.indexing import due
from picsift.catalogue.paths import IN_SUBTREE, subtree

# A fact of one of these names is kept in the photo's row.
COLUMNS = (
    "kind",
    "width",
    "height",
    "duration",
    "signature",
    "taken_at",
    "lat",
    "lon",
    "place",
    "description",
    "is_favourite",
    "is_hidden",
)

# Conditions on a row of `photos`. This one says that its file is present, and it is not hidden.
SHOWN = "present AND NOT is_hidden"
# No other photo represents it in results, as a JPEG does its RAW file.
LEADS = (
    "(companion_of IS NULL OR NOT"
    " (SELECT lead.present FROM photos AS lead WHERE lead.id = photos.companion_of))"
)
NO_SCREENSHOT = (
    "NOT EXISTS (SELECT 1 FROM findings INDEXED BY findings_by_photo"
    " WHERE photo_id = photos.id AND name = 'screenshot')"
)
# The user has labelled it, corrected it or put it into an album.
_HAS_USER_EDITS = (
    "(EXISTS (SELECT 1 FROM verdicts WHERE photo_id = photos.id AND confirmed)"
    " OR EXISTS (SELECT 1 FROM decided_faces WHERE photo_id = photos.id)"
    " OR EXISTS (SELECT 1 FROM overrides WHERE photo_id = photos.id)"
    " OR EXISTS (SELECT 1 FROM album_picks WHERE photo_id = photos.id))"
)
_LAST_SEEN = IN_SUBTREE.replace("path", "last_path")

# A condition on any table that has a `photo_id`.
NOT_HIDDEN = "photo_id NOT IN (SELECT id FROM photos WHERE is_hidden)"


def with_digest(db: Db, digest: str) -> int | None:
    return db.value("SELECT id FROM photos WHERE digest = ?", [digest])


def digests(db: Db, ids: Iterable[int]) -> dict[int, str]:
    return dict(db.execute(f"SELECT id, digest FROM photos WHERE id {IN_LIST}", [as_list(ids)]))


def facts(db: Db, photo_id: int) -> dict[str, Any]:
    row = db.execute(f"SELECT {', '.join(COLUMNS)} FROM photos WHERE id = ?", [photo_id]).fetchone()
    return dict(zip(COLUMNS, row, strict=True))


def dates(db: Db, ids: Sequence[int]) -> dict[int, datetime]:
    query = f"SELECT id, taken_at FROM photos WHERE id {IN_LIST} AND taken_at IS NOT NULL"
    return {i: datetime.fromisoformat(taken) for i, taken in db.execute(query, [as_list(ids)])}


def first_year(db: Db) -> int | None:
    earliest = db.value("SELECT min(taken_at) FROM photos")
    return int(earliest[:4]) if earliest else None


def signatures(db: Db) -> dict[int, bytes]:
    return dict(db.execute("SELECT id, signature FROM photos"))


def add(db: Db, digest: str) -> int:
    """Insert an empty photo, queue every extractor for it, and return its id."""
    query = "INSERT INTO photos (digest, width, height, signature) VALUES (?, 0, 0, x'')"
    photo_id = db.execute(query, [digest]).lastrowid
    assert photo_id
    due.queue(db, [photo_id])
    return photo_id


def edit(db: Db, photo_id: int, digest: str) -> None:
    """Record that a photo's bytes changed. Its regions and words stay until they are replaced."""
    db.execute("UPDATE photos SET digest = ? WHERE id = ?", [digest, photo_id])
    db.execute("DELETE FROM vectors WHERE photo_id = ?", [photo_id])
    due.queue(db, [photo_id])


def read_again(db: Db, photo_id: int) -> None:
    """Queue every extractor for a photo, and mark its vectors as provisional until then."""
    db.execute("UPDATE vectors SET first_look = 1 WHERE photo_id = ?", [photo_id])
    due.queue(db, [photo_id])


def describe(db: Db, photo_id: int, new: Mapping[str, object]) -> None:
    """Record what the file says of some `COLUMNS`. A value that the user has set stays."""
    overridden = db.column("SELECT name FROM overrides WHERE photo_id = ?", [photo_id])
    for name in new.keys() & overridden:
        query = "UPDATE overrides SET in_file = ? WHERE photo_id = ? AND name = ?"
        db.execute(query, [new[name], photo_id, name])
    update(db, photo_id, {name: value for name, value in new.items() if name not in overridden})


def update(db: Db, photo_id: int, new: Mapping[str, object]) -> None:
    """Set some of the `COLUMNS`."""
    changed = {
        name: new[name] for name, old in facts(db, photo_id).items() if new.get(name, old) != old
    }
    if changed:
        settings = ", ".join(f"{name} = ?" for name in changed)
        db.execute(f"UPDATE photos SET {settings} WHERE id = ?", [*changed.values(), photo_id])


def pair(db: Db, companion: int, lead: int | None) -> None:
    """Show `lead` in place of `companion` in results while it is present. None unpairs them."""
    query = "UPDATE photos SET companion_of = ?1 WHERE id = ?2 AND companion_of IS NOT ?1"
    db.execute(query, [lead, companion])


def leading(db: Db, ids: Iterable[int]) -> list[int]:
    """Return the `ids` that are not represented by another photo, the last added first."""
    query = f"SELECT id FROM photos WHERE id {IN_LIST} AND {LEADS} ORDER BY id DESC"
    return db.column(query, [as_list(ids)])


def leads_of(db: Db, ids: Iterable[int]) -> list[int]:
    """Return the photos that represent `ids` in results, in the same order."""
    query = "SELECT coalesce(companion_of, photos.id) FROM json_each(?) CROSS JOIN photos"
    return [*dict.fromkeys(db.column(f"{query} ON photos.id = value", [as_list(ids)]))]


def hidden(db: Db, ids: Iterable[int]) -> set[int]:
    """Return the `ids` that the user has hidden."""
    return set(db.column(f"SELECT id FROM photos WHERE id {IN_LIST} AND is_hidden", [as_list(ids)]))


def any_hidden(db: Db) -> bool:
    return db.exists("SELECT 1 FROM photos WHERE is_hidden")


def count_hidden(db: Db) -> int:
    return db.number(f"SELECT count(*) FROM photos WHERE is_hidden AND present AND {LEADS}")


def count_companions(db: Db) -> int:
    """Count the present photos that another represents, such as the videos of Live Photos."""
    return db.number(
        "SELECT count(*) FROM photos INDEXED BY companions"
        f" WHERE companion_of IS NOT NULL AND present AND NOT {LEADS}"
    )


def companions(db: Db, ids: Iterable[int]) -> dict[int, int]:
    """Map each companion of `ids`, such as a RAW file, to the photo that represents it."""
    query = f"SELECT id, companion_of FROM photos WHERE companion_of {IN_LIST}"
    return dict(db.execute(query, [as_list(ids)]))


def companion_files(db: Db, path: str) -> list[str]:
    """Return the companion files outside `path` that would show in results if it were removed.

    A folder has only videos among them: RAW files may well be wanted without a folder of JPEGs.
    """
    return db.paths(
        f"WITH inside AS (SELECT path, photo_id, missing FROM files WHERE {IN_SUBTREE})"
        " SELECT path FROM photos JOIN files ON photo_id = id"
        " WHERE companion_of IN (SELECT photo_id FROM inside WHERE NOT missing)"
        " AND (+kind = 'video' OR ?1 IN (SELECT path FROM inside))"
        " AND path NOT IN (SELECT path FROM inside) AND NOT EXISTS (SELECT 1 FROM files AS lead"
        " WHERE lead.photo_id = companion_of AND lead.path NOT IN (SELECT path FROM inside))",
        subtree(path),
    )


def remove_orphans(db: Db) -> list[str]:
    """Delete the photos that have no file, and return their digests.

    A photo with edits by the user is kept out of sight, for when its file comes back.
    """
    return _remove(db, f"last_path IS NOT NULL AND NOT {_HAS_USER_EDITS}")


def any_last_seen(db: Db, path: str) -> bool:
    return db.exists(f"SELECT 1 FROM photos WHERE {_LAST_SEEN}", subtree(path))


def remove_last_seen(db: Db, path: str) -> list[str]:
    """Delete the photos without a file that were at or below `path`, even with user edits."""
    return _remove(db, _LAST_SEEN, subtree(path))


def _remove(db: Db, condition: str, values: Sequence[object] = ()) -> list[str]:
    return db.column(f"DELETE FROM photos WHERE {condition} RETURNING digest", values)


def remove_untraced(db: Db) -> list[str]:
    """Delete the earlier versions of edited photos, which format 1 kept without their paths."""
    return _remove(db, "last_path = x''")
