"""Photos as the catalogue knows them."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from picsift.indexer.catalogue import Db

_SELECT = (
    "SELECT id, path, width, height, taken_at, lat, lon, size, missing, digest"
    " FROM photos JOIN files ON photo_id = id"
)


@dataclass(frozen=True)
class Entry:
    """One file. Files with the same bytes are one photo, and share an `id`."""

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


def _entry(row: tuple[Any, ...]) -> Entry:
    photo_id, path, width, height, taken, lat, lon, size, missing, digest = row
    taken_at = datetime.fromisoformat(taken) if taken else None
    where = Path(os.fsdecode(path))
    return Entry(photo_id, where, width, height, taken_at, lat, lon, size, bool(missing), digest)


def every(db: Db, *, missing: bool = False) -> list[Entry]:
    """By path. `missing` includes the files that were not there at the last scan."""
    rows = db.execute(f"{_SELECT} WHERE missing <= ? ORDER BY path", [missing])
    return [_entry(row) for row in rows]


def of_photos(db: Db, ids: Sequence[int], *, missing: bool = False) -> dict[int, list[Entry]]:
    """Each photo's files, those that are there first."""
    rows = db.execute(
        f"{_SELECT} WHERE id IN (SELECT value FROM json_each(?)) AND missing <= ?"
        " ORDER BY missing, path",
        [json.dumps(list(ids)), missing],
    )
    found: dict[int, list[Entry]] = {}
    for row in rows:
        found.setdefault(row[0], []).append(_entry(row))
    return found


def dates(db: Db, ids: Sequence[int]) -> dict[int, datetime]:
    rows = db.execute(
        "SELECT id, taken_at FROM photos"
        " WHERE id IN (SELECT value FROM json_each(?)) AND taken_at IS NOT NULL",
        [json.dumps(list(ids))],
    )
    return {photo_id: datetime.fromisoformat(taken) for photo_id, taken in rows}


def signatures(db: Db) -> dict[int, bytes]:
    return dict(db.execute("SELECT id, signature FROM photos"))


def id_at(db: Db, path: str) -> int | None:
    row = db.execute("SELECT photo_id FROM files WHERE path = ?", [os.fsencode(path)]).fetchone()
    return int(row[0]) if row else None


def any_file(db: Db, *, missing: bool) -> bool:
    condition = "missing" if missing else "NOT missing"
    return bool(db.execute(f"SELECT 1 FROM files WHERE {condition} LIMIT 1").fetchone())


def counts(db: Db) -> tuple[int, int, int]:
    """The photos that are there, their files, and the files that are missing."""
    photos, files = db.execute(
        "SELECT count(DISTINCT photo_id), count(*) FROM files WHERE NOT missing"
    ).fetchone()
    return photos, files, db.execute("SELECT count(*) FROM files WHERE missing").fetchone()[0]
