"""Store a label set's predictions for many photos at once, writing only what has changed."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.labels.assignments import RUNNER
from picsift.catalogue.labels.label_store import LabelSet
from picsift.vectors import Vectors

TOP = 5  # labels whose probabilities are kept for a photo, or as many as apply
_HALF = np.dtype("<f2")
_Mask = NDArray[np.bool_]


@dataclass
class PredictionWriter:
    """Rows to write, gathered block by block. `moved` counts the photos whose labels change.

    A probability counts as changed once it has moved by more than `tolerance`. If the user has
    only agreed with some labels, those are `kept`: a photo moves only into them, and never out.
    """

    label_set: LabelSet
    tolerance: float
    kept: Collection[int] = ()
    moved: int = 0
    _photo_rows: list[tuple[int, int, float, bool, bytes]] = field(default_factory=list)
    _given: list[tuple[int, int, float]] = field(default_factory=list)
    _taken: list[tuple[int, int]] = field(default_factory=list)

    def compare(
        self,
        db: Db,
        photo_ids: Sequence[int],
        probabilities: Vectors,
        chosen: _Mask,
        certainty: Vectors,
    ) -> None:
        """Collect the (n, L) predictions that differ from the stored ones. Sort the ids first."""
        ids, labels = np.array(photo_ids), np.array(self.label_set.label_ids)
        old_certainty, confirmed, bare, scores = self._stored(db, ids, labels)
        had = scores >= 0
        free, moved = ~confirmed, (had != chosen).any(axis=1)
        if self.kept:
            kept = np.isin(labels, list(self.kept))
            gains, loses = (e[:, kept].any(axis=1) for e in (chosen & ~had, had & ~chosen))
            free &= ~moved | (gains & ~loses) | (old_certainty < 0)
        moved &= free
        rescored = chosen & (~had | (np.abs(scores - probabilities) > self.tolerance))
        changed = moved | (bare == chosen.any(axis=1)) | rescored.any(axis=1)
        changed = free & (changed | (np.abs(old_certainty - certainty) > self.tolerance))
        self.moved += int((moved & (old_certainty >= 0)).sum())

        rows, at = np.nonzero(had & ~chosen & changed[:, None])
        self._taken += zip(ids[rows].tolist(), labels[at].tolist(), strict=True)
        ids, chosen, probabilities = ids[changed], chosen[changed], probabilities[changed]
        self._photo_rows += zip(
            ids.tolist(),
            repeat(self.label_set.id),
            certainty[changed].tolist(),
            (~chosen.any(axis=1)).tolist(),
            _packed_runners_up(labels, probabilities, chosen),
        )
        rows, at = np.nonzero(chosen)
        given = ids[rows], labels[at], probabilities[rows, at]
        self._given += zip(*(each.tolist() for each in given), strict=True)

    def write(self, db: Db) -> None:
        """Write the collected rows, skipping photos that have been forgotten meanwhile."""
        db.executemany(
            "INSERT INTO verdicts (photo_id, set_id, certainty, confirmed, bare, runners)"
            " SELECT id, ?2, ?3, 0, ?4, ?5 FROM photos WHERE id = ?1"
            " ON CONFLICT DO UPDATE SET certainty = ?3, bare = ?4, runners = ?5",
            self._photo_rows,
        )
        db.executemany("DELETE FROM assignments WHERE photo_id = ? AND label_id = ?", self._taken)
        db.executemany(
            "INSERT INTO assignments SELECT id, ?2, ?3 FROM photos WHERE id = ?1"
            " ON CONFLICT DO UPDATE SET score = ?3",
            self._given,
        )

    def _stored(
        self, db: Db, ids: NDArray[np.intp], labels: NDArray[np.intp]
    ) -> tuple[Vectors, _Mask, _Mask, Vectors]:
        """Return certainty, confirmed and no-label flags (n,), and scores (n, L). Absent is -9."""
        values = [as_list(ids.tolist()), self.label_set.id]
        query = "SELECT key, certainty, confirmed, bare FROM json_each(?) CROSS JOIN verdicts"
        found = _table(db.execute(f"{query} ON photo_id = value AND set_id = ?", values), 4)
        photo_rows = np.tile(np.array([-9, 0, 0], np.float32), (len(ids), 1))
        photo_rows[found[:, 0].astype(np.intp)] = found[:, 1:]
        query = (
            "SELECT key, label_id, score FROM json_each(?) CROSS JOIN assignments"
            " ON photo_id = value WHERE +label_id IN (SELECT id FROM labels WHERE set_id = ?)"
        )
        found, order = _table(db.execute(query, values), 3), np.argsort(labels)
        scores = np.full((len(ids), len(labels)), -9, np.float32)
        at = order[np.searchsorted(labels[order], found[:, 1])]
        scores[found[:, 0].astype(np.intp), at] = found[:, 2]
        return photo_rows[:, 0], photo_rows[:, 1] > 0, photo_rows[:, 2] > 0, scores


def _table(rows: Iterable[Sequence[float]], width: int) -> NDArray[np.float64]:
    return np.fromiter(chain.from_iterable(rows), np.float64).reshape(-1, width)


def _packed_runners_up(
    labels: NDArray[np.intp], probabilities: Vectors, chosen: _Mask
) -> Iterator[bytes]:
    others = np.where(chosen, -1, probabilities)
    order = np.argsort(-others, axis=1, kind="stable")[:, :TOP]
    packed = np.empty(order.shape, RUNNER)
    packed["label"], packed["probability"] = labels[order], np.take_along_axis(others, order, 1)
    counts = np.minimum(TOP - chosen.sum(axis=1), (packed["probability"] > 0).sum(axis=1)).clip(0)
    data, step = packed.tobytes(), order.shape[1] * RUNNER.itemsize
    return (
        data[row * step : row * step + count * RUNNER.itemsize]
        for row, count in enumerate(counts.tolist())
    )


def unclassified(db: Db, set_id: int, space: str) -> list[int]:
    """Return the photos that the set has yet to label and that have a vector in this space."""
    query = "SELECT photo_id FROM unjudged CROSS JOIN vectors USING (photo_id) WHERE set_id = ?"
    return db.column(f"{query} AND space = ? ORDER BY photo_id", [set_id, space])


def mark_classified(db: Db, set_id: int, ids: Iterable[int]) -> None:
    query = f"DELETE FROM unjudged WHERE photo_id {IN_LIST} AND set_id = ?"
    db.execute(query, [as_list(ids), set_id])


def embedded(db: Db, space: str) -> list[int]:
    """Return every photo with a vector in this space, even if its files are missing."""
    return db.column("SELECT photo_id FROM vectors WHERE space = ? ORDER BY photo_id", [space])


def cached_logits(
    db: Db, set_id: int, prompts: int, ids: Sequence[int]
) -> tuple[list[int], Vectors]:
    """Return the positions in `ids` whose cached logits are still valid, and those logits, flat."""
    rows = db.execute(
        "SELECT key, logits FROM json_each(?) CROSS JOIN evidence"
        " ON photo_id = value AND set_id = ?2 AND prompts = ?3"
        " WHERE NOT EXISTS (SELECT 1 FROM unjudged WHERE photo_id = value AND set_id = ?2)",
        [as_list(ids), set_id, prompts],
    ).fetchall()
    logits = np.frombuffer(b"".join(blob for _, blob in rows), _HALF)
    return [place for place, _ in rows], logits.astype(np.float32)


def cache_logits(db: Db, set_id: int, prompts: int, ids: Sequence[int], logits: Vectors) -> None:
    db.executemany(
        "REPLACE INTO evidence SELECT photos.id, label_sets.id, ?3, ?4 FROM photos, label_sets"
        " WHERE photos.id = ?1 AND label_sets.id = ?2",
        zip(ids, repeat(set_id), repeat(prompts), map(bytes, logits.astype(_HALF))),
    )
