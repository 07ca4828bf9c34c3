"""SQL for finding stacks, and for the user's choice of each stack's top photo."""

import os
from collections import defaultdict
from collections.abc import Iterable

from picsift.catalogue import undo
from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.media.photos import NO_SCREENSHOT


def signatures(db: Db, ids: Iterable[int]) -> dict[int, bytes]:
    """Return the signatures of the photos that can be in a burst: not videos or screenshots."""
    query = f"SELECT id, signature FROM photos WHERE id {IN_LIST} AND +kind = 'photo'"
    return dict(db.execute(f"{query} AND length(signature) AND {NO_SCREENSHOT}", [as_list(ids)]))


def files_beginning(db: Db, start: str, followed_by: str) -> dict[str, int]:
    """Return the photo id of each path that has `start` and then a character of `followed_by`."""
    bounds = [os.fsencode(start + chr(ord(each) + step)) for each in followed_by for step in (0, 1)]
    ranges = " OR ".join(["path >= ? AND path < ?"] * len(followed_by))
    rows = db.execute(f"SELECT path, photo_id FROM files WHERE {ranges}", bounds)
    return {os.fsdecode(path): photo_id for path, photo_id in rows}


def portraits(db: Db, ids: Iterable[int]) -> dict[int, list[tuple[bool, bytes]]]:
    """Return each photo's faces, the largest first, as (is clear, WebP portrait)."""
    found = defaultdict(list)
    for photo_id, clear, webp in db.execute(
        "SELECT photo_id, clear, webp FROM faces JOIN portraits ON face_id = id"
        f" WHERE photo_id {IN_LIST} ORDER BY (x1 - x0) * (y1 - y0) DESC",
        [as_list(ids)],
    ):
        found[photo_id].append((bool(clear), webp))
    return found


def top_turns(db: Db, ids: Iterable[int]) -> dict[int, int]:
    """Return the photos that the user has put on top. A later choice has a higher number."""
    query = f"SELECT photo_id, turn FROM stack_tops WHERE photo_id {IN_LIST}"
    return dict(db.execute(query, [as_list(ids)]))


def put_on_top(db: Db, photo_id: int) -> undo.Undoable:
    before = {photo_id: top_turns(db, [photo_id]).get(photo_id)}
    query = "REPLACE INTO stack_tops SELECT ?, coalesce(max(turn), 0) + 1 FROM stack_tops"
    db.execute(query, [photo_id])
    return undo.record(db, undo.STACK_TOP, "the choice of a stack's top photo", photos=before)


def restore_top(db: Db, step: undo.Recorded) -> None:
    for photo_id, turn in step.photos.items():
        db.execute("DELETE FROM stack_tops WHERE photo_id = ?", [photo_id])
        if turn is not None:
            db.execute("INSERT INTO stack_tops VALUES (?, ?)", [photo_id, turn])
