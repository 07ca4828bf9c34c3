"""The folders that a library follows, which means that it rescans them, and their exclusions."""

import os
from collections.abc import Sequence

from picsift.catalogue.database import Db
from picsift.catalogue.indexing import forgotten
from picsift.catalogue.indexing.exclusions import Exclusions, anchored
from picsift.catalogue.paths import IN_SUBTREE, ancestors, subtree


class ScanScope:
    """The paths that scans visit: the followed folders, without their exclusions."""

    def __init__(self, db: Db) -> None:
        self.followed = frozenset(followed(db))
        self.exclusions = Exclusions(exclusion_rules(db))

    def covers(self, path: str) -> bool:
        starts = self.followed.intersection([path, *ancestors(path)])
        return any(self.exclusions.reaches(start, path) for start in starts)


def followed(db: Db) -> list[str]:
    return db.paths("SELECT path FROM folders ORDER BY path")


def exclusion_rules(db: Db) -> list[tuple[str, str]]:
    rows = db.execute("SELECT path, glob FROM exclusions ORDER BY path, glob")
    return [(os.fsdecode(path), os.fsdecode(glob)) for path, glob in rows]


def replace_rule(db: Db, old: tuple[str, str], new: tuple[str, str]) -> None:
    query = "UPDATE OR REPLACE exclusions SET path = ?, glob = ? WHERE path = ? AND glob = ?"
    db.execute(query, [os.fsencode(each) for each in (*new, *old)])


def remove_rule(db: Db, rule: tuple[str, str]) -> None:
    db.execute("DELETE FROM exclusions WHERE path = ? AND glob = ?", [*map(os.fsencode, rule)])


def follow(db: Db, path: str, globs: Sequence[str] = (), *, reset: bool = False) -> None:
    """Follow `path`, even if it was forgotten. `globs` join earlier ones, unless `reset`."""
    stored = os.fsencode(path)
    remove_rule(db, (path, ""))
    forgotten.bring_back(db, path, everything=reset)
    if reset:
        db.execute(f"DELETE FROM exclusions WHERE {IN_SUBTREE}", subtree(path))

    # Store only outermost folders, so that a glob on a parent also excludes what is inside it.
    scope = ScanScope(db)
    if not scope.covers(path):
        absorbed = [[os.fsencode(f)] for f in scope.followed if scope.exclusions.reaches(path, f)]
        db.executemany("DELETE FROM folders WHERE path = ?", absorbed)
        db.execute("INSERT INTO folders VALUES (?)", [stored])

    rules = [(stored, os.fsencode(rule)) for glob in globs if (rule := anchored(glob, path))]
    db.executemany("INSERT OR IGNORE INTO exclusions VALUES (?, ?)", rules)


def unfollow(db: Db, path: str) -> None:
    """Stop following the folders at and below `path`."""
    db.execute(f"DELETE FROM folders WHERE {IN_SUBTREE}", subtree(path))


def exclude_folder(db: Db, folder: str) -> None:
    """Exclude `folder` from scans until the user indexes it by name."""
    # An empty glob stands for the whole folder.
    db.execute("INSERT OR IGNORE INTO exclusions VALUES (?, x'')", [os.fsencode(folder)])
    db.execute(f"DELETE FROM caption_tables WHERE {IN_SUBTREE}", subtree(folder))


def follows_within(db: Db, path: str) -> bool:
    return db.exists(f"SELECT 1 FROM folders WHERE {IN_SUBTREE}", subtree(path))


def holds_files(db: Db, path: str, *, hidden: bool = True) -> bool:
    """Return whether any file is at or below `path`. Hidden photos count only with `hidden`."""
    query = f"SELECT 1 FROM files WHERE {IN_SUBTREE}"
    if not hidden:
        query += " AND NOT EXISTS (SELECT 1 FROM photos WHERE id = photo_id AND is_hidden)"
    return db.exists(query, subtree(path))


def children(db: Db, folder: str) -> list[str]:
    """Return the subfolders that hold any of the library's files, with one look-up for each."""
    _, start, end = subtree(folder)
    found, prefix = [], start
    query = "SELECT path FROM files WHERE path >= ? AND path < ? ORDER BY path"
    while deeper := next(
        (p for (p,) in db.execute(query, [start, end]) if os.sep.encode() in p[len(prefix) :]), None
    ):
        found.append(os.fsdecode(deeper[: deeper.index(os.sep.encode(), len(prefix))]))
        _, _, start = subtree(found[-1])
    return found


def relocate(db: Db, old: str, new: str) -> None:
    """Rewrite the paths at and below `old`, which has moved to `new` with all that it held."""
    for table in ("files", "folders", "exclusions", "forgotten", "caption_tables"):
        rows = db.execute(f"SELECT DISTINCT path FROM {table} WHERE {IN_SUBTREE}", subtree(old))
        moves = [(os.fsencode(new) + path[len(os.fsencode(old)) :], path) for (path,) in rows]
        db.executemany(f"UPDATE OR IGNORE {table} SET path = ? WHERE path = ?", moves)
        db.executemany(f"DELETE FROM {table} WHERE path = ?", [move[1:] for move in moves])
