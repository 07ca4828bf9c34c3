"""Saved label sets. Each photo's predicted and confirmed labels are in assignments.py."""

import json
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import asdict, dataclass
from typing import Any

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.errors import InputError


@dataclass(frozen=True)
class Label:
    """A label and the prompts that describe it. With no `prompts`, the name is the prompt."""

    name: str
    prompts: tuple[str, ...] = ()

    @property
    def texts(self) -> tuple[str, ...]:
        return self.prompts or (self.name,)


@dataclass(frozen=True)
class Rule:
    """How a set labels photos: by its prompts or, if `by_centre`, by its members' mean vectors.

    A set `by_hand` has no prompts: it recognises the groups that the user enrolled.
    """

    multi: bool = False
    allow_none: bool = False
    templates: tuple[str, ...] = ()
    by_centre: bool = False
    by_hand: bool = False

    @property
    def by_prompts(self) -> bool:
        return not (self.by_centre or self.by_hand)

    @property
    def by_threshold(self) -> bool:
        """Whether a label needs a score above a threshold, and not merely the best score."""
        return self.multi or self.allow_none


@dataclass(frozen=True)
class LabelSet:
    id: int
    name: str
    labels: tuple[Label, ...]
    label_ids: tuple[int, ...]
    rule: Rule

    @property
    def names(self) -> dict[int, str]:
        return {i: label.name for i, label in zip(self.label_ids, self.labels, strict=True)}

    @property
    def positions(self) -> dict[int, int]:
        return {label_id: at for at, label_id in enumerate(self.label_ids)}


@dataclass(frozen=True)
class FeedbackState:
    """A set's feedback state. `version` counts changes, and it `is_stale` until all are applied.

    If the user has only agreed with labels since then, those are `kept`: they may lose no photo.
    """

    version: int
    is_stale: bool
    kept: frozenset[int]


def label_sets(db: Db) -> list[LabelSet]:
    found = []
    sets = db.execute("SELECT id, name, rule FROM label_sets ORDER BY name").fetchall()
    for set_id, name, stored in sets:
        query = "SELECT id, name, prompts FROM labels WHERE set_id = ? ORDER BY position"
        rows = db.execute(query, [set_id]).fetchall()
        labels = tuple(Label(label, tuple(json.loads(prompts))) for _, label, prompts in rows)
        options = json.loads(stored)
        rule = Rule(**options | {"templates": tuple(options["templates"])})
        found.append(LabelSet(set_id, name, labels, tuple(row[0] for row in rows), rule))
    return found


def by_id(db: Db, set_id: int) -> LabelSet:
    return next(each for each in label_sets(db) if each.id == set_id)


def find(db: Db, name: str) -> LabelSet | None:
    return next((each for each in label_sets(db) if each.name == name.strip()), None)


def named(db: Db, name: str) -> LabelSet:
    if found := find(db, name):
        return found
    known = ", ".join(each.name for each in label_sets(db))
    raise InputError(f"There is no label set “{name}”{known and f' (there are: {known})'}.")


def label_id_of(label_set: LabelSet, name: str) -> int:
    for label_id, label in label_set.names.items():
        if label.casefold() == name.strip().casefold():
            return label_id
    raise InputError(f"The set “{label_set.name}” has no label “{name}”.")


def save(db: Db, name: str, labels: Sequence[Label], rule: Rule) -> LabelSet:
    """Create the set or replace its list. A label that stays keeps its id and its photos."""
    [(set_id,)] = db.execute(
        # Never the id of a removed set, which may yet be brought back.
        "INSERT INTO label_sets (id, name, rule) VALUES ((SELECT coalesce(max(id), 0) + 1 FROM"
        " (SELECT id FROM label_sets UNION SELECT json_extract(data, '$.set_id') FROM undo_steps)"
        "), ?1, ?2)"
        " ON CONFLICT (name) DO UPDATE SET rule = ?2 RETURNING id",
        [name, json.dumps(asdict(rule))],
    )
    rows = db.execute("SELECT name, id FROM labels WHERE set_id = ?", [set_id])
    earlier = {label.casefold(): label_id for label, label_id in rows}
    for position, label in enumerate(labels):
        values = [label.name, json.dumps(label.prompts), position]
        db.execute(
            "INSERT INTO labels VALUES (?1, ?2, ?3, ?4, ?5)"
            " ON CONFLICT (id) DO UPDATE SET name = ?3, prompts = ?4, position = ?5",
            [earlier.pop(label.name.casefold(), None), set_id, *values],
        )
    for label, label_id in earlier.items():
        if db.exists(
            "SELECT 1 FROM assignments JOIN verdicts USING (photo_id)"
            " WHERE label_id = ? AND set_id = ? AND confirmed",
            [label_id, set_id],
        ):
            raise InputError(
                f"The set “{name}” has photos confirmed as “{label}”: keep that label in the list, "
                "or rename or remove it first."
            )
        remove_label(db, label_id)
    mark_for_relabelling(db, set_id)
    return by_id(db, set_id)


