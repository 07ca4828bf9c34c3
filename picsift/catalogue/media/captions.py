"""Users' tables, and the captions and columns that they give the library's files."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from picsift.catalogue.database import Db
from picsift.catalogue.media import files
from picsift.catalogue.paths import IN_SUBTREE, subtree
from picsift.catalogue.search import words
from picsift.tables import FileDetails, TableReading


@dataclass(frozen=True)
class KnownTable:
    """A stored table. `reading` is None if a scan found it and the user never named it."""

    stamp: str
    reading: TableReading | None


def known(db: Db, starts: Iterable[str] | None = None) -> dict[str, KnownTable]:
    """Return the tables at or below `starts`, or all tables, by path."""
    query = "SELECT path, stamp, reading FROM caption_tables"
    rows = (
        db.execute(query).fetchall()
        if starts is None
        else [r for s in starts for r in db.execute(f"{query} WHERE {IN_SUBTREE}", subtree(s))]
    )
    return {
        os.fsdecode(path): KnownTable(stamp, reading and TableReading(**json.loads(reading)))
        for path, stamp, reading in rows
    }


def mark_indexed(db: Db, table: str, reading: TableReading) -> None:
    """Record that the user indexed this table, so that scans read it and add the photos in it."""
    db.execute(
        "INSERT INTO caption_tables (path, stamp, reading) VALUES (?1, '', ?2)"
        " ON CONFLICT (path) DO UPDATE SET stamp = '', reading = ?2 WHERE reading IS NOT ?2",
        [os.fsencode(table), json.dumps(vars(reading))],
    )


def paths_in(db: Db, table: str) -> list[str]:
    return db.paths("SELECT path FROM captions WHERE source = ?", [os.fsencode(table)])


def is_listed(db: Db, path: str) -> bool:
    """Return whether any table lists this file."""
    return db.exists("SELECT 1 FROM captions WHERE path = ?", [os.fsencode(path)])


def tables_for(db: Db, path: str) -> list[str]:
    """Return the tables that list any file at or below `path`."""
    return db.paths(f"SELECT DISTINCT source FROM captions WHERE {IN_SUBTREE}", subtree(path))


def indexed_by_table(db: Db, path: str) -> bool:
    """Return whether a table that the user indexed by name lists this file."""
    query = (
        "SELECT 1 FROM captions JOIN caption_tables AS t ON t.path = source"
        " WHERE captions.path = ? AND reading IS NOT NULL"
    )
    return db.exists(query, [os.fsencode(path)])


def photos_beside(db: Db, table: str) -> tuple[int, int]:
    """Return a stamp that changes when photos in the table's folder come, go or are renamed."""
    query = "SELECT count(*), max(version) FROM files JOIN changes USING (photo_id)"
    [(count, version)] = db.execute(f"{query} WHERE {IN_SUBTREE}", subtree(os.path.dirname(table)))
    return count, version


def store(
    db: Db,
    table: str,
    stamp: str,
    details: Mapping[str, FileDetails],
    filters: Mapping[str, Mapping[str, int]],
) -> None:
    """Store a table's changed rows. A missing file keeps its row, for when it comes back."""
    source = os.fsencode(table)
    db.execute(
        "INSERT INTO caption_tables (path, stamp, filters) VALUES (?1, ?2, ?3)"
        " ON CONFLICT (path) DO UPDATE SET stamp = ?2, filters = ?3",
        [source, stamp, json.dumps(filters)],
    )
    query = "SELECT path, text, cells, other, split FROM captions WHERE source = ?"
    before = {row[0]: row[1:] for row in db.execute(query, [source])}
    changed = []
    for path, each in details.items():
        row = "\n".join(each.captions), json.dumps(each.cells), "\n".join(each.other), each.split
        if before.pop(os.fsencode(path), None) != row:
            changed.append(path)
            db.execute(
                "INSERT OR REPLACE INTO captions (path, source, text, cells, other, split)"
                " SELECT path, ?, ?, ?, ?, ? FROM files WHERE path = ?",
                [source, *row, os.fsencode(path)],
            )
    unnamed = [path for path in before if os.path.exists(path)]
    query = "DELETE FROM captions WHERE path = ? AND source = ?"
    db.executemany(query, [(path, source) for path in unnamed])
    _refresh_words(db, [*changed, *map(os.fsdecode, unnamed)])
    if db.number("SELECT count(*) FROM captions WHERE source = ?", [source]) != len(details):
        recount(db, table)


def recount(db: Db, table: str) -> None:
    """Recount the table's filter values from the library's files, so that no other value stays."""
    source = os.fsencode(table)
    stored = db.value("SELECT filters FROM caption_tables WHERE path = ?", [source])
    if not (counts := {name: Counter[str]() for name in json.loads(stored or "{}")}):
        return
    for (cells,) in db.execute("SELECT cells FROM captions WHERE source = ?", [source]):
        for name, values in json.loads(cells).items():
            if name in counts:
                counts[name].update(values)
    filters = json.dumps({name: dict(sorted(each.items())) for name, each in counts.items()})
    db.execute("UPDATE caption_tables SET filters = ? WHERE path = ?", [filters, source])


def drop(db: Db, table: str) -> list[str]:
    """Delete a table from the catalogue, and return the files that it listed."""
    paths = paths_in(db, table)
    db.execute("DELETE FROM caption_tables WHERE path = ?", [os.fsencode(table)])
    _refresh_words(db, paths)
    return paths


def splits(db: Db) -> dict[Path, str]:
    rows = db.execute("SELECT path, split FROM captions WHERE split != ''")
    return {Path(os.fsdecode(path)): split for path, split in rows}


_CAPTIONED = (
    "FROM photos JOIN files ON photo_id = photos.id LEFT JOIN captions USING (path)"
    " WHERE kind = 'photo' AND NOT (missing OR is_hidden) AND (text != '' OR description != '')"
)


@dataclass(frozen=True)
class CaptionedFile:
    """`captions` are a table's, or else the description in the photo's own metadata."""

    photo_id: int
    path: Path
    captions: list[str]
    cells: dict[str, list[str]]
    split: str


def captioned(db: Db) -> list[CaptionedFile]:
    """Return one entry for each file and each table that gives it a caption."""
    rows = db.execute(
        f"SELECT photo_id, path, text, description, cells, split {_CAPTIONED} ORDER BY path"
    )
    return [
        CaptionedFile(
            photo_id,
            Path(os.fsdecode(path)),
            text.split("\n") if text else [description],
            json.loads(cells or "{}"),
            split or "",
        )
        for photo_id, path, text, description, cells, split in rows
    ]


def count_captioned(db: Db) -> int:
    return db.number(f"SELECT count(DISTINCT photo_id) {_CAPTIONED}")


def _refresh_words(db: Db, paths: Sequence[str]) -> None:
    words.refresh(db, {photo for path in paths if (photo := files.id_at(db, path))})
