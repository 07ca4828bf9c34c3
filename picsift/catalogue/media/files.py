"""Files, and the photos that they show."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.paths import IN_SUBTREE, AnyPath, canonical, spellings, subtree
from picsift.catalogue.search import words
from picsift.errors import InputError

_SELECT = (
    "SELECT id, path, width, height, taken_at, lat, lon, size, missing, digest, kind, duration,"
    " place, iif(EXISTS (SELECT 1 FROM captions), (SELECT group_concat(cells) FROM captions"
    " WHERE path IN (SELECT path FROM files WHERE photo_id = id)), NULL),"
    " EXISTS (SELECT 1 FROM findings WHERE photo_id = photos.id AND name = 'holds_video')"
    " OR EXISTS (SELECT 1 FROM photos AS other WHERE other.companion_of = photos.id"
    " AND +other.kind = 'video' AND other.present), is_favourite, is_hidden"
    " FROM photos JOIN files ON photo_id = id"
)

# Size, modification time and the time of the last change, in nanoseconds.
Stamp = tuple[int, int, int]


@dataclass(frozen=True)
class File:
    """Files with the same bytes are one photo, and share an `id`. `duration` is in seconds.

    `columns` has the photo's cells in the user's tables. " | " separates those of several rows.
    """

    id: int
    path: Path
    width: int
    height: int
    taken_at: datetime | None
    lat: float | None
    lon: float | None
    size: int
    missing: bool
    digest: str
    kind: str = "photo"
    duration: float | None = None
    place: str | None = None
    columns: dict[str, str] = field(default_factory=dict, hash=False)
    live: bool = False  # a Live Photo or a motion photo
    favourite: bool = False
    hidden: bool = False

    def record(self) -> dict[str, Any]:
        """Return its JSON form, which the command line, HTTP, MCP and exports share."""
        taken_at = self.taken_at and self.taken_at.isoformat()
        return vars(self) | {"path": str(self.path), "taken_at": taken_at}


class KnownFile(NamedTuple):
    """A file as it was when last read."""

    photo_id: int
    stamp: Stamp
    missing: bool


def stamp_of(status: os.stat_result) -> Stamp:
    # SQLite's integers hold the nanoseconds of the years 1678 to 2262 only.
    return status.st_size, status.st_mtime_ns % (1 << 63), status.st_ctime_ns % (1 << 63)


def _file(row: tuple[Any, ...]) -> File:
    photo_id, path, width, height, taken, lat, lon, size, missing, *rest = row
    *rest, cells, live, favourite, hidden = rest
    taken_at = datetime.fromisoformat(taken) if taken else None
    where = Path(os.fsdecode(path))
    rest += [_columns(cells) if cells else {}, bool(live), bool(favourite), bool(hidden)]
    return File(photo_id, where, width, height, taken_at, lat, lon, size, bool(missing), *rest)


def _columns(cells: str) -> dict[str, str]:
    merged: dict[str, list[str]] = {}
    for row in json.loads(f"[{cells}]"):
        for name, values in row.items():
            merged.setdefault(name, []).extend(values)
    return {name: " | ".join(dict.fromkeys(values)) for name, values in merged.items()}


def every(db: Db, *, missing: bool = False, hidden: bool = False) -> list[File]:
    """Return the files, sorted by path. `missing` and `hidden` also include those files."""
    query = f"{_SELECT} WHERE missing <= ? AND is_hidden <= ? ORDER BY path"
    return [_file(row) for row in db.execute(query, [missing, hidden])]


def of_photos(db: Db, ids: Sequence[int], *, missing: bool = False) -> dict[int, list[File]]:
    """Return each photo's files, with the missing ones last."""
    rows = db.execute(
        f"{_SELECT} WHERE id {IN_LIST} AND missing <= ? ORDER BY missing, path",
        [as_list(ids), missing],
    )
    found: dict[int, list[File]] = {}
    for row in rows:
        found.setdefault(row[0], []).append(_file(row))
    return found


