"""Group copies by their pixels, and burst frames by their embeddings and times."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picsift.maths.copies import ComparisonCache, Large, Times, compare_anew, find_copies
from picsift.maths.neighbours import Rows, near_pairs, squared_distances
from picsift.maths.union_find import RowSets
from picsift.photos.signatures import BRIGHTNESS_BYTES, unpack
from picsift.progress import OnProgress, Progress, silent
from picsift.vectors import Vectors, unit

_NEIGHBOURS = 5
BURST_SECONDS = 10
_ENOUGH_PHOTOS = 5  # to tell how far apart a model puts unrelated photos
# Set with benchmarks/duplicates.py.
_PALETTE_LEVELS = 2.2  # root mean square between sorted colours, which a moving camera keeps
_BURST_DISTANCE, _IDENTICAL_DISTANCE = 0.35, 0.1  # shares of that between unrelated photos
_SAME_LAYOUT, _LIKE_LAYOUT = 0.85, 0.6  # correlation between signatures


@dataclass(frozen=True)
class AlikeRows:
    """A group of two or more rows, in ascending order, that are copies or similar photos."""

    kind: Literal["copy", "similar"]
    rows: list[int]


def find_duplicates(
    photos: Vectors,
    signatures: Sequence[bytes],
    thumbnail: Callable[[int], Image.Image],
    taken_at: Times,
    *,
    large: Large | None = None,
    recall: ComparisonCache = compare_anew,
    progress: OnProgress = silent,
) -> list[AlikeRows]:
    """Group `photos` (n, d). `taken_at` (n,) is in seconds, NaN where unknown.

    Pass the best photos first: a group of copies is checked against its first row, and only that
    row can also be in a `similar` group.
    """
    from threadpoolctl import threadpool_limits

    if len(photos) < 2:
        return []
    with threadpool_limits(1):  # the matrices are small, so more threads would only spin
        copies = find_copies(
            signatures, thumbnail, taken_at, large=large, recall=recall, progress=progress
        )
        progress(Progress("Looking for bursts"))
        originals = np.ones(len(photos), dtype=bool)
        originals[[row for rows in copies for row in rows[1:]]] = False
        similar = _similar(photos, unpack(signatures), taken_at, originals)
    return [AlikeRows("copy", rows) for rows in copies] + [
        AlikeRows("similar", rows) for rows in similar.groups()
    ]


def _similar(
    photos: Vectors, levels: Vectors, taken_at: Times, originals: NDArray[np.bool_]
) -> RowSets:
    """Group the `originals` that are frames of one burst, or near-identical at any time."""
    layouts = _layouts(levels)
    colours = levels[:, BRIGHTNESS_BYTES:].reshape(len(levels), 2, -1)
    palettes = np.sort(colours).reshape(len(levels), -1)
    rows = np.flatnonzero(originals)
    unrelated = unrelated_distance(photos, rows)

    def near_identical(pairs: Rows) -> Rows:
        if len(rows) < _ENOUGH_PHOTOS:
            return pairs[_correlations(layouts, pairs) >= _SAME_LAYOUT]
        pairs = pairs[squared_distances(palettes, pairs) <= _PALETTE_LEVELS**2 * palettes.shape[1]]
        pairs = pairs[_correlations(layouts, pairs) >= _LIKE_LAYOUT]
        return pairs[squared_distances(photos, pairs) < _IDENTICAL_DISTANCE * unrelated]

    sets = RowSets(len(photos))
    pairs = _pairs_close_in_time(taken_at, rows)
    for one, other in pairs[_same_scene(photos, layouts, pairs, unrelated)].tolist():
        sets.join(one, other)
    pairs = near_pairs(photos, _NEIGHBOURS, among=rows)
    for one, other in near_identical(pairs).tolist():
        # Comparing the sets' first rows too keeps similar photos from chaining into one huge group.
        firsts = sets.first(one), sets.first(other)
        if firsts[0] != firsts[1] and len(near_identical(np.array([firsts]))):
            sets.join(one, other)
    return sets


def burst_frames(
    photos: Vectors, signatures: Sequence[bytes], pairs: Rows, unrelated: float
) -> NDArray[np.bool_]:
    """Return (p,) whether each of `pairs` (p, 2) of `photos`, taken seconds apart, is one scene."""
    return _same_scene(photos, _layouts(unpack(signatures)), pairs, unrelated)


def _same_scene(
    photos: Vectors, layouts: Vectors, pairs: Rows, unrelated: float
) -> NDArray[np.bool_]:
    close = squared_distances(photos, pairs) < _BURST_DISTANCE * unrelated
    return close | (_correlations(layouts, pairs) >= _SAME_LAYOUT)


def _correlations(layouts: Vectors, pairs: Rows) -> Vectors:
    return 1 - squared_distances(layouts, pairs) / 2


def _layouts(levels: Vectors) -> Vectors:
    brightness = levels[:, :BRIGHTNESS_BYTES]
    return unit(brightness - brightness.mean(axis=1, keepdims=True))


def unrelated_distance(photos: Vectors, rows: Rows) -> float:
    """Estimate the squared distance between unrelated photos, as the scale for thresholds.

    It is a high quantile, since many random pairs may be related.
    """
    pairs = np.random.default_rng(0).choice(rows, (2000, 2))
    return float(np.quantile(squared_distances(photos, pairs), 0.75))


def _pairs_close_in_time(taken_at: Times, rows: Rows) -> Rows:
    """Return (p, 2) pairs of each photo and the next few that follow within `BURST_SECONDS`."""
    ordered = rows[np.argsort(taken_at[rows], kind="stable")]
    pairs = np.concatenate(
        [np.stack([ordered[:-step], ordered[step:]], axis=1) for step in range(1, _NEIGHBOURS)]
    )
    close: Rows = pairs[taken_at[pairs[:, 1]] - taken_at[pairs[:, 0]] <= BURST_SECONDS]
    return close
