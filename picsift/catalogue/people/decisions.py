"""What someone decides about people. Each decision keeps the rows that it changes, for undoing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.people import names
from picsift.catalogue.people.faces import BY_HAND

_UNDOABLE = 200


@dataclass(frozen=True)
class Decision:
    """`person` is the one whom it was about, or the one that remains of several."""

    id: int
    summary: str
    person: int | None = None


class Changes:
    """The changes of one decision, within one transaction."""

    def __init__(self, db: Db, summary: str) -> None:
        self._db, self._summary = db, summary
        query = "INSERT INTO decisions (summary) VALUES (?) RETURNING id"
        (self._id,) = db.execute(query, [summary]).fetchone()
        db.execute("DELETE FROM decisions WHERE id <= ?", [self._id - _UNDOABLE])

    def made(self, person: int) -> Decision:
        return Decision(self._id, self._summary, person)

    def describe(self, person: int, **new: object) -> None:
        """Set columns of `people`. The person's faces then stand for them, whatever the model."""
        self._keep(person)
        for column, value in new.items():
            self._db.execute(f"UPDATE people SET {column} = ? WHERE id = ?", [value, person])
        self._move("person_id = ? AND NOT pinned", person, person)

    def merge(self, person: int, into: int) -> None:
        self._keep(person)
        self._move("person_id = ?", person, into)
        self._db.execute("UPDATE people SET merged_into = ? WHERE id = ?", [into, person])

    def give(self, faces: Sequence[int], person: int) -> None:
        """A face that had another name is thereby not that person's."""
        self._keep(person)
        self._db.execute(
            "INSERT INTO refusals SELECT faces.id, person_id, ? FROM faces"
            " JOIN people ON people.id = person_id"
            f" WHERE name IS NOT NULL AND person_id != ? AND faces.id {IN_LIST}",
            [self._id, person, as_list(faces)],
        )
        self._move(f"id {IN_LIST}", as_list(faces), person)

    def refuse(self, faces: Sequence[int], person: int) -> None:
        self._move(f"id {IN_LIST}", as_list(faces), None)
        rows = [(face, person, self._id) for face in faces]
        self._db.executemany("INSERT INTO refusals VALUES (?, ?, ?)", rows)
        pinned = "SELECT 1 FROM faces WHERE person_id = ? AND pinned"
        if not self._db.execute(pinned, [person]).fetchone():
            # Their best face stands for them, and the others may still turn out to be wrong.
            best = "SELECT id FROM faces WHERE person_id = ? ORDER BY quality DESC LIMIT 1"
            self._move(f"id IN ({best})", person, person)

    def distinguish(self, person: int, other: int) -> None:
        self.describe(person)
        self.describe(other)
        self._db.execute("INSERT INTO distinctions VALUES (?, ?, ?)", [person, other, self._id])

    def _keep(self, person: int) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO people_before"
            " SELECT ?, id, name, hidden FROM people WHERE id = ?",
            [self._id, person],
        )

    def _move(self, condition: str, value: object, person: int | None) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO faces_before"
            f" SELECT ?, id, person_id, pinned FROM faces WHERE {condition}",
            [self._id, value],
        )
        self._db.execute(
            f"UPDATE faces SET person_id = ?, pinned = ?, fresh = 1 WHERE {condition}",
            [person, BY_HAND if person else 0, value],
        )


def latest(db: Db) -> Decision | None:
    row = db.execute("SELECT id, summary FROM decisions ORDER BY id DESC LIMIT 1").fetchone()
    return Decision(*row) if row else None


def undo(db: Db, decision: int) -> None:
    """Faces that joined its people since are grouped again, as they came by way of it."""
    query = "SELECT person_id, name, hidden FROM people_before WHERE decision_id = ?"
    for person, name, hidden in db.execute(query, [decision]).fetchall():
        taken = name and names.bearer(db, name) not in (None, names.current(db, person))
        db.execute(
            "UPDATE people SET name = ?, hidden = ?, merged_into = NULL WHERE id = ?",
            [None if taken else name, hidden, person],
        )
        release = "UPDATE faces SET person_id = NULL, fresh = 1 WHERE person_id = ? AND NOT pinned"
        db.execute(release, [person])
    db.execute(
        "UPDATE faces SET person_id = was.person_id, pinned = was.pinned, fresh = 1"
        " FROM faces_before AS was WHERE was.decision_id = ? AND was.face_id = faces.id",
        [decision],
    )
    db.execute(
        "UPDATE people SET merged_into = NULL"
        " WHERE id IN (SELECT person_id FROM faces_before WHERE decision_id = ?)",
        [decision],
    )
    for table in ("refusals", "distinctions"):
        db.execute(f"DELETE FROM {table} WHERE decision_id = ?", [decision])
    db.execute("DELETE FROM decisions WHERE id = ?", [decision])


def distinctions(db: Db) -> set[frozenset[int | None]]:
    rows = db.execute("SELECT person_id, other_id FROM distinctions").fetchall()
    return {frozenset(names.current(db, each) for each in row) for row in rows}


@contextmanager
def forgetting(db: Db) -> Iterator[None]:
    """Whoever is only in photos that the block deletes goes with them, name and all."""
    mentioned = (
        "SELECT person_id FROM faces UNION SELECT person_id FROM refusals"
        " UNION SELECT person_id FROM faces_before"
    )
    before = db.execute(mentioned).fetchall()
    yield
    gone = as_list(person for (person,) in {*before} - {*db.execute(mentioned)} if person)
    db.execute(
        "WITH RECURSIVE gone (id) AS ("
        f" SELECT id FROM people WHERE id {IN_LIST} AND merged_into IS NULL"
        " UNION SELECT people.id FROM people JOIN gone ON merged_into = gone.id"
        ") DELETE FROM people WHERE id IN gone",
        [gone],
    )
    db.execute(
        "DELETE FROM decisions WHERE id NOT IN"
        " (SELECT decision_id FROM faces_before UNION SELECT decision_id FROM people_before)"
    )


def erase(db: Db) -> None:
    """Every name and decision."""
    for table in ("decisions", "faces", "people"):
        db.execute(f"DELETE FROM {table}")
