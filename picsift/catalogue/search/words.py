"""The index of every word that belongs to a photo. `word_search.py` looks them up."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from picsift.catalogue.database import Catalogue, Db, setting
from picsift.catalogue.paths import ancestors, readable
from picsift.findings import WordSource
from picsift.text.folding import GAP, name_parts, tokens


def rebuild_if_stale(catalogue: Catalogue) -> None:
    """Index every photo's words again, if a migration has asked for that."""
    with catalogue.reading() as db:
        if not setting(db, "stale words"):
            return
    with catalogue.writing() as db:
        # Another process may have been first.
        if db.execute("DELETE FROM settings WHERE name = 'stale words'").rowcount:
            refresh(db, db.column("SELECT id FROM photos"))


def refresh(db: Db, photo_ids: Iterable[int]) -> None:
    """Index these photos' words again, after their files, captions or findings have changed."""
    followed = set(db.paths("SELECT path FROM folders"))
    for photo_id in photo_ids:
        db.execute("DELETE FROM words WHERE rowid = ?", [photo_id])
        rows = db.execute(
            "SELECT path, place, description, text, other FROM photos JOIN files ON photo_id = id"
            " LEFT JOIN captions USING (path) WHERE id = ?",
            [photo_id],
        ).fetchall()
        if not rows:
            continue
        query = (
            "SELECT searched, value FROM findings WHERE photo_id = ? AND searched ORDER BY rowid"
        )
        found = defaultdict(list, db.grouped(query, [photo_id]))  # words by their `WordSource`
        names = [os.path.splitext(os.path.basename(readable(row[0])))[0] for row in rows]
        folders = [name for row in rows for name in _folders(os.fsdecode(row[0]), followed)]
        query = "SELECT 1 FROM overrides WHERE photo_id = ? AND name = 'place'"
        if db.exists(query, [photo_id]):  # the user has corrected the place that the file names
            found[WordSource.PLACE] = []
        places = [*(rows[0][1] or "").split(", "), *found[WordSource.PLACE]]
        written = [text for row in rows for text in row[2:] if text]
        written += found[WordSource.CAPTION]
        parts = " ".join(part for name in {*names, *folders} for part in name_parts(name))
        seen = " ".join(token for text in found[WordSource.RECOGNISED] for token in tokens(text))
        db.execute(
            "INSERT INTO words (rowid, names, parts, folders, places, written, seen)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            [photo_id, _lines(names), parts, *map(_lines, (folders, places, written)), seen],
        )


def _folders(path: str, followed: set[str]) -> list[str]:
    """Return a file's folder names from the followed folder down. Those above it say nothing."""
    above = ancestors(path)[::-1]
    first = next((at for at, folder in enumerate(above) if folder in followed), len(above) - 1)
    return [os.path.basename(readable(folder)) for folder in above[first:]]


def _lines(texts: Iterable[str]) -> str:
    """Join the lines with a gap token around each, so that a phrase can match a whole line."""
    lines = dict.fromkeys(_spaced(line) for text in texts for line in text.splitlines())
    return "".join(f"{GAP} {line} " for line in lines if line) + GAP


@lru_cache(maxsize=256)
def _spaced(line: str) -> str:
    return " ".join(tokens(line))
