"""A migration that is cut off at any point leaves the earlier format whole."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from picsift import Library
from picsift.catalogue import Catalogue, database
from picsift.errors import LibraryError
from tests.formats import unpack_catalogue


@pytest.fixture
def old(tmp_path):
    return unpack_catalogue(1, tmp_path)


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


def opens_whole(path):
    with Library(path.parent) as library:
        return (len(library.photos(missing=True)), len(library.labelled("pets"))) == (5, 4)


def test_a_kill_loses_nothing(old):
    before = contents(old)
    for statement in ("UPDATE photos SET", "CREATE TABLE parts", "PRAGMA user_version = "):
        command = [sys.executable, "-m", __name__, old, statement]
        assert subprocess.run(command, cwd=Path(__file__).parents[2]).returncode == 9
        assert contents(old) == before
    assert opens_whole(old)


@pytest.mark.parametrize("spare_pages", [0, 10])
def test_a_full_disk_gets_a_message_and_loses_nothing(old, monkeypatch, spare_pages):
    before, connect = contents(old), Catalogue._connect

    def cramped(self):
        db = connect(self)
        db.execute(f"PRAGMA max_page_count = {old.stat().st_size // 16384 + spare_pages}")
        return db

    with monkeypatch.context() as patch:
        patch.setattr(Catalogue, "_connect", cramped)
        with pytest.raises(LibraryError, match="full"):
            Library(old.parent)
    assert contents(old) == before
    assert opens_whole(old)


def die_at(path, statement):
    migrate = database.migrate

    def doomed(db, found):
        db.execute("PRAGMA cache_size = 1")  # so that half-done work reaches the disk
        db.set_trace_callback(lambda sql: statement in sql and os._exit(9))
        migrate(db, found)

    database.migrate = doomed
    Catalogue(path)


if __name__ == "__main__":
    die_at(Path(sys.argv[1]), sys.argv[2])