def below(db: Db, path: str) -> dict[str, KnownFile]:
    return _known_files(db, IN_SUBTREE, subtree(path))


def of_stem(db: Db, path: str) -> list[str]:
    """Return the files whose paths differ from this one at most in their suffix."""
    stem = os.fsencode(os.path.splitext(path)[0])
    return db.paths(
        "SELECT path FROM files WHERE path > ? AND path < ?", [stem + b".", stem + b"/"]
    )


def showing(db: Db, ids: Iterable[int]) -> dict[str, KnownFile]:
    """Return the files of these photos, by path."""
    return _known_files(db, f"photo_id {IN_LIST}", [as_list(ids)])


def _known_files(db: Db, condition: str, values: Sequence[object]) -> dict[str, KnownFile]:
    query = f"SELECT path, photo_id, size, mtime_ns, ctime_ns, missing FROM files WHERE {condition}"
    return {os.fsdecode(r[0]): KnownFile(r[1], r[2:5], r[5]) for r in db.execute(query, values)}


def id_at(db: Db, path: str) -> int | None:
    return db.value("SELECT photo_id FROM files WHERE path = ?", [os.fsencode(path)])


def find(db: Db, photo: AnyPath | int) -> int | None:
    """Return an id as it is, and for a path the id of its photo, if that is in the library."""
    return photo if isinstance(photo, int) else id_at(db, canonical(photo))


def id_of(db: Db, photo: AnyPath | int) -> int:
    """Return the id of the photo that a user has given by id or by path."""
    if isinstance(photo, int):
        if showing(db, [photo]):
            return photo
        raise InputError(f"The library has no photo number {photo}.")
    for path in spellings(photo):
        if (found := id_at(db, path)) is not None:
            return found
    raise InputError(f"{canonical(photo)} is not a photo in the library.")


def counts(db: Db) -> tuple[int, int, int]:
    """Return the numbers of present photos, present files and missing files."""
    photos, files, missing = db.execute("SELECT * FROM tally").fetchone()
    return photos, files, missing


def count_shown(db: Db) -> int:
    """Count the present files, without those of hidden photos."""
    query = "SELECT count(*) FROM photos CROSS JOIN files ON photo_id = id"
    return counts(db)[1] - db.number(f"{query} WHERE is_hidden AND NOT missing")


def missing_paths(db: Db) -> list[str]:
    return sorted(db.paths("SELECT path FROM files INDEXED BY missing_files WHERE missing"))


def put(db: Db, path: str, photo_id: int, stamp: Stamp) -> None:
    db.execute(
        "INSERT INTO files (path, photo_id, size, mtime_ns, ctime_ns) VALUES (?1, ?2, ?3, ?4, ?5)"
        " ON CONFLICT (path)"
        " DO UPDATE SET photo_id = ?2, size = ?3, mtime_ns = ?4, ctime_ns = ?5, missing = 0",
        [os.fsencode(path), photo_id, *stamp],
    )


def mark(db: Db, paths: Iterable[str], *, missing: bool) -> None:
    rows = [(missing, os.fsencode(path)) for path in paths]
    db.executemany("UPDATE files SET missing = ?1 WHERE path = ?2 AND missing != ?1", rows)


def mark_for_rereading(db: Db, ids: Iterable[int]) -> None:
    """Have the next scan read these photos' files again."""
    db.execute(f"UPDATE files SET ctime_ns = -1 WHERE photo_id {IN_LIST}", [as_list(ids)])


def remove(db: Db, paths: Iterable[str]) -> set[int]:
    """Delete these files from the catalogue, and return the ids of their photos."""
    query = "DELETE FROM files WHERE path = ? RETURNING photo_id"
    photos = {photo_id for path in paths for (photo_id,) in db.execute(query, [os.fsencode(path)])}
    words.refresh(db, photos)
    return photos
