"""Update the groups after new faces or a decision. All are regrouped if the threshold moves."""

from dataclasses import replace

import numpy as np

from picsift.maths.face_arrays import FaceArrays, means_of
from picsift.maths.face_threshold import FaceThreshold
from picsift.maths.neighbours import Rows
from picsift.people.maths.grouping import Mask, group, nearest_above
from picsift.progress import OnProgress, silent

# A smaller move of the threshold, in standard deviations of strangers' cosines, is ignored.
_THRESHOLD_TOLERANCE = 0.25
# A group this small may have formed before its faces' true matches came; benchmarks/people.py.
_SMALL_GROUP = 16


def update(
    faces: FaceArrays,
    before: FaceThreshold | None,
    published: float | None,
    progress: OnProgress = silent,
) -> tuple[Rows, FaceThreshold]:
    """Return each face's person, as `group` does, and the threshold that replaces `before`."""
    now = faces.fit_threshold(published)
    if before and abs(now.threshold - before.threshold) <= _THRESHOLD_TOLERANCE * now.spread:
        return regroup(faces, before, _unsettled(faces, before), progress), before
    return regroup(faces, now, ~faces.pinned, progress), now


def after_decision(
    faces: FaceArrays, matching: FaceThreshold, moved: Rows, given_to: int | None = None
) -> Rows:
    """Return each face's person, numbered as by `group`.

    The `moved` rows that have no person join or start a group. If they were `given_to` a person,
    similar faces join that person too. Every other face stays where it is.
    """
    is_moved = np.isin(np.arange(len(faces.people)), moved)
    # Faces that still wait to be grouped must not start groups here.
    clear = faces.clear & (is_moved | (faces.people >= 0))
    grouped = group(replace(faces, fresh=is_moved, clear=clear), matching)
    return np.where(is_moved | (grouped == given_to), grouped, faces.people)


def regroup(
    faces: FaceArrays, matching: FaceThreshold, released: Mask, progress: OnProgress = silent
) -> Rows:
    """Run `group` after removing the `released` faces from their people.

    A new group takes the number of the dissolved one that most of its faces were in.
    """
    kept = np.where(released, -1, faces.people)
    people = group(replace(faces, people=kept, fresh=faces.fresh | released), matching, progress)
    founded = (people >= 0) & ~np.isin(people, kept)
    people[founded] += faces.people.max(initial=0)  # clear of the old numbers
    stayed = founded & (faces.people >= 0) & ~np.isin(faces.people, kept)
    pairs, counts = np.unique(np.c_[people, faces.people][stayed], axis=0, return_counts=True)
    numbers, taken = dict[int, int](), set[int]()
    for new, old in pairs[np.argsort(-counts, kind="stable")].tolist():
        if new not in numbers and old not in taken:
            numbers[new] = old
            taken.add(old)
    return np.array([numbers.get(number, number) for number in people.tolist()], np.intp)


def _unsettled(faces: FaceArrays, matching: FaceThreshold) -> Mask:
    """Mark the faces of small groups that lie near new faces and have no user's decision."""
    means, sizes = means_of(faces, faces.people, int(faces.people.max(initial=0)) + 1)
    small = np.setdiff1d(
        np.flatnonzero((sizes > 1) & (sizes <= _SMALL_GROUP)), faces.people[faces.pinned]
    )
    new = faces.vectors[faces.clear & (faces.people < 0)]
    if len(new) < len(faces.people) / 2:
        small = small[nearest_above(new, means[small], matching.threshold)[1]]
    return np.isin(faces.people, small)
