"""What the user has set in a photo's row: its date, place, description, favourite or hidden flag.

The row always holds the value that counts, so no query has to know about overrides. The table
`overrides` keeps what the file says, and `photos.describe` updates that instead of the row.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from picsift.catalogue import undo
from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.media import photos
from picsift.catalogue.search import words

CORRECTED = ("taken_at", "lat", "lon", "place", "description")
_SEARCHED = {"place", "description"}

Values = dict[str, Any]  # by column of `photos`


def of_photos(db: Db, ids: Iterable[int] | None = None) -> dict[int, Values]:
    """Return the values that the user has set, by photo id, for `ids` or for all photos."""
    among, values = ("1", []) if ids is None else (f"photo_id {IN_LIST}", [as_list(ids)])
    names = db.grouped(f"SELECT photo_id, name FROM overrides WHERE {among}", values)
    rows = {photo_id: photos.facts(db, photo_id) for photo_id in names}
    return {i: {name: rows[i][name] for name in own} for i, own in names.items()}


def change(db: Db, title: str, new: Mapping[int, Values]) -> undo.Undoable:
    """Set these photos' values, as one step of the undo log."""
    earlier, before = of_photos(db, new), {}
    for photo_id, values in new.items():
        row = photos.facts(db, photo_id)
        if any(row[name] != value for name, value in values.items()):
            own = earlier.get(photo_id, {})
            before[photo_id] = {name: [row[name], name in own] for name in values}
            _set(db, photo_id, values)
    return _recorded(db, title, before)


def revert(db: Db, title: str, ids: Iterable[int]) -> undo.Undoable:
    """Go back to the date, place and description of the files, as one step of the undo log."""
    before = {}
    for photo_id, own in of_photos(db, ids).items():
        if corrected := {name: [own[name], True] for name in CORRECTED if name in own}:
            before[photo_id] = corrected
            _drop(db, photo_id, corrected)
    return _recorded(db, title, before)


def reverse(db: Db, step: undo.Recorded) -> None:
    """Undo a step of `change` or `revert`."""
    for photo_id, before in step.photos.items():
        # A value that was set again since then stays. Undoing that step now goes further back.
        for later, state in undo.later_states(db, undo.OVERRIDES, step.id, photo_id).items():
            passed_on = {name: before.pop(name) for name in state.keys() & before.keys()}
            undo.replace_state(db, later, photo_id, state | passed_on)
        undone = photos.facts(db, photo_id)
        _drop(db, photo_id, before)
        in_file = photos.facts(db, photo_id)
        # If the correction has been written to a sidecar, the file no longer has the old value.
        restored = {
            name: value
            for name, (value, was_set) in before.items()
            if was_set or in_file[name] == undone[name] != value
        }
        _set(db, photo_id, restored)


def inherit(db: Db, old_photo: int, new_photo: int) -> None:
    """Give a photo the values that were set for its copy, except where it has its own."""
    found = of_photos(db, [old_photo, new_photo])
    own = found.get(new_photo, {})
    _set(db, new_photo, {n: v for n, v in found.get(old_photo, {}).items() if n not in own})


def _recorded(db: Db, title: str, before: Mapping[int, Any]) -> undo.Undoable:
    if not before:
        return undo.Undoable(0, title)
    return undo.record(db, undo.OVERRIDES, title, photos=before)


def _set(db: Db, photo_id: int, values: Values) -> None:
    for name in values:
        query = f"INSERT OR IGNORE INTO overrides SELECT id, ?, {name} FROM photos WHERE id = ?"
        db.execute(query, [name, photo_id])
    _write(db, photo_id, values)


def _drop(db: Db, photo_id: int, names: Iterable[str]) -> None:
    query = f"DELETE FROM overrides WHERE photo_id = ? AND name {IN_LIST} RETURNING name, in_file"
    _write(db, photo_id, dict(db.execute(query, [photo_id, as_list(names)])))


def _write(db: Db, photo_id: int, values: Values) -> None:
    photos.update(db, photo_id, values)
    if _SEARCHED & values.keys():
        words.refresh(db, [photo_id])
