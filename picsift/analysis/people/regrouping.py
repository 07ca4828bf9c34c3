"""Group all faces again that nobody has decided on, as when the threshold has moved."""

from dataclasses import replace

import numpy as np

from picsift.analysis.neighbours import Rows
from picsift.analysis.people.grouping import group
from picsift.analysis.people.sightings import Sightings
from picsift.analysis.people.strangers import Likeness
from picsift.progress import OnProgress, silent


def regroup(faces: Sightings, likeness: Likeness, progress: OnProgress = silent) -> Rows:
    """As `group`. A new group takes the number of the old one that most of its faces were in."""
    released = replace(
        faces, people=np.where(faces.pinned, faces.people, -1), fresh=np.ones_like(faces.fresh)
    )
    people = group(released, likeness, progress)
    decided = faces.people[faces.pinned]
    founded = (people >= 0) & ~np.isin(people, decided)
    people[founded] += faces.people.max(initial=0)  # clear of the old numbers
    stayed = founded & (faces.people >= 0) & ~np.isin(faces.people, decided)
    pairs, counts = np.unique(np.c_[people, faces.people][stayed], axis=0, return_counts=True)
    numbers, taken = dict[int, int](), set[int]()
    for new, old in pairs[np.argsort(-counts, kind="stable")].tolist():
        if new not in numbers and old not in taken:
            numbers[new] = old
            taken.add(old)
    return np.array([numbers.get(number, number) for number in people.tolist()], np.intp)
