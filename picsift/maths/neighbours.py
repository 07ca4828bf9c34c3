"""Nearest neighbours without an all-pairs matrix: an inverted file (Sivic and Zisserman, 2003)."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from picsift.maths.reduction import row_hashes, sample
from picsift.vectors import Vectors

Rows = NDArray[np.intp]

_EXHAUSTIVE_UP_TO = 4000
_LEAST_PROBES, _ALL_PROBES = 2, 100_000  # cells searched for one point, and for all together
_MAX_WIDTH = (
    96  # in a large set, wider points are projected at random, which keeps close ones close
)
_BLOCK_SCORES = 250_000  # few enough to stay in the CPU's cache


def nearest(points: Vectors, others: Vectors, count: int) -> Rows:
    """Return the (n, count) rows of `others` (m, d) nearest to `points` (n, d), nearest first."""
    count = min(count, len(others))
    half_squares = np.einsum("md,md->m", others, others) / 2
    found = np.empty((len(points), count), dtype=np.intp)
    step = max(32, _BLOCK_SCORES // len(others))
    for start in range(0, len(points), step):
        closeness = points[start : start + step] @ others.T
        closeness -= half_squares
        # For a handful of neighbours, repeated argmax is several times quicker than a partition.
        for rank in range(count):
            found[start : start + step, rank] = best = closeness.argmax(axis=1)
            closeness[np.arange(len(best)), best] = -np.inf
    return found


def near_pairs(points: Vectors, count: int, among: Rows | None = None) -> Rows:
    """Return (p, 2) distinct pairs, lower row first, of each point and about `count` neighbours.

    If the ascending rows `among` are given, all others are left out.
    """
    among = np.arange(len(points)) if among is None else among
    if len(among) < 2:
        return np.empty((0, 2), dtype=np.intp)
    if len(among) > _EXHAUSTIVE_UP_TO and points.shape[1] > _MAX_WIDTH:
        shape = points.shape[1], _MAX_WIDTH
        points = points @ np.random.default_rng(0).standard_normal(shape, np.float32)
    points, keys = points[among], []
    for queries, members in _cells(points, _without_repeats(points, count + 1)):
        found = members[nearest(points[queries], points[members], count + 1)]
        low, high = np.minimum(queries[:, None], found), np.maximum(queries[:, None], found)
        keys.append((low * len(points) + high)[low != high])
    # `unique_counts` sorts, which for this many keys is far quicker than the hashing of `unique`.
    distinct = np.unique_counts(np.concatenate(keys)).values
    return among[np.stack(np.divmod(distinct, len(points)), axis=1)]


def squared_distances(points: Vectors, pairs: Rows) -> NDArray[np.float32]:
    """Return (p,) the squared distance between the two rows of each of `pairs` (p, 2)."""
    squares = np.empty(len(pairs), dtype=np.float32)
    for start in range(0, len(pairs), 256):
        first, second = pairs[start : start + 256].T
        gaps = points[first] - points[second]
        squares[start : start + 256] = np.einsum("pd,pd->p", gaps, gaps)
    return squares


def _cells(points: Vectors, searched: Rows) -> Iterator[tuple[Rows, Rows]]:
    """Yield, for each cell of the inverted file, the rows that probe it and its `searched` rows."""
    if len(points) <= _EXHAUSTIVE_UP_TO:
        yield np.arange(len(points)), searched
        return
    # The same points stay centres when others are added, so nearly all pairs stay the same.
    centres = sample(points[searched], int(1.5 * len(searched) ** 0.5))
    probed = nearest(points, centres, max(_LEAST_PROBES, _ALL_PROBES // len(points)))
    probing = _positions_by_cell(probed.ravel(), len(centres))
    members = _positions_by_cell(probed[searched, 0], len(centres))
    for queries, rows in zip(probing, members, strict=True):
        if len(rows):
            yield queries // probed.shape[1], searched[rows]


def _positions_by_cell(cells: Rows, count: int) -> list[Rows]:
    ends = np.bincount(cells, minlength=count).cumsum()
    return np.split(np.argsort(cells, kind="stable"), ends[:-1])


def _without_repeats(points: Vectors, limit: int) -> Rows:
    """Return all rows but those that repeat a point more than `limit` times.

    Those are never among the nearest, and would fill one cell that takes quadratic time.
    """
    hashes = row_hashes(points)
    order = np.argsort(hashes, kind="stable")
    repeats = order[limit:][hashes[order[limit:]] == hashes[order[:-limit]]]
    return np.delete(np.arange(len(points)), repeats)
