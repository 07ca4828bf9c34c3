"""Each photo's labels in a set, as predicted or as confirmed by the user.

The table `assignments` has a row for each label of a photo, and `verdicts` one for each photo in a
set. There, `bare` means that no label applies, and `denied` lists the rejected labels.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from picsift.catalogue.database import IN_LIST, Db, as_list

RUNNER = np.dtype([("label", "<u4"), ("probability", "<f4")])
NO_CLUSTER = 0  # the origin of a photo that was in none of the saved clusters


@dataclass(frozen=True)
class PhotoLabels:
    """One photo's labels: `scores` has those that apply, by id, and `runners_up` the next best.

    `rejected` are the labels that the user took away. `origin` is the cluster it was saved in.
    """

    scores: dict[int, float]
    certainty: float = 1.0
    confirmed: bool = False
    runners_up: dict[int, float] = field(default_factory=dict)
    rejected: frozenset[int] = frozenset()
    origin: int | None = None


def of_photos(db: Db, set_id: int, ids: Iterable[int]) -> dict[int, PhotoLabels]:
    values = [set_id, as_list(ids)]
    found = {
        photo_id: PhotoLabels(
            {},
            certainty,
            bool(confirmed),
            {int(row[0]): float(row[1]) for row in np.frombuffer(runners or b"", RUNNER)},
            frozenset(json.loads(denied) if denied else ()),
            origin,
        )
        for photo_id, certainty, confirmed, runners, denied, origin in db.execute(
            "SELECT photo_id, certainty, confirmed, runners, denied, origin FROM verdicts"
            f" WHERE +set_id = ? AND photo_id {IN_LIST}",
            values,
        )
    }
    for photo_id, label_id, score in db.execute(
        "SELECT photo_id, label_id, score FROM assignments CROSS JOIN labels ON id = label_id"
        f" WHERE set_id = ? AND photo_id {IN_LIST} ORDER BY score DESC, position",
        values,
    ):
        found[photo_id].scores[label_id] = score
    return found


def with_feedback(db: Db, set_id: int) -> dict[int, PhotoLabels]:
    """Return the labels of the photos that the user confirmed or rejected a label on, by id."""
    query = (
        "SELECT photo_id FROM verdicts WHERE set_id = ?1 AND confirmed = 1 UNION SELECT photo_id"
        " FROM verdicts INDEXED BY denials WHERE set_id = ?1 AND denied IS NOT NULL"
    )
    return of_photos(db, set_id, db.column(query, [set_id]))


def saved_in(db: Db, set_id: int, origin: int, limit: int = -1) -> list[int]:
    """Return the photos that a cluster had when it was saved."""
    query = "SELECT photo_id FROM verdicts INDEXED BY origins WHERE set_id = ? AND origin = ?"
    return db.column(f"{query} LIMIT ?", [set_id, origin, limit])


def origins(db: Db, set_id: int, ids: Iterable[int]) -> dict[int, int]:
    query = f"SELECT photo_id, origin FROM verdicts WHERE photo_id {IN_LIST} AND +set_id = ?"
    return dict(db.execute(f"{query} AND +origin IS NOT NULL", [as_list(ids), set_id]))


def write(db: Db, set_id: int, new: Mapping[int, PhotoLabels | None]) -> None:
    """Replace these photos' labels, or delete them for None. Skip deleted photos and labels."""
    values = [as_list(new), set_id]
    db.execute(f"DELETE FROM verdicts WHERE photo_id {IN_LIST} AND +set_id = ?", values)
    db.execute(
        f"DELETE FROM assignments WHERE photo_id {IN_LIST}"
        " AND +label_id IN (SELECT id FROM labels WHERE set_id = ?)",
        values,
    )
    given = {photo_id: photo_labels for photo_id, photo_labels in new.items() if photo_labels}
    db.executemany(
        "INSERT INTO verdicts"
        " (photo_id, set_id, certainty, confirmed, bare, runners, denied, origin)"
        " SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, ?8 FROM photos WHERE id = ?1",
        (
            (
                photo_id,
                set_id,
                each.certainty,
                each.confirmed,
                not each.scores,
                np.array([*each.runners_up.items()], RUNNER).tobytes(),
                as_list(each.rejected) if each.rejected else None,
                each.origin,
            )
            for photo_id, each in given.items()
        ),
    )
    db.executemany(
        "INSERT INTO assignments SELECT photos.id, labels.id, ?3 FROM photos, labels"
        " WHERE photos.id = ?1 AND labels.id = ?2",
        ((i, label, score) for i, each in given.items() for label, score in each.scores.items()),
    )


def without(photo_labels: PhotoLabels, labels: Iterable[int]) -> PhotoLabels:
    """Remove labels from a photo. It is no longer confirmed if that removes its last label."""
    gone = frozenset(labels)
    scores = {label: score for label, score in photo_labels.scores.items() if label not in gone}
    confirmed = photo_labels.confirmed and bool(scores or not photo_labels.scores)
    return replace(photo_labels, scores=scores, confirmed=confirmed)


def inherit(db: Db, old_photo: int, new_photo: int) -> None:
    """Copy the user's label feedback from an earlier version or a copy of a photo."""
    for set_id, old, new in _labels_with_feedback(db, old_photo, new_photo):
        if not new.confirmed:
            write(db, set_id, {new_photo: old})
            db.execute(  # so that undoing a confirmation also reaches the photo that has it now
                "INSERT OR IGNORE INTO undo_photos SELECT ?2, step, state FROM undo_photos"
                " JOIN undo_steps ON id = step"
                " WHERE photo_id = ?1 AND json_extract(data, '$.set_id') = ?3",
                [old_photo, new_photo, set_id],
            )


def can_inherit(db: Db, old_photo: int, new_photo: int) -> bool:
    """Return whether `inherit` would keep all the user's feedback on both photos."""

    def covers(one: PhotoLabels, other: PhotoLabels) -> bool:
        if other.confirmed:
            return one.confirmed and one.scores.keys() == other.scores.keys()
        return (
            other.rejected.isdisjoint(one.scores)
            if one.confirmed
            else other.rejected <= one.rejected
        )

    return all(
        covers(new, old) if new.confirmed else covers(old, new)
        for _, old, new in _labels_with_feedback(db, old_photo, new_photo)
    )


def _labels_with_feedback(
    db: Db, old_photo: int, new_photo: int
) -> Iterator[tuple[int, PhotoLabels, PhotoLabels]]:
    """Yield each set with feedback on `old_photo`, and the labels of both photos in it."""
    query = "SELECT set_id FROM verdicts WHERE photo_id = ? AND (confirmed OR denied IS NOT NULL)"
    for set_id in db.column(query, [old_photo]):
        both = of_photos(db, set_id, [old_photo, new_photo])
        yield set_id, both[old_photo], both.get(new_photo, PhotoLabels({}))
