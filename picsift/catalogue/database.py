"""The catalogue's connections and transactions, and its settings."""

import json
import os
import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from picsift.catalogue.migrations import FORMAT, migrate
from picsift.errors import LibraryError
from picsift.system import unmet_need

# Follows a column, given `as_list(values)`. SQLite limits the number of plain parameters.
IN_LIST = "IN (SELECT value FROM json_each(?))"
# Held while a connection takes its first lock on the file, which closing that file would drop.
CONNECTING = threading.RLock()


def as_list(values: Iterable[object]) -> str:
    return json.dumps(list(values))


class Db(sqlite3.Connection):
    """A connection, with a method for each common shape of result."""

    def exists(self, query: str, values: Sequence[object] = ()) -> bool:
        """Return whether the query has any row."""
        return self.execute(query, values).fetchone() is not None

    def value(self, query: str, values: Sequence[object] = ()) -> Any | None:
        """Return the first column of the first row, or None if there is no row."""
        row = self.execute(query, values).fetchone()
        return row[0] if row else None

    def number(self, query: str, values: Sequence[object] = ()) -> int:
        """Return the integer that the query gives, such as a count. No row or NULL gives 0."""
        return self.value(query, values) or 0

    def column(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        """Return the values of a query with one column."""
        return [value for (value,) in self.execute(query, values)]

    def paths(self, query: str, values: Sequence[object] = ()) -> list[str]:
        """Return a column of paths, which are stored as bytes."""
        return [os.fsdecode(path) for (path,) in self.execute(query, values)]

    def grouped(self, query: str, values: Sequence[object] = ()) -> dict[Any, list[Any]]:
        """Return the values of the second column, grouped by the first."""
        found: dict[Any, list[Any]] = {}
        for key, value in self.execute(query, values):
            found.setdefault(key, []).append(value)
        return found


class Catalogue:
    """A pool of connections to the database. Threads and processes may share the file."""

    def __init__(self, path: Path) -> None:
        if need := unmet_need():
            raise LibraryError(need)
        self.path = path
        self._idle: list[Db] = []
        self._closed = False
        if self._format() < FORMAT:
            with FileLock(path.with_suffix(".lock")):
                found = self._format()  # another process may have been first
                with self._connection() as db:
                    migrate(db, found)

    @contextmanager
    def reading(self) -> Iterator[Db]:
        """Open a read transaction on one snapshot. It neither waits for writers nor blocks them."""
        with self._connection() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self, *, versioned: bool = True) -> Iterator[Db]:
        """Open a write transaction, which commits as one numbered version when the block ends.

        A block that changes nothing makes no version. Turn `versioned` off to store a cache: a new
        version would make every open page load again, although its contents are the same.
        """
        with self._connection() as db:
            db.execute("BEGIN IMMEDIATE")
            if versioned:
                db.execute("INSERT INTO history (token) VALUES (?)", [secrets.token_hex(8)])
            before = db.total_changes
            yield db
            if db.total_changes > before:
                db.commit()

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    def _format(self) -> int:
        with self.reading() as db:
            found = db.number("PRAGMA user_version")
        if found > FORMAT:
            self.close()
            raise LibraryError(
                f"The library {self.path.parent} is in format {found} and this picsift reads up to "
                f"format {FORMAT}: upgrade picsift to open it."
            )
        return found

    def _connect(self) -> Db:
        db = sqlite3.connect(
            self.path, timeout=120, isolation_level=None, check_same_thread=False, factory=Db
        )
        with CONNECTING:
            db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;")
        db.execute("PRAGMA secure_delete = ON")
        return db

    @contextmanager
    def _connection(self) -> Iterator[Db]:
        if self._closed:
            raise LibraryError("This library has been closed.")
        try:
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect()
            try:
                yield db
            finally:
                db.rollback()
                self._idle.append(db)
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # bugs, which no user can mend
        except sqlite3.DatabaseError as error:
            raise LibraryError(f"The catalogue {self.path} cannot be used: {error}.") from error


def setting(db: Db, name: str) -> str | None:
    row = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return os.fsdecode(row[0]) if row else None


def set_setting(db: Db, name: str, value: str) -> None:
    if setting(db, name) != value:
        db.execute("REPLACE INTO settings VALUES (?, ?)", [name, os.fsencode(value)])
