"""Find copies of a picture by their pixels, even if resized, re-encoded, mirrored or rotated."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picsift.maths.neighbours import Rows, near_pairs, squared_distances
from picsift.maths.pixel_comparison import difference, is_page, same_detail
from picsift.maths.union_find import RowSets
from picsift.photos.signatures import (
    BRIGHTNESS_BYTES,
    SIGNATURE_BYTES,
    TURNS,
    orientation_invariant,
    signature,
    turned_orders,
    unpack,
)
from picsift.progress import OnProgress, Progress, silent
from picsift.vectors import Vectors

Times = NDArray[np.float64]
Large = Callable[[int], Image.Image]
# Given two rows and the function that compares them, a cache returns the answer.
ComparisonCache = Callable[[int, int, Callable[[], bool]], bool]

_NEIGHBOURS = 5
# Set with benchmarks/duplicates.py.
_MAX_SQUARED_DISTANCE = 3.0**2 * SIGNATURE_BYTES  # 3 levels, root mean square
_NEAR_MISS = 1.5  # a `difference` that the aliasing in thumbnails of two sizes can cause
# With more close pairs than this, a photo is dropped after a few failed comparisons, and two photos
# that each have many close ones are not compared if their signatures differ in one spot.
_CROWDED_PAIRS, _CROWDED_TRIES = 5000, 4
# Resizing changes a signature's level by up to 7, plus this share of the contrast around it.
_MAX_SPOT, _EDGE_SHARE = 10, 0.08
_NARROW = 3 / 7  # the thumbnail of a picture that is much narrower than this shows only its top


def compare_anew(one: int, other: int, compare: Callable[[], bool]) -> bool:
    return compare()


def find_copies(
    signatures: Sequence[bytes],
    thumbnail: Callable[[int], Image.Image],
    taken_at: Times | None = None,
    *,
    large: Large | None = None,
    recall: ComparisonCache = compare_anew,
    progress: OnProgress = silent,
) -> list[list[int]]:
    """Return groups of two or more rows, ascending. Each row is compared with its group's first.

    `thumbnail` is asked only for rows whose signatures are close, and `large` only where the
    thumbnails cannot decide. `taken_at` (n,) is in seconds, NaN where unknown: photos of two
    different moments are never copies.
    """
    if len(signatures) < 2:
        return []
    levels, small = unpack(signatures), lru_cache(64)(thumbnail)
    outlines, sets = orientation_invariant(levels), RowSets(len(levels))
    # A set takes any member's time, so that an undated copy cannot link two frames of a burst.
    times = np.full(len(levels), np.nan) if taken_at is None else taken_at.astype(np.float64)

    def same_when_turned(one: int, other: int, turn: Image.Transpose | None) -> bool:
        first, second = small(one), _turned(small(other), turn)
        apart = difference(first, second)
        if large is None:
            return apart <= 1
        if apart > 1:
            aliased = apart <= _NEAR_MISS and first.size != second.size
            cropped = any(each.width < _NARROW * each.height for each in (first, small(other)))
            if not (aliased or cropped) or difference(large(one), _turned(large(other), turn)) > 1:
                return False
        # A page's thumbnail is the same whatever is written on it.
        return not is_page(first) or same_detail(large(one), _turned(large(other), turn))

    @cache
    def same(one: int, other: int) -> bool:
        squares = _distances_by_turn(signatures[one], signatures[other])
        turns = _turns_within(squares, _MAX_SQUARED_DISTANCE)
        return bool(turns) and recall(
            one, other, lambda: any(same_when_turned(one, other, turn) for turn in turns)
        )

    compared = 0  # pairs, over all rounds, so that the count never starts over

    def join_near(rows: Rows) -> Rows:
        """Join the copies among `rows`, and return the rows that are close to any other."""
        nonlocal compared
        pairs = rows[near_pairs(outlines[rows], _NEIGHBOURS)]
        pairs = pairs[~(abs(times[pairs[:, 0]] - times[pairs[:, 1]]) > 0)]
        pairs = pairs[squared_distances(outlines, pairs) <= _MAX_SQUARED_DISTANCE]
        squares, spots = _differences_when_turned(levels, pairs)
        close = np.flatnonzero(squares <= _MAX_SQUARED_DISTANCE)
        partners = np.bincount(pairs[close].ravel(), minlength=len(levels))
        tries = np.full(len(levels), np.inf)
        if len(close) > _CROWDED_PAIRS:
            tries[:] = _CROWDED_TRIES
            in_crowd = partners[pairs[close]].min(axis=1) >= _NEIGHBOURS
            close = close[~in_crowd | (spots[close] <= _MAX_SPOT)]
        total = compared + len(close)
        for pair in pairs[close[np.argsort(squares[close], kind="stable")]]:
            if compared % 100 == 0:
                progress(Progress("Comparing copies", compared, total, "pairs"))
            compared += 1
            one, other = sorted(sets.first(int(row)) for row in pair)
            if one == other or abs(times[one] - times[other]) > 0:
                continue
            if not (tries[one] and tries[other]):
                continue
            if same(one, other):
                sets.join(one, other)
                times[one] = np.fmax(times[one], times[other])
            else:
                tries[[one, other]] -= 1
        return np.flatnonzero(partners)

    # Search again among far fewer rows. Many copies of one size fill each other's lists of
    # neighbours and hide the other sizes, and the search is less exact among look-alikes.
    firsts = {sets.first(row) for row in join_near(np.arange(len(levels))).tolist()}
    join_near(np.array(sorted(firsts), dtype=np.intp))
    return sets.groups()


def is_copy_in_detail(one: Image.Image, other: Image.Image) -> bool:
    """Compare two large pictures that `find_copies` has grouped, in the finest detail."""
    squares = _distances_by_turn(signature(one), signature(other))
    turns = _turns_within(squares, float(squares.min()) + _MAX_SQUARED_DISTANCE)
    return any(same_detail(one, _turned(other, turn)) for turn in turns)


def is_turned(one: bytes, other: bytes) -> bool:
    """Return whether two copies' signatures agree far better if one is mirrored or rotated."""
    squares = _distances_by_turn(one, other)
    return bool(squares[0] > 2 * squares.min() + SIGNATURE_BYTES)


