"""Saved label sets, and what they and people have said of each photo."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

from picsift.catalogue import Db
from picsift.errors import InputError


@dataclass(frozen=True)
class Label:
    """With no `prompts`, the name is the prompt."""

    name: str
    prompts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rule:
    """How a set labels photos: by its prompts or, if `by_centre`, by its members' mean vectors.

    A set `by_hand` labels nothing itself: it holds only the groups that a person enrolled.
    """

    multi: bool = False
    allow_none: bool = False
    templates: tuple[str, ...] = ()
    by_centre: bool = False
    by_hand: bool = False

    @property
    def by_prompts(self) -> bool:
        return not (self.by_centre or self.by_hand)


@dataclass(frozen=True)
class LabelSet:
    id: int
    name: str
    labels: tuple[Label, ...]
    label_ids: tuple[int, ...]
    rule: Rule


@dataclass(frozen=True)
class Verdict:
    """`scores` has the labels that apply, by label id."""

    scores: dict[int, float]
    certainty: float = 1.0
    confirmed: bool = False


def label_sets(db: Db) -> list[LabelSet]:
    found = []
    for set_id, name, stored in db.execute("SELECT * FROM label_sets ORDER BY name").fetchall():
        query = "SELECT id, name, prompts FROM labels WHERE set_id = ? ORDER BY position"
        rows = db.execute(query, [set_id]).fetchall()
        labels = tuple(Label(label, tuple(json.loads(prompts))) for _, label, prompts in rows)
        options = json.loads(stored)
        rule = Rule(**options | {"templates": tuple(options["templates"])})
        found.append(LabelSet(set_id, name, labels, tuple(row[0] for row in rows), rule))
    return found


def save(db: Db, name: str, labels: Sequence[Label], rule: Rule) -> LabelSet:
    """Create the set or replace its list. A label that stays keeps its id and its photos."""
    [(set_id,)] = db.execute(
        "INSERT INTO label_sets VALUES (NULL, ?1, ?2)"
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
        if db.execute(
            "SELECT 1 FROM assignments JOIN verdicts USING (photo_id)"
            " WHERE label_id = ? AND set_id = ? AND confirmed",
            [label_id, set_id],
        ).fetchone():
            raise InputError(
                f"The set “{name}” has photos confirmed as “{label}”: keep that label in the list, "
                "or rename or remove it first."
            )
        db.execute("DELETE FROM labels WHERE id = ?", [label_id])
    return next(each for each in label_sets(db) if each.id == set_id)


def rename(db: Db, label_id: int, label: Label) -> None:
    values = [label.name, json.dumps(label.prompts), label_id]
    db.execute("UPDATE labels SET name = ?, prompts = ? WHERE id = ?", values)


def remove_label(db: Db, set_id: int, label_id: int) -> None:
    """Photos that had only this label are left for the set to judge again."""
    db.execute(
        "DELETE FROM verdicts WHERE set_id = ?1 AND photo_id IN"
        " (SELECT photo_id FROM assignments JOIN labels ON id = label_id WHERE set_id = ?1"
        "  GROUP BY photo_id HAVING count(*) = 1 AND max(label_id) = ?2)",
        [set_id, label_id],
    )
    db.execute("DELETE FROM labels WHERE id = ?", [label_id])


def remove_set(db: Db, set_id: int) -> None:
    db.execute("DELETE FROM label_sets WHERE id = ?", [set_id])


def verdicts(db: Db, set_id: int) -> dict[int, Verdict]:
    rows = db.execute(
        "SELECT photo_id, certainty, confirmed FROM verdicts WHERE set_id = ?", [set_id]
    )
    found = {photo_id: Verdict({}, certainty, bool(sure)) for photo_id, certainty, sure in rows}
    for photo_id, label_id, score in db.execute(
        "SELECT photo_id, label_id, score FROM assignments JOIN labels ON id = label_id"
        " WHERE set_id = ? ORDER BY score DESC, position",
        [set_id],
    ):
        found[photo_id].scores[label_id] = score
    return found


def any_unjudged(db: Db, set_id: int, space: str) -> bool:
    query = (
        "SELECT 1 FROM files JOIN vectors USING (photo_id) WHERE space = ? AND NOT missing AND NOT"
        " EXISTS (SELECT 1 FROM verdicts WHERE verdicts.photo_id = files.photo_id AND set_id = ?)"
    )
    return bool(db.execute(query, [space, set_id]).fetchone())


def write(db: Db, set_id: int, new: Mapping[int, Verdict]) -> None:
    """Only a confirmed verdict replaces a confirmed one. What is gone by now is ignored."""
    old = verdicts(db, set_id)
    for photo_id, verdict in new.items():
        before = old.get(photo_id, Verdict({}))
        if before.confirmed and not verdict.confirmed:
            continue
        judged = db.execute(
            "REPLACE INTO verdicts SELECT photos.id, label_sets.id, ?, ? FROM photos, label_sets"
            " WHERE photos.id = ? AND label_sets.id = ?",
            [verdict.certainty, verdict.confirmed, photo_id, set_id],
        )
        if not judged.rowcount:
            continue
        for label_id in before.scores.keys() - verdict.scores.keys():
            db.execute(
                "DELETE FROM assignments WHERE photo_id = ? AND label_id = ?", [photo_id, label_id]
            )
        for label_id, score in verdict.scores.items():
            db.execute(
                "INSERT INTO assignments SELECT ?1, id, ?3 FROM labels WHERE id = ?2"
                " ON CONFLICT DO UPDATE SET score = ?3",
                [photo_id, label_id, score],
            )


def withdraw(db: Db, set_id: int, photo_ids: Iterable[int]) -> None:
    """Forget what the set says of these photos, confirmed or not."""
    rows = [(photo_id, set_id) for photo_id in photo_ids]
    db.executemany("DELETE FROM verdicts WHERE photo_id = ? AND set_id = ?", rows)
    db.executemany(
        "DELETE FROM assignments WHERE photo_id = ?"
        " AND label_id IN (SELECT id FROM labels WHERE set_id = ?)",
        rows,
    )


def inherit(db: Db, old_photo: int, new_photo: int) -> None:
    """Give an edited photo what a person confirmed of its earlier version."""
    query = "SELECT set_id FROM verdicts WHERE photo_id = ? AND confirmed"
    taught = set(db.execute(query, [old_photo])) - set(db.execute(query, [new_photo]))
    for (set_id,) in taught:
        withdraw(db, set_id, [new_photo])
        values = [new_photo, old_photo, set_id]
        db.execute(
            "INSERT INTO verdicts (photo_id, set_id, certainty, confirmed)"
            " SELECT ?, set_id, certainty, confirmed FROM verdicts"
            " WHERE photo_id = ? AND set_id = ?",
            values,
        )
        db.execute(
            "INSERT INTO assignments SELECT ?, label_id, score FROM assignments"
            " JOIN labels ON id = label_id WHERE photo_id = ? AND set_id = ?",
            values,
        )


def names_of_photos(db: Db, ids: Iterable[int]) -> dict[int, list[str]]:
    """The labels that each photo has, over all sets."""
    found: dict[int, list[str]] = {}
    for photo_id, name in db.execute(
        "SELECT DISTINCT photo_id, name FROM assignments JOIN labels ON id = label_id"
        " WHERE photo_id IN (SELECT value FROM json_each(?)) ORDER BY set_id, score DESC",
        [json.dumps(list(ids))],
    ):
        found.setdefault(photo_id, []).append(name)
    return found
