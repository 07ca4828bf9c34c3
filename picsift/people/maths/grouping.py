"""Assign new faces to existing people or to new ones. The other faces stay where they are."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from picsift.maths.face_arrays import FaceArrays, means_of
from picsift.maths.face_threshold import FaceThreshold
from picsift.maths.neighbours import Rows
from picsift.people.maths.linkage import STRICTEST, joining_threshold, link
from picsift.progress import OnProgress, Progress, silent
from picsift.vectors import Vectors

Mask = NDArray[np.bool_]

_BLOCK = 1200  # groups linked at once
_CANDIDATES = 3  # nearest neighbours that each group is tried with
# Beyond this many comparisons, single faces are only compared within blocks.
_EXHAUSTIVE = 50_000_000
_TREES = 4  # random ways to split many new faces into blocks
_ROUNDS = 4  # of comparing the groups that have changed with all others
_BLOCK_SCORES = 8_000_000
_REJECTION_WEIGHT = 1e4  # a rejection's weight, whose square exceeds the size of any group


def group(faces: FaceArrays, matching: FaceThreshold, progress: OnProgress = silent) -> Rows:
    """Return each face's person: one in `faces.people`, a new higher number, or -1 for nobody."""
    loose = faces.clear & (faces.people < 0)
    people = faces.people.copy()
    unused = max(people.max(initial=0), faces.rejections[:, 1].max(initial=0)) + 1
    people[loose] = unused + np.arange(loose.sum())
    if (people < 0).all():
        return people
    merging = _MergingGroups(faces, people)
    queue = np.unique(merging.rows[(faces.fresh | loose) & (merging.rows >= 0)])
    changed = np.zeros(len(merging.sizes), bool)
    changed[queue] = True
    if len(queue) > _BLOCK:
        # A block may lack a face's true match, so only confident merges are made within it.
        strict = FaceThreshold(matching.threshold + STRICTEST * matching.spread, spread=0)
        for tree in range(_TREES):
            progress(Progress("Grouping faces", tree, _TREES + 1, "steps"))
            for block in _blocks(
                merging.means, merging.current(queue), np.random.default_rng(tree)
            ):
                merging.link(block, strict)
        queue = merging.current(queue)
        if len(queue) * len(merging.current()) > _EXHAUSTIVE:
            queue = queue[(merging.sizes[queue] > 1) | merging.decided[queue]]
    for _ in range(_ROUNDS):
        before = merging.sizes.copy()
        for block in _blocks(merging.means, queue, np.random.default_rng(0)):
            block, others = merging.current(block), merging.current()
            _, near, _ = nearest_above(
                merging.means[block], merging.means[others], matching.threshold
            )
            merging.link(np.union1d(block, others[near]), matching)
        queue = merging.current(np.flatnonzero(merging.sizes != before))
        changed[queue] = True
    changed[merging.current(np.flatnonzero(changed))] = True
    rows = np.where(merging.rows >= 0, merging.into[merging.rows], -1)
    _admit_unclear(faces, merging, rows, changed, matching)
    assigned: Rows = merging.people[rows]
    assigned[rows < 0] = -1
    return assigned


class _MergingGroups:
    """The state of the groups during merging. `into` maps each row to the row that absorbed it."""

    def __init__(self, faces: FaceArrays, people: Rows) -> None:
        placed = np.flatnonzero(people >= 0)
        self.rows = np.full(len(people), -1)
        self.people, self.rows[placed] = np.unique(people[placed], return_inverse=True)
        count = len(self.people)
        self.means, self.sizes = means_of(faces, self.rows, count)
        self.decided = np.bincount(self.rows[placed], faces.pinned[placed], count) > 0
        self.into = np.arange(count)
        # A rejection is modelled as a heavily weighted photo that shows both the face and the
        # person, which keeps the two apart.
        rejected = faces.rejections[np.isin(faces.rejections[:, 1], self.people)]
        rejected = rejected[self.rows[rejected[:, 0]] >= 0]
        of_faces, of_people = self.rows[rejected[:, 0]], self.people.searchsorted(rejected[:, 1])
        extra = faces.frames.max(initial=0) + 1 + np.arange(len(rejected))
        groups = np.concatenate([self.rows[placed], of_faces, of_people])
        frames = np.concatenate([faces.frames[placed], extra, extra])
        weights = np.full(len(frames), _REJECTION_WEIGHT, np.float32)
        weights[: len(placed)] = 1
        # Only photos with several faces can keep groups apart.
        several = np.bincount(frames)[frames] > 1
        self._groups, self._frames = groups[several], frames[several]
        self._weights = weights[several]

    def current(self, rows: Rows | None = None) -> Rows:
        """Return the current groups of `rows`, or else all groups, that have embeddings."""
        found = np.flatnonzero(self.sizes) if rows is None else np.unique(self.into[rows])
        return found[self.sizes[found] > 0]

    def link(self, block: Rows, matching: FaceThreshold) -> None:
        if len(block) < 2:
            return
        means, sizes, decided = self.means[block], self.sizes[block], self.decided[block]
        joined = link(means, sizes, self._shared(block), decided, matching)
        # Of groups that merge, the one with a user's decision survives, or else the largest.
        order = np.lexsort((block, -sizes, ~decided, joined))
        labels, first = np.unique(joined[order], return_index=True)
        kept = block[order[first]][labels.searchsorted(joined)]
        self.means[block], self.sizes[block] = 0, 0
        np.add.at(self.sizes, kept, sizes)
        np.add.at(self.means, kept, means * (sizes / self.sizes[kept])[:, None])
        self.into[block] = kept
        self.into = self.into[self.into]

    def _shared(self, block: Rows) -> Vectors:
        """Return (m, m): the weighted number of photos that each two groups of `block` share."""
        place = np.full(len(self.into), -1)
        place[block] = np.arange(len(block))
        rows = place[self.into[self._groups]]
        inside = rows >= 0
        frames = np.unique(self._frames[inside], return_inverse=True)[1]
        seen = sparse.csr_array(
            (self._weights[inside], (rows[inside], frames)), (len(block), len(frames) + 1)
        )
        shared: Vectors = (seen @ seen.T).toarray()
        return shared


