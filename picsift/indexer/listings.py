"""Pages of the catalogue, read from its indexes so that their cost does not grow with it."""

import json
import os
from collections.abc import Sequence

from picsift.indexer.catalogue import Db


def page(
    db: Db, among: Sequence[int] | None, *, by_date: bool, limit: int, offset: int
) -> list[int]:
    """Ids from `among`, or of all photos that are there: those taken or else added last first."""
    if among is None:
        chosen, values = "EXISTS (SELECT 1 FROM files WHERE photo_id = id AND NOT missing)", []
    else:
        chosen, values = "id IN (SELECT value FROM json_each(?))", [json.dumps(list(among))]
    order = "taken_at DESC, id DESC" if by_date else "id DESC"
    query = f"SELECT id FROM photos WHERE {chosen} ORDER BY {order} LIMIT ? OFFSET ?"
    return [photo_id for (photo_id,) in db.execute(query, [*values, limit, offset])]


def missing_paths(db: Db) -> list[str]:
    return sorted(os.fsdecode(p) for (p,) in db.execute("SELECT path FROM files WHERE missing"))


def last_change(db: Db) -> int:
    return int(db.execute("SELECT coalesce(max(version), 0) FROM changes").fetchone()[0])


def highest_id(db: Db) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM photos").fetchone()[0])
