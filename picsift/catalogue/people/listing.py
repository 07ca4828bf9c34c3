"""List the people and faces in photos that are present and not hidden."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from picsift.catalogue.database import IN_LIST, Db, as_list, setting
from picsift.catalogue.filters.facet_kinds import Choice
from picsift.catalogue.media.photos import LEADS, SHOWN
from picsift.catalogue.people import names
from picsift.errors import InputError
from picsift.findings import FACES, Box

# Two ways to select the faces in shown photos. Looking up each face's photo suits a few people. For
# all of them, it is much quicker to list the photos that are not shown.
_FACES_OF_SOME = (
    f"faces JOIN photos ON photos.id = photo_id AND {SHOWN} AND {LEADS} WHERE person_id {IN_LIST}"
)
_FACES_OF_ALL = (
    f"faces WHERE photo_id NOT IN (SELECT id FROM photos WHERE NOT ({SHOWN} AND {LEADS}))"
)
_NOT_HIDDEN = "NOT (SELECT is_hidden FROM photos WHERE photos.id = photo_id)"

# The person filter's rows. A pet's value is the negative of its label's id.
APPEARANCES = (
    "SELECT photo_id, person_id AS value FROM faces UNION ALL"
    " SELECT photo_id, -labels.id FROM labels CROSS JOIN assignments ON label_id = labels.id"
)


@dataclass(frozen=True)
class Person:
    """A group of one person's faces. `name` may be None, and `cover` is their best face's id."""

    id: int
    name: str | None
    hidden: bool
    photos: int
    cover: int


@dataclass(frozen=True)
class Face:
    """A detected face. `at` is its time in a video. Unless `confirmed`, `person` is a guess."""

    id: int
    photo_id: int
    box: Box
    at: float | None
    person: int | None
    name: str | None
    confirmed: bool
    hidden: bool


def is_on(db: Db) -> bool:
    return setting(db, f"pass.{FACES}") == "on"


def any_due(db: Db) -> bool:
    query = "SELECT 1 FROM due JOIN photos ON id = photo_id WHERE extractor = ? AND present"
    return db.exists(query, [FACES])


def people(db: Db, ids: Iterable[int] | None = None) -> list[Person]:
    """Return the people, the one with the most photos first."""
    if not is_on(db):
        return []
    shown, values = (_FACES_OF_ALL, []) if ids is None else (_FACES_OF_SOME, [as_list(ids)])
    rows = db.execute(
        # Beside max(), SQLite takes the other columns from the row that has it.
        "SELECT people.id, name, hidden, count, cover FROM people JOIN ("
        " SELECT person_id, count(DISTINCT photo_id) AS count, faces.id AS cover, max(quality)"
        f" FROM {shown} GROUP BY person_id"
        ") ON person_id = people.id ORDER BY count DESC, people.id",
        values,
    )
    return [Person(i, name, bool(hidden), *rest) for i, name, hidden, *rest in rows]


def faces(db: Db, column: str, ids: Iterable[int]) -> list[Face]:
    """Return the faces whose `column` is in `ids`, the latest photo first and left to right."""
    if not is_on(db):
        return []
    rows = db.execute(
        "SELECT faces.id, photo_id, x0, y0, x1, y1, at, person_id, name, pinned, hidden"
        " FROM faces JOIN photos ON photos.id = photo_id"
        f" AND ({column != 'person_id'} OR {SHOWN} AND {LEADS})"
        f" LEFT JOIN people ON people.id = person_id WHERE faces.{column} {IN_LIST}"
        " ORDER BY taken_at DESC, photo_id DESC, at, x0",
        [as_list(ids)],
    )
    return [Face(r[0], r[1], r[2:6], r[6], r[7], r[8], bool(r[9]), bool(r[10])) for r in rows]


def moments(db: Db, who: Sequence[str], photos: Iterable[int]) -> dict[int, list[float]]:
    """Return the seconds at which each video shows these people, with most of them first."""
    return db.grouped(
        "SELECT photo_id, at FROM faces WHERE at IS NOT NULL"
        f" AND photo_id {IN_LIST} AND person_id {IN_LIST} GROUP BY photo_id, at"
        " ORDER BY count(DISTINCT person_id) DESC, max(quality) DESC, at",
        [as_list(photos), as_list(person for text in who for person in filter_ids(db, text))],
    )


def rejected(db: Db) -> dict[int, set[int]]:
    """Return, by face id, the people whom the user has rejected for that face."""
    found: dict[int, set[int]] = {}
    for face, person, given in db.execute(
        "SELECT face_id, refusals.person_id, iif(pinned, faces.person_id, NULL)"
        " FROM refusals JOIN faces ON faces.id = face_id"
    ).fetchall():
        if (person := names.after_merges(db, person) or person) != given:
            found.setdefault(face, set()).add(person)
    return found


def together(db: Db, person: int, other: int) -> int:
    """Count the photos that show both people."""
    query = "SELECT photo_id FROM faces WHERE person_id = ?"
    return db.number(f"SELECT count(*) FROM ({query} INTERSECT {query})", [person, other])


def filter_ids(db: Db, text: str) -> Sequence[int]:
    """Return the person filter's values for a name, an id, or a list such as "Anna or Rex".

    A name that both a person and a pet have means both.
    """
    found = []
    for name in names.alternatives(db, str(text)):
        person = names.resolve(db, name) if is_on(db) else None
        ids = {person, *names.pets_called(db, name)}
        if not any(ids):
            raise InputError(f"Nobody in the library is called “{name}”.")
        found += sorted(filter(None, ids))
    return found


def names_a_pet(db: Db, values: Iterable[object]) -> bool:
    """Whether any of the person filter's `values` means a pet."""
    options = (name for text in values for name in names.alternatives(db, str(text)))
    return any(names.pets_called(db, name) for name in options)


def choices(db: Db) -> list[Choice]:
    """Return the names of pets, and of the people who are not hidden.

    Every search reads them, so their photos are not counted.
    """
    people = db.column(
        "SELECT name FROM people WHERE name IS NOT NULL AND NOT hidden"
        f" AND EXISTS (SELECT 1 FROM faces WHERE person_id = people.id AND {_NOT_HIDDEN})"
    )
    has_photos = f"SELECT 1 FROM assignments WHERE label_id = ? AND {_NOT_HIDDEN}"
    pets = [n for pet, n in names.pets(db).items() if db.exists(has_photos, [-pet])]
    distinct = {names.folded(name): name for name in (pets + people if is_on(db) else pets)}
    return [Choice(name) for name in sorted(distinct.values())]
