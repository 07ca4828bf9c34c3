"""Split photos in order of date into bursts and single photos."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, time

import numpy as np

from picsift.catalogue import Db, models
from picsift.catalogue.indexing import stored_vectors
from picsift.catalogue.timeline import stack_members
from picsift.duplicates.grouping import BURST_SECONDS, burst_frames, unrelated_distance

Dated = tuple[int, datetime]

LONGEST_BURST = 200  # so that a time-lapse does not have to be read whole to show one page
_SAMPLE = 200  # photos that the usual distance between embeddings is measured on
_COMPARED = 4  # each frame with the next few, as a second camera's photos may lie between


def bursts(
    db: Db, photos: Iterable[Dated], typical_distance: Callable[[], float]
) -> Iterator[list[Dated]]:
    """Group photos into bursts, in the order given. A burst takes the place of its first photo.

    `typical_distance` returns the typical embedding distance between unrelated photos.
    """
    space = models.current_space(db)
    for run in _runs(photos):
        labels = [*range(len(run))]
        for one, other in (
            _alike(db, [i for i, _ in run], space, typical_distance) if run[1:] else ()
        ):
            labels = [labels[one] if label == labels[other] else label for label in labels]
        groups: dict[int, list[Dated]] = {}
        for label, photo in zip(labels, run, strict=True):
            groups.setdefault(label, []).append(photo)
        yield from groups.values()


def sampled_distance(db: Db, space: str) -> float:
    """Estimate the embedding distance between unrelated photos, from a sample of the library."""
    sample = stored_vectors.by_photo(db, stored_vectors.present_ids(db, space, _SAMPLE), space)
    if not sample:
        return 0.0
    return unrelated_distance(np.array([*sample.values()]), np.arange(len(sample)))


def _runs(photos: Iterable[Dated]) -> Iterator[list[Dated]]:
    """Group photos of one day that are seconds apart. Midnight means a date without a time."""
    run: list[Dated] = []
    for photo_id, taken in photos:
        if run and (
            (run[-1][1] - taken).total_seconds() > BURST_SECONDS
            or run[-1][1].date() != taken.date()
            or taken.time() == time.min
            or len(run) == LONGEST_BURST
        ):
            yield run
            run = []
        run.append((photo_id, taken))
    if run:
        yield run


def _alike(
    db: Db, ids: Sequence[int], space: str, typical_distance: Callable[[], float]
) -> list[tuple[int, int]]:
    """Return the pairs of positions in `ids` that show the same scene."""
    signatures, vectors = stack_members.signatures(db, ids), stored_vectors.by_photo(db, ids, space)
    rows = [row for row, i in enumerate(ids) if i in signatures and i in vectors]
    if len(rows) < 2:
        return []
    count = len(rows)
    pairs = np.array([(a, b) for a in range(count) for b in range(a + 1, count)[:_COMPARED]])
    frames = np.array([vectors[ids[row]] for row in rows])
    same = burst_frames(frames, [signatures[ids[row]] for row in rows], pairs, typical_distance())
    return [(rows[one], rows[other]) for one, other in pairs[same]]
