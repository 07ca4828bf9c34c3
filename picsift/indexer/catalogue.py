"""The SQLite file that is a library's truth: its format, connections and transactions."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from picsift.errors import LibraryError

FORMAT = 1
Db = sqlite3.Connection


class Catalogue:
    """Hands out transactions. Any number of threads and processes may share the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[Db] = []
        self._closed = False
        if self._format() == 0:
            # Two processes that switch one new file to WAL do not wait for each other.
            with FileLock(path.with_suffix(".lock")):
                if self._format() == 0:
                    self._create()

    @contextmanager
    def reading(self) -> Iterator[Db]:
        """One consistent snapshot. It neither waits for writers nor holds them up."""
        with self._connection() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Db]:
        """One numbered version: all of it is on disk when the block ends, or none of it."""
        with self._connection() as db:
            db.execute("BEGIN IMMEDIATE")
            db.execute("INSERT INTO history (token) VALUES (?)", [secrets.token_hex(8)])
            yield db
            db.commit()

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    def _format(self) -> int:
        with self.reading() as db:
            found: int = db.execute("PRAGMA user_version").fetchone()[0]
        if found > FORMAT:
            self.close()
            raise LibraryError(
                f"The library {self.path.parent} is in format {found} and this picsift reads up to "
                f"format {FORMAT}: upgrade picsift to open it."
            )
        return found

    def _create(self) -> None:
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        with self._connection() as db:
            # The default 4 kB page holds two 1.5 kB vectors and wastes the rest.
            db.executescript(
                f"""PRAGMA page_size = 16384; PRAGMA journal_mode = WAL;
                BEGIN; {schema}
                INSERT INTO settings VALUES ('id', '{secrets.token_hex(8)}');
                INSERT INTO history (token) VALUES ('');
                PRAGMA user_version = {FORMAT}; COMMIT;"""
            )

    def _connect(self) -> Db:
        db = sqlite3.connect(self.path, timeout=120, isolation_level=None, check_same_thread=False)
        db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;")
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
    db.execute("REPLACE INTO settings VALUES (?, ?)", [name, os.fsencode(value)])
