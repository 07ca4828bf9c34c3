"""Full-text queries. They return every match, because filters are applied afterwards."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.findings import Box, WordSource
from picsift.photos import kind_of
from picsift.text.folding import GAP, tokens
from picsift.text.lexicon import content_words, forms
from picsift.text.spelling import MISREAD_FROM, misreadings

# Columns of the index. "written" has captions, "parts" the pieces of names such as "BeachDay2",
# and "seen" the words that OCR or speech recognition found.
WHOLE = ("names", "folders", "places", "written")
OWN = (*WHOLE, "parts")
ALL = (*OWN, "seen")

_YEAR = re.compile(r"\W*(18|19|20)\d\d(s|'s)?\W*")
_SOURCES = {
    "written": "caption",
    "names": "name",
    "places": "place",
    "folders": "folder",
    "parts": "name",
    "seen": "text",
}


@dataclass(frozen=True)
class MatchLocation:
    """Where a full-text match is: in a photo's name, folder, place, caption, text or speech."""

    source: str
    box: Box | None = None
    at: float | None = None
    moments: tuple[float, ...] = ()  # the other seconds at which a video has the same words


def named(db: Db, text: str) -> set[int]:
    """Return the photos whose file has this name, with or without its extension."""
    stem = text if kind_of(text) == "other" else os.path.splitext(text)[0]
    return with_line(db, os.path.basename(stem), ["names"])


def with_line(db: Db, text: str, columns: Sequence[str]) -> set[int]:
    """Return the photos with a caption, keyword or name that equals the whole of `text`."""
    return _matching(db, _phrase([GAP, *tokens(text), GAP]), columns) if tokens(text) else set()


def with_phrase(db: Db, text: str, columns: Sequence[str]) -> set[int]:
    return _matching(db, _phrase(tokens(text)), columns) if tokens(text) else set()


def with_code(db: Db, text: str, columns: Sequence[str]) -> set[int]:
    """Match any code in `text`: letters with three digits, or four digits that are not a year."""
    codes = [_phrase(tokens(word)) for word in text.split() if _is_code(word)]
    return _matching(db, " OR ".join(codes), columns)


def with_all(db: Db, words: Iterable[str], columns: Sequence[str]) -> set[int]:
    """Return the photos that have all the words, singular or plural, in any of the `columns`."""
    return _matching(db, " AND ".join(_either(_spellings(word)) for word in words), columns)


def misread(db: Db, word: str) -> set[int]:
    """Return the photos whose OCR text has `word` with a wrong letter, or joined to the next."""
    [token, *more] = tokens(word)
    if more or not (near := misreadings(token)):
        return set()
    return _matching(db, f'{_either([each] for each in near)} OR "{token}"*', ["seen"])


def has_word(db: Db, word: str) -> bool:
    """Return whether any photo has the word. Short words in OCR text are ignored as noise."""
    expression = _within(_phrase([word]), ALL if len(word) >= MISREAD_FROM else OWN)
    return db.exists("SELECT 1 FROM words WHERE words MATCH ?", [expression])


def match_locations(db: Db, text: str, ids: Sequence[int]) -> dict[int, MatchLocation]:
    """Return, for each of these full-text hits, the field that has most of the words of `text`."""
    sought = {token for word in content_words(text) for each in _spellings(word) for token in each}
    found = {}
    query = f"SELECT rowid, {', '.join(_SOURCES)} FROM words WHERE rowid {IN_LIST}"
    for photo_id, *columns in db.execute(query, [as_list(ids)]):
        counts = [len(sought.intersection(column.split())) for column in columns]
        source = [*_SOURCES.values()][counts.index(max(counts)) if any(counts) else -1]
        found[photo_id] = (
            _best_line(db, photo_id, text) if source == "text" else MatchLocation(source)
        )
    return found


def _best_line(db: Db, photo_id: int, text: str) -> MatchLocation:
    lines = db.execute(
        "SELECT value, name, at, x0, y0, x1, y1 FROM findings WHERE photo_id = ? AND searched = ?",
        [photo_id, WordSource.RECOGNISED],
    ).fetchall()
    sought = _pairs(text)
    if not lines:
        return MatchLocation("name")
    # By pairs of letters, which also finds a line that was misread.
    best, name, at, *box = max(
        lines, key=lambda line: (len(sought & _pairs(line[0])), -len(line[0]))
    )
    said = set(tokens(text)).intersection(tokens(best))
    again = (when for line, _, when, *_ in lines if when != at and said and said <= {*tokens(line)})
    return MatchLocation(name, None if box[0] is None else tuple(box), at, tuple(again))


def _pairs(text: str) -> set[str]:
    spaced = f" {' '.join(tokens(text))} "
    return {spaced[at : at + 2] for at in range(len(spaced) - 1)}


def _is_code(word: str) -> bool:
    digits = sum(character.isdigit() for character in word)
    enough = 3 if any(character.isalpha() for character in word) else 4
    return digits >= enough and not _YEAR.fullmatch(word) and bool(tokens(word))


def _spellings(word: str) -> list[list[str]]:
    *start, last = tokens(word)
    return [[*start, form] for form in forms(last)]


def _phrase(words: Iterable[str]) -> str:
    return f'"{" ".join(words)}"'  # a token has no quotation mark


def _either(phrases: Iterable[Iterable[str]]) -> str:
    return f"({' OR '.join(map(_phrase, phrases))})"


def _within(expression: str, columns: Sequence[str]) -> str:
    return f"{{{' '.join(columns)}}} : ({expression})"


def _matching(db: Db, expression: str, columns: Sequence[str]) -> set[int]:
    if not expression:
        return set()
    query = "SELECT rowid FROM words WHERE words MATCH ?"
    return set(db.column(query, [_within(expression, columns)]))
