"""Which person or pet a name or an old id means. No two people have the same name.

A pet is any enrolled group. Filters and searches treat it as a person, whose id here is the
negative of its label's id. A pet may share its name with a person.
"""

import re

from picsift.catalogue.database import Db
from picsift.photos.metadata.face_regions import tidy_name
from picsift.text.lexicon import OR

_BETWEEN = re.compile(r",? or |, ", re.IGNORECASE)


def folded(name: str) -> str:
    return tidy_name(name).casefold()


def named(db: Db) -> dict[int, str]:
    query = "SELECT id, name FROM people WHERE name IS NOT NULL AND merged_into IS NULL"
    return dict(db.execute(query))


def pets(db: Db) -> dict[int, str]:
    query = (
        "SELECT -id, name FROM labels"
        " WHERE set_id IN (SELECT id FROM label_sets WHERE json_extract(rule, '$.by_hand'))"
    )
    return dict(db.execute(query))


def pets_called(db: Db, name: str) -> list[int]:
    wanted = folded(name)
    return [pet for pet, each in pets(db).items() if folded(each) == wanted]


def every(db: Db) -> dict[int, str]:
    """Return all names by id, with pets and the names that people had when they were merged."""
    return dict(db.execute("SELECT id, name FROM people WHERE name IS NOT NULL")) | pets(db)


def person_named(db: Db, name: str) -> int | None:
    wanted = folded(name)
    return next((i for i, each in named(db).items() if each.casefold() == wanted), None)


def after_merges(db: Db, person_id: int) -> int | None:
    """Follow merges from this id, and return the resulting person, or None if there is none."""
    if person_id < 0:
        return person_id if person_id in pets(db) else None
    while row := db.execute("SELECT merged_into FROM people WHERE id = ?", [person_id]).fetchone():
        if row[0] is None:
            return person_id
        person_id = row[0]
    return None


def id_of(db: Db, text: str) -> int | None:
    """Return the id of the person or pet with this name or id, without following merges."""
    text = text.strip()
    merged = (i for i, name in every(db).items() if folded(name) == folded(text))
    number = int(text) if text.isdecimal() and len(text) < 18 else next(merged, None)
    return person_named(db, text) or number


def resolve(db: Db, text: str) -> int | None:
    """Return the id of the person or pet with this name or id, following merges."""
    person = id_of(db, text)
    return after_merges(db, person) if person else None


def alternatives(db: Db, text: str) -> list[str]:
    """Split "Anna, Bill or Rose" into names, unless the whole text is one person's name."""
    return _BETWEEN.split(text) if OR.search(text) and not resolve(db, text) else [text]


def filter_value(db: Db, person_id: int, *, alone: bool) -> str:
    """Return a person's filter value: the name, or the id if `alternatives` could not read that."""
    name = every(db).get(person_id)
    if name and (alone or person_id < 0 or not _BETWEEN.search(name)):
        return name
    return str(person_id)


def add(db: Db, name: str | None = None) -> int:
    return db.number("INSERT INTO people (name) VALUES (?) RETURNING id", [name])


def person_in_file(db: Db, name: str, present: int | None) -> int:
    """Return or create the person for a name in a file. `present` has the face now."""
    ids = db.column("SELECT person_id FROM written_names WHERE folded = ?", [folded(name)])
    earlier = [after_merges(db, each) for each in ids]
    if present and present in earlier:
        return present
    person = person_named(db, name) or next(filter(None, earlier), None) or add(db, name)
    note_written(db, person, name)
    return person


def note_written(db: Db, person_id: int, name: str) -> None:
    db.execute("INSERT OR IGNORE INTO written_names VALUES (?, ?)", [folded(name), person_id])


def ever_written(db: Db) -> dict[int, set[str]]:
    """Return the case-folded names that each person has had in files, including before merges."""
    found: dict[int, set[str]] = {}
    for name, person in db.execute("SELECT folded, person_id FROM written_names").fetchall():
        found.setdefault(after_merges(db, person) or person, set()).add(name)
    return found
