"""What Qdrant is told of a photo besides its vector: enough to filter by, and no names."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Literal

from picsift.indexer import stored_vectors
from picsift.indexer.catalogue import Db
from picsift.indexer.paths import ancestors
from picsift.indexer.qdrant.protocol import Point

Orientation = Literal["landscape", "portrait", "square"]


def folder_key(folder: str) -> str:
    """A hash, since a path need not be valid Unicode and a server has no need to know it."""
    return hashlib.blake2b(os.fsencode(folder), digest_size=8).hexdigest()


def seconds(moment: datetime) -> int:
    """Of the clock time as written, whatever the time zone."""
    return int((moment.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds())


def orientation(width: int, height: int) -> Orientation:
    return "landscape" if width > height else "portrait" if width < height else "square"


@lru_cache(maxsize=1024)
def _keys(folder: bytes) -> tuple[str, ...]:
    path = os.fsdecode(folder)
    return tuple(folder_key(each) for each in (path, *ancestors(path)))


def points(db: Db, ids: Sequence[int], space: str) -> list[Point]:
    """For those of `ids` that have a vector and a file, be it missing."""
    chosen, listed = "photo_id IN (SELECT value FROM json_each(?))", json.dumps(list(ids))
    files, labels = defaultdict(list), defaultdict(list)
    for photo_id, *file in db.execute(
        f"SELECT photo_id, path, missing FROM files WHERE {chosen}", [listed]
    ):
        files[photo_id].append(file)
    for photo_id, label_id in db.execute(
        f"SELECT photo_id, label_id FROM assignments WHERE {chosen}", [listed]
    ):
        labels[photo_id].append(label_id)

    found = []
    for photo_id, width, height, taken_at, vector in db.execute(
        "SELECT id, width, height, taken_at, vector FROM vectors JOIN photos ON id = photo_id"
        f" WHERE {chosen} AND space = ?",
        [listed, space],
    ):
        if photo_id not in files:
            continue
        there = [path for path, missing in files[photo_id] if not missing]
        paths = there or [path for path, _ in files[photo_id]]
        payload: dict[str, object] = {
            "folders": list({key for path in paths for key in _keys(os.path.dirname(path))}),
            "orientation": orientation(width, height),
            "labels": labels[photo_id],
            "missing": int(not there),
        }
        if taken_at:
            payload["taken"] = seconds(datetime.fromisoformat(taken_at))
        found.append(Point(photo_id, stored_vectors.unpack(vector), payload))
    return found
