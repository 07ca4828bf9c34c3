"""Store the user's decisions about people. Each is one step of the undo log.

The earlier state of the faces and people that a decision changes is kept in `faces_before` and
`people_before`, so that it is deleted along with the face or the person.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from picsift.catalogue import undo
from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.people import names
from picsift.catalogue.people.faces import BY_HAND


@dataclass(frozen=True)
class Decision:
    """A recorded decision. `person` is whom it was about, or who remains after a merge.

    The id is 0 if nothing changed, and `summary` then says why.
    """

    id: int
    summary: str
    person: int | None = None


class Changes:
    """The changes of one decision, which are made in one transaction and recorded for undoing."""

    def __init__(self, db: Db, summary: str) -> None:
        self._db, self._summary = db, summary
        last_face = db.number("SELECT max(id) FROM faces WHERE NOT fresh")
        title = f"the decision “{summary.removesuffix('.')}”"
        data = {"summary": summary, "last_face": last_face}
        self._id = undo.record(db, undo.PEOPLE, title, data=data).id

    def made(self, person: int) -> Decision:
        return Decision(self._id, self._summary, person)

    def describe(self, person: int, **new: object) -> None:
        """Set columns of `people`, and pin the person's faces so that no grouping moves them."""
        self._record_person(person)
        for column, value in new.items():
            self._db.execute(f"UPDATE people SET {column} = ? WHERE id = ?", [value, person])
        self._move("person_id = ? AND NOT pinned", person, person)

    def merge(self, person: int, into: int) -> None:
        self._record_person(person)
        self._move("person_id = ?", person, into)
        self._db.execute("UPDATE people SET merged_into = ? WHERE id = ?", [into, person])

    def give(self, faces: Sequence[int], person: int) -> None:
        """Assign faces to a person. This rejects them from any named person who had them."""
        self._record_person(person)
        self._db.execute(
            "INSERT INTO refusals SELECT faces.id, person_id, ? FROM faces"
            " JOIN people ON people.id = person_id"
            f" WHERE name IS NOT NULL AND person_id != ? AND faces.id {IN_LIST}",
            [self._id, person, as_list(faces)],
        )
        self._move(f"id {IN_LIST}", as_list(faces), person)

    def refuse(self, faces: Sequence[int], person: int) -> None:
        """Take faces from a person for good, and leave them with nobody."""
        self._move(f"id {IN_LIST}", as_list(faces), None)
        rows = [(face, person, self._id) for face in faces]
        self._db.executemany("INSERT INTO refusals VALUES (?, ?, ?)", rows)
        if not self._db.exists("SELECT 1 FROM faces WHERE person_id = ? AND pinned", [person]):
            # Pin only their best face: it keeps the person's id, and the others may still be wrong.
            best = "SELECT id FROM faces WHERE person_id = ? ORDER BY quality DESC LIMIT 1"
            self._move(f"id IN ({best})", person, person)

    def distinguish(self, person: int, other: int) -> None:
        self.describe(person)
        self.describe(other)
        self._db.execute("INSERT INTO distinctions VALUES (?, ?, ?)", [person, other, self._id])

    def record_faces(self, faces: Iterable[int]) -> None:
        """Record the state of faces that are about to be moved because of this decision."""
        self._record_faces(f"id {IN_LIST}", as_list(faces))

    def _record_person(self, person: int) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO people_before"
            " SELECT ?, id, name, hidden FROM people WHERE id = ?",
            [self._id, person],
        )

    def _record_faces(self, condition: str, value: object) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO faces_before"
            f" SELECT ?, id, person_id, pinned FROM faces WHERE {condition}",
            [self._id, value],
        )

    def _move(self, condition: str, value: object, person: int | None) -> None:
        self._record_faces(condition, value)
        self._db.execute(
            f"UPDATE faces SET person_id = ?, pinned = ? WHERE {condition}",
            [person, BY_HAND if person else 0, value],
        )


