"""Keep the catalogue's captions equal to the caption tables that lie beside the photos."""

import os
from collections.abc import Iterable
from pathlib import Path

from picsift.catalogue import Catalogue, Db, words
from picsift.catalogue.files import Stamp
from picsift.catalogue.paths import IN_SUBTREE, subtree
from picsift.errors import InputError
from picsift.tables import captions_in


def refresh(catalogue: Catalogue, starts: Iterable[str], tables: dict[str, Stamp]) -> list[str]:
    """Read the `tables` found below `starts` that are news. Returns a note for each bad one."""
    with catalogue.reading() as db:
        query = f"SELECT path, stamp FROM caption_tables WHERE {IN_SUBTREE}"
        known = {
            os.fsdecode(path): stamp
            for start in starts
            for path, stamp in db.execute(query, subtree(start))
        }
        stamps = {path: f"{stamp[:2]} {_photos_beside(db, path)}" for path, stamp in tables.items()}

    notes = []
    for path in known.keys() - tables.keys():
        with catalogue.writing() as db:
            words.refresh(db, _drop(db, path))
    for path, stamp in stamps.items():
        if known.get(path) == stamp:
            continue
        try:
            captions = captions_in(Path(path).parent)
        except InputError as error:
            notes.append(f"Captions were not read. {error}")
            continue
        with catalogue.writing() as db:
            words.refresh(db, _drop(db, path) | _store(db, path, stamp, captions))
    return list(dict.fromkeys(notes))


def _photos_beside(db: Db, table: str) -> tuple[int, int]:
    """Changes when photos come, go or are renamed, as a table may name ones that were not there."""
    query = (
        f"SELECT count(*), max(version) FROM files JOIN changes USING (photo_id) WHERE {IN_SUBTREE}"
    )
    count, version = db.execute(query, subtree(os.path.dirname(table))).fetchone()
    return count, version


def _captioned(db: Db, table: str) -> set[int]:
    query = "SELECT photo_id FROM captions JOIN files USING (path) WHERE source = ?"
    return {photo_id for (photo_id,) in db.execute(query, [os.fsencode(table)])}


def _drop(db: Db, table: str) -> set[int]:
    photos = _captioned(db, table)
    db.execute("DELETE FROM caption_tables WHERE path = ?", [os.fsencode(table)])
    return photos


def _store(db: Db, table: str, stamp: str, captions: dict[str, list[str]]) -> set[int]:
    source = os.fsencode(table)
    db.execute("INSERT INTO caption_tables VALUES (?, ?)", [source, stamp])
    db.executemany(
        "INSERT INTO captions SELECT path, ?, ? FROM files WHERE path = ?",
        [(source, "\n".join(texts), os.fsencode(path)) for path, texts in captions.items()],
    )
    return _captioned(db, table)