def _distances_by_turn(one: bytes, other: bytes) -> NDArray[np.float32]:
    levels = unpack([one, other])
    squares: NDArray[np.float32] = ((levels[1][turned_orders()] - levels[0]) ** 2).sum(axis=1)
    return squares


def _turns_within(squares: NDArray[np.float32], limit: float) -> list[Image.Transpose | None]:
    """Return the turns whose squared distances are at most `limit`, the closest first."""
    return [TURNS[i] for i in np.argsort(squares, kind="stable") if squares[i] <= limit]


def _differences_when_turned(levels: Vectors, pairs: Rows) -> tuple[Vectors, Vectors]:
    """Compare the signatures of `pairs` (p, 2), each in the closest of the eight orientations.

    Returns (p,) the squared distances, and (p,) the largest differences that no edge explains.
    """
    from scipy.ndimage import morphological_gradient

    squares, spots = np.empty((2, len(pairs)), np.float32)
    for start in range(0, len(pairs), 256):
        block = slice(start, start + 256)
        first, second = levels[pairs[block, 0]], levels[pairs[block, 1]]
        gaps = np.take(second, turned_orders(), axis=1) - first[:, None]
        by_turn = np.einsum("ptd,ptd->pt", gaps, gaps)
        excess = np.abs(gaps[np.arange(len(gaps)), by_turn.argmin(axis=1)])
        contrast = morphological_gradient(
            first[:, :BRIGHTNESS_BYTES].reshape(-1, 16, 16), (1, 3, 3)
        )
        excess[:, :BRIGHTNESS_BYTES] -= _EDGE_SHARE * contrast.reshape(len(gaps), -1)
        squares[block], spots[block] = by_turn.min(axis=1), excess.max(axis=1)
    return squares, spots


def _turned(image: Image.Image, turn: Image.Transpose | None) -> Image.Image:
    return image if turn is None else image.transpose(turn)
