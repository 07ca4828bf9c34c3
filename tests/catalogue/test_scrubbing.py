import random
import re
import subprocess
import sys
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from picsift.catalogue import Catalogue, scrubbing
from picsift.catalogue.database import setting
from picsift.catalogue.scrubbing import close_unused_files, request_scrub, scrub_if_due

ROWS = 6000


@pytest.fixture
def catalogue(tmp_path):
    """Rows of many sizes are added out of order, so that SQLite moves them between pages."""
    rng = random.Random(0)
    with closing(Catalogue(tmp_path / "catalogue.sqlite")) as opened:
        with opened.writing() as db:
            db.execute("CREATE TABLE notes (id INTEGER PRIMARY KEY, name TEXT UNIQUE, body BLOB)")
            for number in rng.sample(range(ROWS), ROWS):
                size = 40_000 if number % 100 == 0 else rng.randrange(600)  # some overflow
                row = [number, f"note-{number:05}", rng.randbytes(size)]
                db.execute("INSERT INTO notes VALUES (?, ?, ?)", row)
        yield opened
    close_unused_files()


def delete_odd_rows(catalogue):
    with catalogue.writing() as db:
        db.execute("DELETE FROM notes WHERE id % 2")
        request_scrub(db)


def odd_rows_on_disk(catalogue):
    files = catalogue.path.parent.glob("*.sqlite*")
    stored = b"".join(path.read_bytes() for path in files if not path.name.endswith("-shm"))
    return {name for name in re.findall(rb"note-(\d{5})", stored) if int(name) % 2}


def contents(catalogue):
    with catalogue.reading() as db:
        assert db.value("PRAGMA integrity_check") == "ok"
        return db.execute("SELECT * FROM notes").fetchall()


def page_count(catalogue):
    with catalogue.reading() as db:
        return db.number("PRAGMA page_count")


def test_the_copies_that_sqlite_leaves_are_erased_without_rewriting_the_file(catalogue):
    delete_odd_rows(catalogue)
    with closing(catalogue._connect()) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    assert odd_rows_on_disk(catalogue)
    before = contents(catalogue), page_count(catalogue)
    scrub_if_due(catalogue)
    assert not odd_rows_on_disk(catalogue)
    assert (contents(catalogue), page_count(catalogue)) == before
    with catalogue.writing() as db:  # this connection had the old pages in its cache
        db.execute("UPDATE notes SET body = zeroblob(length(body))")
    assert not odd_rows_on_disk(catalogue)


def test_a_file_that_did_not_always_overwrite_is_rewritten_once(catalogue):
    with catalogue.writing() as db:
        db.execute("DELETE FROM settings WHERE name = 'overwrites deleted rows'")
        db.execute("PRAGMA secure_delete = OFF")
    delete_odd_rows(catalogue)
    scrub_if_due(catalogue)
    assert not odd_rows_on_disk(catalogue)
    with catalogue.reading() as db:
        assert setting(db, "overwrites deleted rows")


def test_writing_and_checkpointing_meanwhile_loses_nothing(catalogue):
    done, added = threading.Event(), []

    def keep_writing():
        with closing(catalogue._connect()) as db:
            while not done.wait(0.005):
                number = 2 * (ROWS + len(added))
                row = [number, f"new-{number % 97}-{number}", bytes([1]) * 300]
                db.execute("INSERT INTO notes VALUES (?, ?, ?)", row)
                added.append(tuple(row))
                db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    delete_odd_rows(catalogue)
    before, writer = contents(catalogue), threading.Thread(target=keep_writing)
    writer.start()
    try:
        for _ in range(3):
            with catalogue.writing() as db:
                request_scrub(db)
            scrub_if_due(catalogue)
    finally:
        done.set()
        writer.join()
    scrub_if_due(catalogue)  # in case the writer never left a gap
    assert contents(catalogue) == before + added
    assert not odd_rows_on_disk(catalogue)


def test_a_request_that_comes_during_a_scrub_stays_due(catalogue, monkeypatch):
    clear = scrubbing._clear_unused_space

    def clear_and_delete(*arguments, **options):
        cleared = clear(*arguments, **options)
        delete_odd_rows(catalogue)
        return cleared

    with catalogue.writing() as db:
        request_scrub(db)
    with monkeypatch.context() as patch:
        patch.setattr(scrubbing, "_clear_unused_space", clear_and_delete)
        scrub_if_due(catalogue)
    assert scrub_if_due(catalogue)
    assert not odd_rows_on_disk(catalogue)


def test_no_connection_is_made_while_the_scrubbed_file_is_being_closed(catalogue, monkeypatch):
    """Closing the file would drop the new connection's lock."""
    delete_odd_rows(catalogue)
    scrub_if_due(catalogue)
    catalogue.close()
    opening, connected = threading.Thread(target=lambda: Catalogue(catalogue.path).close()), []

    def open_meanwhile(path):
        if not opening.ident:
            opening.start()
            opening.join(0.2)
            connected.append(not opening.is_alive())
        return False

    with monkeypatch.context() as patch:
        patch.setattr(scrubbing, "os", SimpleNamespace(path=SimpleNamespace(exists=open_meanwhile)))
        close_unused_files()
    opening.join()
    assert connected == [False]


def test_scrubbing_keeps_the_locks_that_protect_the_log_from_other_processes(catalogue):
    delete_odd_rows(catalogue)
    scrub_if_due(catalogue)
    close_unused_files()
    visit = f"""
import sqlite3
db = sqlite3.connect({str(catalogue.path)!r})
db.execute("SELECT count(*) FROM notes").fetchall()
db.close()
"""
    subprocess.run([sys.executable, "-c", visit], check=True)
    assert catalogue.path.with_name("catalogue.sqlite-wal").exists()