def latest(db: Db) -> Decision | None:
    query = "SELECT id, json_extract(data, '$.summary') FROM undo_steps WHERE kind = ?"
    row = db.execute(f"{query} ORDER BY id DESC LIMIT 1", [undo.PEOPLE]).fetchone()
    return Decision(*row) if row else None


def restore(db: Db, step: undo.Recorded) -> list[int]:
    """Put back all that a decision changed, and return the faces that need a person again.

    Faces from later photos do, if they joined a person whom the decision had given other faces:
    they may belong with the faces that now leave. So do faces that had not been grouped yet.
    """
    newcomers = db.column(
        "UPDATE faces SET person_id = NULL WHERE id > ?2 AND NOT pinned AND person_id IN ("
        " SELECT now.person_id FROM faces_before AS was JOIN faces AS now ON now.id = face_id"
        " WHERE decision_id = ?1 AND now.person_id IS NOT was.person_id"
        " INTERSECT SELECT person_id FROM people_before WHERE decision_id = ?1"
        ") RETURNING id",
        [step.id, step.data["last_face"]],
    )
    query = "SELECT person_id, name, hidden FROM people_before WHERE decision_id = ?"
    for person, name, hidden in db.execute(query, [step.id]).fetchall():
        taken = name and names.person_named(db, name) not in (None, names.after_merges(db, person))
        db.execute(
            "UPDATE people SET name = ?, hidden = ?, merged_into = NULL WHERE id = ?",
            [None if taken else name, hidden, person],
        )
    restored = db.execute(
        "UPDATE faces SET person_id = was.person_id, pinned = was.pinned"
        " FROM faces_before AS was WHERE was.decision_id = ? AND was.face_id = faces.id"
        " RETURNING id, clear AND NOT fresh AND person_id IS NULL",
        [step.id],
    ).fetchall()
    db.execute(
        "UPDATE people SET merged_into = NULL"
        " WHERE id IN (SELECT person_id FROM faces_before WHERE decision_id = ?)",
        [step.id],
    )
    for table in ("refusals", "distinctions"):
        db.execute(f"DELETE FROM {table} WHERE decision_id = ?", [step.id])
    return newcomers + [face for face, ungrouped in restored if ungrouped]


def distinctions(db: Db) -> set[frozenset[int | None]]:
    """Return the pairs of people who were said to be different."""
    rows = db.execute("SELECT person_id, other_id FROM distinctions").fetchall()
    return {frozenset(names.after_merges(db, each) for each in row) for row in rows}


@contextmanager
def forgetting(db: Db) -> Iterator[None]:
    """Delete the people, with their names, who are only in photos that the block deletes."""
    mentioned = (
        "SELECT person_id FROM faces UNION SELECT person_id FROM refusals"
        " UNION SELECT person_id FROM faces_before"
    )
    before = set(db.column(mentioned))
    yield
    gone = before - {*db.column(mentioned), None}
    db.execute(
        "WITH RECURSIVE gone (id) AS ("
        f" SELECT id FROM people WHERE id {IN_LIST} AND merged_into IS NULL"
        " UNION SELECT people.id FROM people JOIN gone ON merged_into = gone.id"
        ") DELETE FROM people WHERE id IN gone",
        [as_list(gone)],
    )
    db.execute(
        "DELETE FROM undo_steps WHERE kind = ? AND id NOT IN"
        " (SELECT decision_id FROM faces_before UNION SELECT decision_id FROM people_before)",
        [undo.PEOPLE],
    )
    if gone:  # the earlier text of an album may name them
        db.execute("UPDATE undo_steps SET data = json_remove(data, '$.albums')")


def erase(db: Db) -> None:
    """Delete every face, name and decision."""
    undo.clear(db, undo.PEOPLE)
    db.execute("DELETE FROM faces")
    db.execute("DELETE FROM people")
