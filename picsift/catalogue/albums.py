"""Albums. Each has photos that were picked by hand, a saved search, or both.

A search is stored as JSON, and follows the names and photos that it refers to.
"""

import hashlib
import itertools
import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from picsift.catalogue import undo
from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.media.photos import LEADS, SHOWN
from picsift.catalogue.paths import caseless
from picsift.errors import InputError
from picsift.wording import counted

PHOTOS = ("like", "unlike", "right", "wrong")  # the terms that are lists of photos' ids
_ROWS = (
    "SELECT id, name, CASE WHEN terms IS NOT NULL THEN 'search'"
    " WHEN id IN (SELECT album_id FROM imported_albums) THEN 'imported' ELSE 'picked' END"
    " FROM albums"
)

Kind = Literal["picked", "imported", "search"]


class AlbumRow(NamedTuple):
    id: int
    name: str
    kind: Kind


def listed(db: Db) -> list[AlbumRow]:
    """Return all albums, sorted by name."""
    return [AlbumRow(*row) for row in db.execute(f"{_ROWS} ORDER BY name COLLATE NOCASE")]


def find(db: Db, name: str) -> AlbumRow | None:
    """Return the album with this name. An exact match wins over one that differs in case."""
    if exact := db.execute(f"{_ROWS} WHERE name = ?", [name.strip()]).fetchone():
        return AlbumRow(*exact)
    return next((row for row in listed(db) if caseless(row.name) == caseless(name)), None)


def named(db: Db, name: str) -> AlbumRow:
    if found := find(db, name):
        return found
    raise InputError(f"There is no album “{name}”.")


def saved_terms(db: Db) -> dict[str, dict[str, Any]]:
    """Return the terms of each saved search, by album name."""
    query = "SELECT name, terms FROM albums WHERE terms IS NOT NULL ORDER BY name COLLATE NOCASE"
    return {name: json.loads(terms) for name, terms in db.execute(query)}


def add(db: Db, name: str, terms: dict[str, Any] | None = None, album_id: int | None = None) -> int:
    """Return the new album's id."""
    values = [album_id, name, terms and json.dumps(terms, default=str)]
    query = "INSERT OR IGNORE INTO albums VALUES (?, ?, ?) RETURNING id"
    if not (added := db.column(query, values)):
        raise InputError(f"The name “{name}” is taken: choose another.")
    return int(added[0])


def update(db: Db, name: str, terms: dict[str, Any]) -> None:
    query = "UPDATE albums SET terms = ?1 WHERE name = ?2 AND terms != ?1"
    db.execute(query, [json.dumps(terms, default=str), name])


def rename(db: Db, album: AlbumRow, new_name: str) -> None:
    query = "UPDATE OR IGNORE albums SET name = ? WHERE id = ?"
    if not db.execute(query, [new_name, album.id]).rowcount:
        raise InputError(f"The name “{new_name}” is taken: choose another.")
    follow_name(db, "album", album.name, new_name)


def remove(db: Db, album: AlbumRow) -> undo.Undoable:
    data = {"id": album.id, "name": album.name, "terms": saved_terms(db).get(album.name)}
    title = f"removing the album “{album.name}”"
    step = undo.record(db, undo.ALBUM_REMOVAL, title, data=data, photos=picks(db, album.id))
    db.execute("DELETE FROM albums WHERE id = ?", [album.id])
    return step


def restore(db: Db, step: undo.Recorded) -> None:
    """Undo the removal of an album."""
    name = step.data["name"]
    if any(row.name == name for row in listed(db)):
        raise InputError(f"Another album is called “{name}” now: rename that first.")
    _write_picks(db, add(db, name, step.data["terms"], step.data.get("id")), step.photos)


def picks(db: Db, album_id: int) -> dict[int, bool]:
    """Return True for each photo id that was added to the album, and False for each removed."""
    query = "SELECT photo_id, included FROM album_picks WHERE album_id = ?"
    return {photo_id: bool(included) for photo_id, included in db.execute(query, [album_id])}


def added_photos(db: Db) -> dict[int, tuple[int, int]]:
    """Return, by album id, the number of visible photos added by hand and the latest one's id."""
    rows = db.execute(
        # Beside max(), SQLite takes the other columns from the row that has it.
        "SELECT album_id, count(*), id, max(coalesce(taken_at, '')) FROM album_picks"
        f" JOIN photos ON id = photo_id WHERE included AND {SHOWN} AND {LEADS} GROUP BY album_id"
    )
    return {album_id: (count, latest) for album_id, count, latest, _ in rows}


