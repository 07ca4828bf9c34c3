"""The undo log: the latest changes that the user made, with what it takes to reverse each.

A feature calls `record` in the transaction that makes its change, under a kind of its own. The
function that reverses that kind is listed in `management/undo_history.py`.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from picsift.catalogue.database import Db

LABELS, ALBUM_REMOVAL, PEOPLE = "labels", "album removal", "people"
ALBUM_PICKS, OVERRIDES = "album picks", "overrides"
TRIP_NAME, STACK_TOP = "trip name", "stack top"
KEPT_STEPS = 200  # of each kind, so that an hour of labelling does not push out the others


@dataclass(frozen=True)
class Undoable:
    """A change that can be undone. `title` completes "Undo …", and `photos` counts its photos.

    The id is 0 if nothing changed. Such a step is not in the log, and undoing it does nothing.
    """

    id: int
    title: str
    kind: str = field(default="", compare=False)
    photos: int = field(default=0, compare=False)

    def record(self) -> dict[str, Any]:
        """Return its JSON form. `step` is None if nothing changed."""
        return {"step": self.id or None, "title": self.title}


@dataclass(frozen=True)
class Recorded:
    """The data that was given to `record`, without the photos that have been forgotten since."""

    id: int
    data: dict[str, Any]
    photos: dict[int, Any]


Reversal = Callable[[Db, Recorded], None]


def record(
    db: Db,
    kind: str,
    title: str,
    *,
    data: Mapping[str, Any] | None = None,
    photos: Mapping[int, Any] | None = None,
) -> Undoable:
    """Add a step. `data` and the values of `photos` are stored as JSON.

    Put the earlier state of each photo in `photos`, by id, and never in `data`: only then is it
    deleted when the photo is forgotten.
    """
    query = "INSERT INTO undo_steps (kind, title, data) VALUES (?, ?, ?) RETURNING id"
    [(step,)] = db.execute(query, [kind, title, json.dumps(data or {})])
    states = [(photo_id, step, json.dumps(state)) for photo_id, state in (photos or {}).items()]
    db.executemany("INSERT INTO undo_photos VALUES (?, ?, ?)", states)
    db.execute(
        "DELETE FROM undo_steps WHERE id IN"
        " (SELECT id FROM undo_steps WHERE kind = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        [kind, KEPT_STEPS],
    )
    return Undoable(step, title, kind, len(states))


def amend(db: Db, step: int, **more: Any) -> None:
    """Add to a step's data what is only known once its change has been made."""
    for key, value in more.items():
        query = "UPDATE undo_steps SET data = json_set(data, ?, json(?)) WHERE id = ?"
        db.execute(query, [f"$.{key}", json.dumps(value), step])


def later_states(db: Db, kind: str, step: int, photo_id: int) -> dict[int, Any]:
    """Return a photo's state in each later step of this kind, by step, the earliest first."""
    rows = db.execute(
        "SELECT step, state FROM undo_photos CROSS JOIN undo_steps ON id = step"
        " WHERE photo_id = ? AND step > ? AND kind = ? ORDER BY step",
        [photo_id, step, kind],
    )
    return {later: json.loads(state) for later, state in rows}


def replace_state(db: Db, step: int, photo_id: int, state: Any) -> None:
    query = "UPDATE undo_photos SET state = ? WHERE photo_id = ? AND step = ?"
    db.execute(query, [json.dumps(state), photo_id, step])


def steps(db: Db) -> list[Undoable]:
    """Return all steps, the latest first."""
    rows = db.execute(
        "SELECT id, title, kind, (SELECT count(*) FROM undo_photos WHERE step = id)"
        " FROM undo_steps ORDER BY id DESC"
    )
    return [Undoable(*row) for row in rows]


def take_back(db: Db, step: int, reverse: Reversal) -> None:
    """Call `reverse` with what the step recorded, and remove the step from the log."""
    [(data,)] = db.execute("SELECT data FROM undo_steps WHERE id = ?", [step])
    states = db.execute("SELECT photo_id, state FROM undo_photos WHERE step = ?", [step])
    photos = {photo_id: json.loads(state) for photo_id, state in states}
    reverse(db, Recorded(step, json.loads(data), photos))
    db.execute("DELETE FROM undo_steps WHERE id = ?", [step])


def clear(db: Db, kind: str) -> None:
    """Remove all steps of one kind, without reversing them."""
    db.execute("DELETE FROM undo_steps WHERE kind = ?", [kind])
