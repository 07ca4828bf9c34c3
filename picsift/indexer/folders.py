"""The folders that a library follows, and what it leaves out of them."""

import os
from collections.abc import Sequence

from picsift.indexer.catalogue import Db
from picsift.indexer.exclusions import Exclusions, anchored
from picsift.indexer.paths import IN_SUBTREE, is_within, subtree


def followed(db: Db) -> list[str]:
    return [os.fsdecode(path) for (path,) in db.execute("SELECT path FROM folders ORDER BY path")]


def exclusion_rules(db: Db) -> list[tuple[str, str]]:
    rows = db.execute("SELECT path, glob FROM exclusions ORDER BY path, glob")
    return [(os.fsdecode(path), os.fsdecode(glob)) for path, glob in rows]


def follow(db: Db, path: str, globs: Sequence[str], *, reset: bool) -> None:
    """Follow `path`, even if it was forgotten. `globs` join earlier ones, unless `reset`."""
    stored = os.fsencode(path)
    db.execute("DELETE FROM exclusions WHERE path = ? AND glob = x''", [stored])
    if reset:
        db.execute(f"DELETE FROM exclusions WHERE {IN_SUBTREE}", subtree(path))

    # A folder is listed only if no other leads to it, so that the other's globs can drop it.
    exclusions, folders = Exclusions(exclusion_rules(db)), followed(db)
    if not any(exclusions.reaches(folder, path) for folder in folders):
        absorbed = [[os.fsencode(f)] for f in folders if exclusions.reaches(path, f)]
        db.executemany("DELETE FROM folders WHERE path = ?", absorbed)
        db.execute("INSERT INTO folders VALUES (?)", [stored])

    rules = [(stored, os.fsencode(rule)) for glob in globs if (rule := anchored(glob, path))]
    db.executemany("INSERT OR IGNORE INTO exclusions VALUES (?, ?)", rules)


def unfollow(db: Db, path: str) -> int:
    """Keep later scans away from `path`. Returns how many followed folders that drops."""
    dropped = db.execute(f"DELETE FROM folders WHERE {IN_SUBTREE}", subtree(path)).rowcount
    if any(is_within(path, folder) for folder in followed(db)):
        db.execute("INSERT OR IGNORE INTO exclusions VALUES (?, x'')", [os.fsencode(path)])
    return dropped


def holds_files(db: Db, path: str) -> bool:
    return bool(db.execute(f"SELECT 1 FROM files WHERE {IN_SUBTREE}", subtree(path)).fetchone())


def drop_vacated(db: Db) -> None:
    """Stop following folders that are gone and whose photos have all turned up elsewhere."""
    for folder in followed(db):
        if not holds_files(db, folder) and not os.path.exists(folder):
            db.execute("DELETE FROM folders WHERE path = ?", [os.fsencode(folder)])


def relocate(db: Db, old: str, new: str) -> None:
    """Rewrite the paths at and below `old`, which has moved to `new` with all that it held."""
    for table in ("files", "folders", "exclusions", "caption_tables"):
        rows = db.execute(f"SELECT DISTINCT path FROM {table} WHERE {IN_SUBTREE}", subtree(old))
        moves = [(os.fsencode(new) + path[len(os.fsencode(old)) :], path) for (path,) in rows]
        db.executemany(f"UPDATE OR REPLACE {table} SET path = ? WHERE path = ?", moves)
