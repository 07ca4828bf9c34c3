"""Find exact words and codes in file names and captions, by SQLite's BM25."""

import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass

from picsift.catalogue import Db
from picsift.catalogue.paths import readable
from picsift.photos import kind_of

# Both bound the time of a query whose words are in most of the library.
MAX_HITS = 2000
MAX_PHOTOS_A_WORD = 10_000

_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")  # kana and Han: a token a character
_TOKEN = re.compile(r"[^\W_]+")
_LETTERS_THEN_DIGITS = re.compile(r"(?<![^\W_])([^\W\d_]+)(\d+)(?![^\W_])")
_YEAR = re.compile(r"\W*(18|19|20)\d\d(s|'s)?\W*")


@dataclass(frozen=True)
class WordHits:
    """`codes` hold a code from the query, `complete` all its words, `captioned` all in captions.

    `shares` has, for each of those and for partial hits, its BM25 score as a part of a full one.
    """

    codes: frozenset[int] = frozenset()
    complete: frozenset[int] = frozenset()
    captioned: frozenset[int] = frozenset()
    shares: tuple[tuple[int, float], ...] = ()


def _spaced(text: str) -> str:
    """So that ABC123, abc-123 and ABC_123 all give the same two tokens."""
    return _LETTERS_THEN_DIGITS.sub(r"\1 \2", _UNSPACED.sub(r" \g<0> ", text))


def _phrase(text: str) -> str:
    return '"' + _spaced(text).replace('"', " ") + '"'


def _is_code(word: str) -> bool:
    digits = sum(character.isdigit() for character in word)
    enough = 3 if any(character.isalpha() for character in word) else 4
    return digits >= enough and not _YEAR.fullmatch(word)


def refresh(db: Db, photo_ids: Iterable[int]) -> None:
    """Index these photos' words again, after their files or captions have changed."""
    for photo_id in photo_ids:
        rows = db.execute(
            "SELECT path, description, text FROM photos JOIN files ON photo_id = id"
            " LEFT JOIN captions USING (path) WHERE id = ?",
            [photo_id],
        ).fetchall()
        names = {os.path.splitext(os.path.basename(readable(row[0])))[0] for row in rows}
        captions = {text for row in rows for text in row[1:] if text}
        db.execute("DELETE FROM words WHERE rowid = ?", [photo_id])
        db.execute(
            "INSERT INTO words (rowid, names, captions) VALUES (?, ?, ?)",
            [photo_id, *(_spaced("\n".join(sorted(texts))) for texts in (names, captions))],
        )


def find(db: Db, query: str) -> WordHits:
    query = query.strip().encode(errors="replace").decode().replace("\0", " ")
    is_file_name = kind_of(query) == "photo"
    if is_file_name:
        query = os.path.splitext(query)[0]
    pieces = [piece for piece in _spaced(query).split() if _TOKEN.search(piece)]
    terms = list(dict.fromkeys(_phrase(piece) for piece in pieces))
    if not terms:
        return WordHits()

    codes = [query] if is_file_name else [word for word in query.split() if _is_code(word)]
    coded = _scored(db, " OR ".join(map(_phrase, codes))) if codes else {}
    counted = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    frequency = {t: db.execute(counted, [t, MAX_PHOTOS_A_WORD]).fetchone()[0] for t in terms}
    telling = [term for term in terms if 0 < frequency[term] < MAX_PHOTOS_A_WORD]
    complete = captioned = partial = {}
    if telling:
        partial = _scored(db, " OR ".join(telling))
        complete = _scored(db, " AND ".join(terms))
        captioned = _scored(db, f"captions : ({' AND '.join(terms)})") if complete else {}

    # A text of average length with each word once scores the sum of the words' weights.
    photos = db.execute("SELECT max(id) FROM photos").fetchone()[0]  # counting would scan
    full = sum(math.log(1 + (photos - n + 0.5) / (n + 0.5)) for n in frequency.values())
    scores = coded | captioned | complete | partial
    shares = tuple((photo_id, min(1.0, score / full)) for photo_id, score in scores.items())
    return WordHits(frozenset(coded), frozenset(complete), frozenset(captioned), shares)


def _scored(db: Db, expression: str) -> dict[int, float]:
    query = "SELECT rowid, -rank FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?"
    return dict(db.execute(query, [expression, MAX_HITS]))