def pick(
    db: Db, album: AlbumRow, ids: Iterable[int], *, included: bool, is_new: bool = False
) -> undo.Undoable:
    """Put photos into an album or take them out. Undoing it removes an album that `is_new`."""
    now = picks(db, album.id)
    default = None if album.kind == "search" else False
    before = {i: now.get(i) for i in ids if now.get(i, default) != included}
    what = f"{counted(len(before), 'photo')} {'to' if included else 'from'} “{album.name}”"
    title = f"{'adding' if included else 'removing'} {what}"
    title = f"creating the album “{album.name}”" if is_new and not before else title
    if not (before or is_new):
        return undo.Undoable(0, title)
    _write_picks(db, album.id, dict.fromkeys(before, included))
    data = {"id": album.id, "is_new": is_new}
    return undo.record(db, undo.ALBUM_PICKS, title, data=data, photos=before)


def unpick(db: Db, step: undo.Recorded) -> None:
    """Undo a step of `pick`."""
    album_id = step.data["id"]
    _write_picks(db, album_id, step.photos)
    if step.data["is_new"] and not picks(db, album_id):
        db.execute("DELETE FROM albums WHERE id = ?", [album_id])


def picked_for(db: Db, photo_id: int) -> list[str]:
    """Return the names of the albums that the photo was added to."""
    return db.column(
        "SELECT name FROM album_picks JOIN albums ON id = album_id"
        " WHERE photo_id = ? AND included ORDER BY name COLLATE NOCASE",
        [photo_id],
    )


def import_folder(db: Db, folder_name: str, title: str, ids: Iterable[int]) -> None:
    """Add photos to the album of an exported folder, without undoing what the user did to it."""
    key = hashlib.blake2b(os.fsencode(caseless(folder_name)), digest_size=12).digest()
    row = db.execute("SELECT album_id FROM imported_albums WHERE folder = ?", [key]).fetchone()
    if row is None:
        names = itertools.chain([title], (f"{title} ({n})" for n in itertools.count(2)))
        row = (add(db, next(name for name in names if not find(db, name))),)
        db.execute("INSERT INTO imported_albums VALUES (?, ?)", [key, *row])
    db.execute(
        "INSERT OR IGNORE INTO album_picks SELECT albums.id, photos.id, 1 FROM albums, photos"
        f" WHERE albums.id = ? AND photos.id {IN_LIST}",
        [*row, as_list(ids)],
    )


def drop_emptied_imports(db: Db) -> None:
    """Delete the imported albums whose photos have all been forgotten, so that no name stays."""
    gone = db.execute(
        "DELETE FROM albums WHERE id IN (SELECT album_id FROM imported_albums)"
        " AND NOT EXISTS (SELECT 1 FROM album_picks WHERE album_id = id) RETURNING id"
    ).fetchall()
    db.executemany("DELETE FROM imported_albums WHERE album_id = ?", gone)
    db.execute(
        "DELETE FROM undo_steps WHERE kind IN (?, ?)"
        " AND json_extract(data, '$.terms') IS NULL"
        " AND json_extract(data, '$.id') NOT IN (SELECT id FROM albums)"
        " AND NOT EXISTS (SELECT 1 FROM undo_photos WHERE step = undo_steps.id)",
        [undo.ALBUM_PICKS, undo.ALBUM_REMOVAL],
    )


def inherit(db: Db, old_photo: int, new_photo: int, *, exclusions: bool = True) -> None:
    """Put a photo into its copy's albums and, with `exclusions`, take it out of the same ones."""
    db.execute(
        "INSERT OR IGNORE INTO album_picks SELECT album_id, ?, included FROM album_picks"
        " WHERE photo_id = ? AND (included OR ?)",
        [new_photo, old_photo, exclusions],
    )


def follow_facet(db: Db, facet: str, renamed: Callable[[str], str]) -> None:
    """Pass each value that an album gives this facet through `renamed`."""
    for name, terms in saved_terms(db).items():
        if old := terms["where"].get(facet):
            new = [renamed(each) for each in old] if isinstance(old, list) else renamed(old)
            update(db, name, terms | {"where": terms["where"] | {facet: new}})


def follow_name(db: Db, facet: str, old: str, new: str) -> None:
    """Update the albums that filter this facet by the name `old`, in any letter case."""
    # A value may be a number, as in `Filter(trip=2019)`.
    follow_facet(db, facet, lambda value: new if caseless(str(value)) == caseless(old) else value)


def follow_photo(db: Db, old: int, new: int) -> None:
    for name, terms in saved_terms(db).items():
        ids = {key: [new if i == old else i for i in terms.get(key, ())] for key in PHOTOS}
        update(db, name, terms | ids)


def _write_picks(db: Db, album_id: int, new: Mapping[int, bool | None]) -> None:
    """Store the picks, where None deletes one. Do nothing if the album no longer exists."""
    query = f"DELETE FROM album_picks WHERE album_id = ? AND photo_id {IN_LIST}"
    db.execute(query, [album_id, as_list(new)])
    db.executemany(
        "INSERT INTO album_picks SELECT id, ?, ? FROM albums WHERE id = ?",
        [(i, included, album_id) for i, included in new.items() if included is not None],
    )
