"""Erase the last copies of deleted rows from the catalogue's files.

SQLite overwrites a row that it deletes. But copies stay in the full-text index, in the write-ahead
log, and in the unallocated space of pages that the row was once moved out of. VACUUM clears that
space by writing the whole file twice, which takes many seconds in a large library, so it is zeroed
in place. See "B-tree Pages" at https://sqlite.org/fileformat.html for the layout.
"""

import os
import sqlite3
import struct
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

from picsift.catalogue import history
from picsift.catalogue.database import CONNECTING, Catalogue, Db, set_setting, setting

# The size of a b-tree page's header, by the page's first byte.
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
# Every other page starts with a page number. Below this, that number's first byte is 0 or 1.
_MOST_PAGES = 2**25
_LOCK_BYTE = 2**30  # SQLite never uses the page that holds it, and Windows forbids reading it
# A checkpoint holds writers up while it waits for readers, so it does not wait long.
_PATIENCE_SECONDS, _RETRY_SECONDS = 5.0, 0.02
# On POSIX, closing a file drops every lock that the process has on it, SQLite's included. So a
# catalogue's file stays open until no connection is left. The keys are device and inode numbers.
_open_files: dict[tuple[int, int], BinaryIO] = {}


def request_scrub(db: Db) -> None:
    """Record that rows were deleted which must leave no trace, and which no vector index holds."""
    set_setting(db, "scrubbed", f"requested in {history.latest(db)[0]}")


def is_due(db: Db) -> bool:
    return str(history.last_purge(db)) != (setting(db, "scrubbed") or "0")


def scrub_if_due(catalogue: Catalogue) -> bool:
    """Erase what was purged. Return False if the catalogue is too busy, and it stays due."""
    with catalogue.reading() as db:
        if not is_due(db):
            return True
        purged, requested = history.last_purge(db), setting(db, "scrubbed")
        # Format 1 did not overwrite deleted rows, so an upgraded file is rewritten once.
        in_place = setting(db, "overwrites deleted rows") and _has_known_layout(db)
    with catalogue.writing(versioned=False) as db:
        query = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%USING fts5%'"
        for table in db.column(query):
            db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
    with suppress(OSError, sqlite3.OperationalError):
        if not in_place:
            with closing(_connect(catalogue.path, timeout=120)) as db:
                db.executescript("PRAGMA secure_delete = ON; VACUUM;")
                set_setting(db, "overwrites deleted rows", "yes")
        if _clear_unused_space(catalogue.path, in_place=bool(in_place)):
            with catalogue.writing(versioned=False) as db:
                if setting(db, "scrubbed") == requested:  # or else there is a newer request
                    set_setting(db, "scrubbed", str(purged))
            return True
    return False


def close_unused_files() -> None:
    """Close the files that scrubbing opened. SQLite deletes the log with the last connection."""
    with CONNECTING:
        for key, file in list(_open_files.items()):
            if not os.path.exists(f"{file.name}-wal"):
                _open_files.pop(key, None)
                file.close()


def _has_known_layout(db: Db) -> bool:
    return not db.number("PRAGMA auto_vacuum") and db.number("PRAGMA page_count") < _MOST_PAGES


def _clear_unused_space(path: Path, *, in_place: bool) -> bool:
    """Return False if other connections kept the log from being emptied."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with closing(_connect(path, timeout=_PATIENCE_SECONDS)) as log:
        # A checkpoint fails at once if another is running, and a writer may refill the log.
        while not (_checkpoint(log, "TRUNCATE") and (not in_place or _zero_in_place(path, log))):
            if time.monotonic() > deadline:
                return False
            time.sleep(_RETRY_SECONDS)
    return True


def _zero_in_place(path: Path, log: Db) -> bool:
    """Zero the file's unallocated space, unless the log has pages again."""
    with closing(_connect(path, timeout=120)) as db:
        # With the write lock held and the log empty, nothing else can change the file.
        db.execute("BEGIN IMMEDIATE")
        if not _checkpoint(log, "PASSIVE"):
            return False
        _zero_unallocated_space(_opened(path), db.number("PRAGMA page_size"))
        # A commit makes other connections drop their cached copies of the pages.
        db.execute(f"PRAGMA user_version = {db.number('PRAGMA user_version')}")
        db.commit()
        return True


def _opened(path: Path) -> BinaryIO:
    status = path.stat()
    if (key := (status.st_dev, status.st_ino)) not in _open_files:
        _open_files[key] = path.resolve().open("r+b", buffering=0)
    return _open_files[key]


def _connect(path: Path, *, timeout: float) -> Db:
    return sqlite3.connect(path, timeout=timeout, isolation_level=None, factory=Db)


def _checkpoint(db: Db, mode: str) -> bool:
    """Copy the write-ahead log into the file, and return whether the log is now empty."""
    busy, pages_in_log, _ = db.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
    return not busy and pages_in_log <= 0


def _zero_unallocated_space(file: BinaryIO, page_size: int) -> None:
    """Zero the space between each b-tree page's cell pointers and its cells.

    No byte in use is written, so neither a reader nor a power cut can meet a damaged page. The
    first page holds only the schema.
    """
    for start in range(page_size, file.seek(0, os.SEEK_END), page_size):
        if start == _LOCK_BYTE:
            continue
        file.seek(start)
        page = file.read(page_size)
        kind, _, cells, cells_start = struct.unpack_from(">BHHH", page)
        if kind in _HEADER_BYTES:
            pointers_end = _HEADER_BYTES[kind] + 2 * cells
            unallocated = page[pointers_end:cells_start]
            if unallocated != (zeros := bytes(len(unallocated))):
                file.seek(start + pointers_end)
                file.write(zeros)
    os.fsync(file.fileno())
