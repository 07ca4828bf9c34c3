"""Each numbered folder has the SQL that takes a catalogue to that format from the one before.

A new catalogue goes through them all, so there is one definition of each table. A migration never
calls the rest of the catalogue's code, which knows only the latest format. To have the full-text
index rebuilt, it stores the setting "stale words", which `words.rebuild_if_stale` acts on.
"""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from picsift.catalogue.migrations import to_format_2

FORMAT = 3


def migrate(db: sqlite3.Connection, found: int) -> None:
    """Upgrade from the format `found` in one transaction, so that a failure changes nothing."""
    if found == 0:
        # The default 4 kB page holds two 1.5 kB vectors and wastes the rest.
        db.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL;")
    db.execute("BEGIN IMMEDIATE")
    for number in range(found + 1, FORMAT + 1):
        for script in sorted(Path(__file__).with_name(str(number)).glob("*.sql")):
            for statement in _statements(script.read_text(encoding="utf-8")):
                db.execute(statement)
        if number == 2:
            to_format_2.finish(db)
    if found == 0:
        db.execute("INSERT INTO settings VALUES ('overwrites deleted rows', 'yes')")
    db.execute(f"PRAGMA user_version = {FORMAT}")
    db.commit()


def _statements(script: str) -> Iterator[str]:
    """Split a script into statements, because `executescript` would commit the transaction."""
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
