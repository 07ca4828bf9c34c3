"""Forgotten files. Only hashes are stored, which is enough to skip them, even after a move."""

import hashlib
import os
from collections.abc import Collection, Iterable
from contextlib import suppress

from picsift.catalogue.database import Db
from picsift.catalogue.paths import IN_SUBTREE, ancestors, normal, subtree


def _hashed(text: str) -> bytes:
    return hashlib.blake2b(os.fsencode(normal(text)), digest_size=12).digest()


def _key(folder: str, path: str) -> list[bytes]:
    return [os.fsencode(folder), _hashed(os.path.relpath(path, folder))]


def add(db: Db, path: str, digest: str | None, *, along_with: str) -> None:
    """Record a forgotten file. `along_with` is what the user forgot: it, or a folder above it."""
    depth = [path, *ancestors(path)].index(along_with)
    key = _key(along_with if depth else os.path.dirname(path), path)
    db.execute(
        "REPLACE INTO forgotten VALUES (?, ?, ?, ?)", [*key, digest and _hashed(digest), depth]
    )


def bring_back(db: Db, path: str, *, everything: bool = False) -> None:
    """Undo the forgetting of `path` itself and, with `everything`, of all files inside it."""
    key = _key(os.path.dirname(path), path)
    db.execute("DELETE FROM forgotten WHERE path = ? AND name = ?", key)
    db.execute("DELETE FROM forgotten WHERE path = ? AND depth", [os.fsencode(path)])
    if everything:
        db.execute(f"DELETE FROM forgotten WHERE {IN_SUBTREE}", subtree(path))


def count(db: Db) -> int:
    """Count the files that were forgotten one by one."""
    return db.number("SELECT count(*) FROM forgotten WHERE NOT depth")


def single_files(db: Db) -> list[str]:
    """Return the individually forgotten files whose names can be found by listing their folders."""
    hashes = db.grouped("SELECT path, name FROM forgotten WHERE NOT depth")
    found = []
    for stored, wanted in hashes.items():
        names = _names_in(folder := os.fsdecode(stored))
        found += [os.path.join(folder, names[hashed]) for hashed in names.keys() & wanted]
    return sorted(found)


def new_place(db: Db, folder: str) -> str | None:
    """Return the folder in which at least half of a forgotten folder's files have reappeared."""
    candidates = db.paths(
        "SELECT new.path FROM forgotten AS old JOIN forgotten AS new USING (content, name, depth)"
        " WHERE old.path = ?1 AND new.path != ?1 AND depth GROUP BY new.path"
        " HAVING 2 * count(*) >= (SELECT count(*) FROM forgotten WHERE path = ?1 AND depth)",
        [os.fsencode(folder)],
    )
    return next(filter(os.path.isdir, candidates), None)


def folders(db: Db) -> set[str]:
    """Return the folders that the forgotten files' names are relative to."""
    return set(db.paths("SELECT DISTINCT path FROM forgotten"))


def move(db: Db, folder: str, new: str) -> None:
    query = "UPDATE OR REPLACE forgotten SET path = ? WHERE path = ?"
    db.execute(query, [os.fsencode(new), os.fsencode(folder)])


def among(db: Db, paths: Iterable[str], named: Collection[str]) -> set[str]:
    """Return the `paths` that were forgotten, except those that the user has `named` since."""
    holding = folders(db)
    query = "SELECT depth FROM forgotten WHERE path = ? AND name = ?"
    return {
        path
        for path in (paths if holding else ())
        for folder in holding.intersection(ancestors(path))
        for (depth,) in db.execute(query, _key(folder, path))
        if _stays_out(path, depth, named)
    }


def moved_to(db: Db, path: str, digest: str, named: Collection[str]) -> tuple[str, str] | None:
    """If `path` is a forgotten file that moved, return its old folder and the path to forget."""
    query = "SELECT path, name, depth FROM forgotten WHERE content = ?"
    for stored, name, depth in db.execute(query, [_hashed(digest)]).fetchall():
        folder = os.fsdecode(stored)
        gone = not os.path.exists(folder) if depth else name not in _names_in(folder)
        if gone and _stays_out(path, depth, named):
            return folder, [path, *ancestors(path)][depth]
    return None


def _stays_out(path: str, depth: int, named: Collection[str]) -> bool:
    steps = [path, *ancestors(path)]
    return depth < len(steps) and not any(step in named for step in steps[: depth + 1])


def _names_in(folder: str) -> dict[bytes, str]:
    with suppress(OSError):
        return {_hashed(name): name for name in os.listdir(folder)}
    return {}