def _admit_unclear(
    faces: FaceArrays, merging: _MergingGroups, rows: Rows, changed: Mask, matching: FaceThreshold
) -> None:
    """Assign small, blurred and sideways faces to the nearest person, without moving any mean."""
    candidates = merging.current()
    candidates = candidates[(merging.sizes[candidates] > 1) | merging.decided[candidates]]
    for fresh, among in (True, candidates), (False, candidates[changed[candidates]]):
        unassigned = np.flatnonzero((rows < 0) & (faces.fresh == fresh))
        face_rows, near, cosines = nearest_above(
            faces.vectors[unassigned], merging.means[among], matching.threshold
        )
        face_rows, near = unassigned[face_rows], among[near]
        tightness = merging.sizes[near] * (merging.means[near] ** 2).sum(axis=1) - 1
        needed = joining_threshold(tightness, merging.sizes[near] - 1, matching)
        passed = np.flatnonzero(cosines > needed)
        beside = np.isin(faces.frames, faces.frames[face_rows])
        taken = set(zip(faces.frames[beside].tolist(), rows[beside].tolist(), strict=True))
        rejected = set(map(tuple, faces.rejections.tolist()))
        for pair in passed[np.argsort(-cosines[passed])]:
            face, candidate = face_rows[pair], near[pair]
            frame_and_group = faces.frames[face], candidate
            is_rejected = (face, merging.people[candidate]) in rejected
            if rows[face] < 0 and frame_and_group not in taken and not is_rejected:
                rows[face] = candidate
                taken.add(frame_and_group)


def nearest_above(points: Vectors, others: Vectors, least: float) -> tuple[Rows, Rows, Vectors]:
    """Find the few nearest `others` of each of `points`, with cosines above `least`.

    Returns the rows of `points`, the rows of `others`, and the cosines.
    """
    found = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0, np.float32))]
    step = max(1, _BLOCK_SCORES // max(1, len(others)))
    for start in range(0, len(points) if len(others) else 0, step):
        cosines = points[start : start + step] @ others.T
        rows = np.arange(len(cosines))
        for _ in range(_CANDIDATES + 1):  # the nearest may be the point itself
            best = cosines.argmax(axis=1)
            top = cosines[np.arange(len(rows)), best]
            cosines[np.arange(len(rows)), best] = -1
            close = top > least
            found.append((start + rows[close], best[close], top[close]))
            if close.mean() < 0.5:
                rows, cosines = rows[close], cosines[close]
            if not len(rows):
                break
    first, second, values = zip(*found, strict=True)
    return np.concatenate(first), np.concatenate(second), np.concatenate(values)


def _blocks(points: Vectors, rows: Rows, rng: np.random.Generator) -> Iterator[Rows]:
    """Split `rows` into blocks of similar `points`, by halving along an axis of high variance."""
    if len(rows) <= _BLOCK:
        yield rows
        return
    sample = points[rng.choice(rows, 256)]
    sample -= sample.mean(axis=0)
    axis = sample.T @ (sample @ sample[0])
    order = rows[np.argsort(points[rows] @ axis)]
    for half in np.array_split(order, 2):
        yield from _blocks(points, half, rng)