def rename(db: Db, label_id: int, label: Label) -> None:
    values = [label.name, json.dumps(label.prompts), label_id]
    db.execute("UPDATE labels SET name = ?, prompts = ? WHERE id = ?", values)


def rename_set(db: Db, set_id: int, name: str) -> None:
    db.execute("UPDATE label_sets SET name = ? WHERE id = ?", [name, set_id])


def remove_label(db: Db, label_id: int) -> None:
    db.execute("DELETE FROM labels WHERE id = ?", [label_id])


def remove_set(db: Db, set_id: int) -> None:
    db.execute("DELETE FROM label_sets WHERE id = ?", [set_id])


def definition(db: Db, set_id: int, label_id: int | None = None) -> dict[str, Any]:
    """Return the rows of a set, or of one label, in the form that `restore` takes."""
    query = "SELECT * FROM labels WHERE set_id = ?1 AND (?2 IS NULL OR id = ?2)"
    found: dict[str, Any] = {"labels": db.execute(query, [set_id, label_id]).fetchall()}
    if label_id is None:
        query = "SELECT id, name, rule FROM label_sets WHERE id = ?"
        found["set"] = db.execute(query, [set_id]).fetchone()
    return found


def restore(db: Db, removed: Mapping[str, Any]) -> None:
    """Put a `definition` back, unless its name has been given to another since."""
    if "set" in removed:
        query = "INSERT OR IGNORE INTO label_sets (id, name, rule) VALUES (?, ?, ?)"
        if not db.execute(query, removed["set"]).rowcount:
            raise InputError(f"Another set is called “{removed['set'][1]}” now: rename that first.")
    for row in removed.get("labels", ()):
        _, set_id, name, *_ = row
        if "set" not in removed:
            others = db.column("SELECT name FROM labels WHERE set_id = ?", [set_id])
            if name.casefold() in map(str.casefold, others):
                raise InputError(f"Another label is called “{name}” now: rename that first.")
        db.execute("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", row)


def feedback_state(db: Db, set_id: int) -> FeedbackState | None:
    query = "SELECT turn, turn != judged_turn, kept FROM label_sets WHERE id = ?"
    row = db.execute(query, [set_id]).fetchone()
    return FeedbackState(row[0], bool(row[1]), frozenset(json.loads(row[2]))) if row else None


def stale_sets(db: Db, name: str | None) -> list[int]:
    """Return the ids of the sets with feedback yet to be applied, or only of the set `name`."""
    rows = db.execute("SELECT id, name FROM label_sets WHERE turn != judged_turn")
    return [set_id for set_id, called in rows if name in (None, called)]


def mark_for_relabelling(db: Db, set_id: int, kept: Set[int] = frozenset()) -> None:
    """Mark the set for relabelling. If `kept` has labels, photos may only move into those."""
    if (before := feedback_state(db, set_id)) and before.is_stale:
        # Agreements add up, but a correction that is still to be applied may move any photo.
        kept = kept | before.kept if kept and before.kept else frozenset()
    query = "UPDATE label_sets SET turn = turn + 1, kept = ? WHERE id = ?"
    db.execute(query, [as_list(kept), set_id])


def mark_relabelled(db: Db, set_id: int) -> None:
    db.execute("UPDATE label_sets SET judged_turn = turn, kept = '[]' WHERE id = ?", [set_id])


def names_of_photos(db: Db, ids: Iterable[int]) -> dict[int, list[str]]:
    """Return the names of each photo's labels, over all sets."""
    return db.grouped(
        "SELECT DISTINCT photo_id, name FROM assignments JOIN labels ON id = label_id"
        f" WHERE photo_id {IN_LIST} ORDER BY set_id, score DESC",
        [as_list(ids)],
    )
