"""Learn where someone lives, week by week, from where their photos were taken.

Places are compared by the number of weeks in which they were photographed. The number of photos
would mislead, as one holiday can have more than a year at home.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

AWAY_KM = 80  # 50 miles, at which travel surveys commonly begin to count a journey
DAY_OUT_KM = 250  # up to here, one may well be back home for the night

_EARTH_KM = 6371
_SAME_PLACE_KM = 40
_CANDIDATES = 64  # grid cells that are considered as a home
_MOVE_WEEKS = 5  # the penalty for a move, so a stay elsewhere must last twice this to be a home
_LEAST_SHARE = 0.1  # a place seen in fewer of the weeks is no home, even if no other is
_ROUTINE_WEEKS, _HALF_YEAR = 9, 27


def points_at(lat: Floats, lon: Floats) -> Floats:
    """Return (n, 3) unit vectors, with which neither the poles nor the date line are special."""
    north, east = np.radians(lat), np.radians(lon)
    return np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], -1)


def km_between(one: Floats, other: Floats) -> Floats:
    """Return the great-circle distances between unit vectors, which are broadcast."""
    return np.asarray(_EARTH_KM * np.arccos(np.clip(np.einsum("...i,...i", one, other), -1, 1)))


def km_from_home(points: Floats, weeks: Integers, is_midweek: NDArray[np.bool_]) -> Floats:
    """Return how far each of the (n, 3) `points` is from the home of its week, counted from 0.

    The distance is infinite while no home is known. It is 0 at a place within a day's reach that
    is visited routinely in midweek, such as a distant workplace.
    """
    places = _most_visited(points, weeks)
    seen = np.zeros((weeks.max() + 1, len(places)))
    for at, place in enumerate(places):
        seen[weeks[km_between(points, place) < _SAME_PLACE_KM], at] = 1
    # Of two places that are seen equally often, the one that is returned to is the home.
    order = np.argsort(seen.argmax(0) + seen[::-1].argmax(0), kind="stable")
    places, seen = places[order], seen[:, order]

    homes = _homes_by_week(seen)
    km = np.full(len(points), np.inf)
    for shift in (-1, 0, 1):  # around a move, both homes count
        home = homes[np.clip(weeks + shift, 0, len(homes) - 1)]
        known = home < len(places)
        km[known] = np.minimum(km[known], km_between(points[known], places[home[known]]))

    within_reach = np.flatnonzero((km >= AWAY_KM) & (km < DAY_OUT_KM))
    for place in places:
        there = within_reach[km_between(points[within_reach], place) < _SAME_PLACE_KM]
        its_weeks = np.bincount(weeks[there[is_midweek[there]]], minlength=len(seen)) > 0
        visited = np.convolve(its_weeks, np.ones(_HALF_YEAR))[_HALF_YEAR // 2 :]
        km[there[visited[weeks[there]] >= _ROUTINE_WEEKS]] = 0
    return km


def _most_visited(points: Floats, weeks: Integers) -> Floats:
    """Return the centres of the cells, some 30 km wide, that have photos in the most weeks."""
    grid = np.round(points * 200).astype(np.int64) @ [1, 1000, 1000_000]
    _, cells = np.unique(grid, return_inverse=True)
    span = weeks.max() + 1
    week_counts = np.bincount(np.unique(cells * span + weeks) // span)
    best = np.argsort(-week_counts, kind="stable")[:_CANDIDATES]
    sums = np.stack([np.bincount(cells, axis)[best] for axis in points.T], -1)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def _homes_by_week(seen: Floats) -> Integers:
    """Choose the homes that explain the most weeks with the fewest moves (Viterbi's algorithm).

    `seen` is (weeks, places). A result equal to the number of places stands for no known home.
    """
    # Someone who takes few photos has them week after week only on holiday. So a week between
    # two without photos counts twice.
    has_photos = np.pad(seen.any(1), 1)
    weights = np.where(has_photos[:-2] | has_photos[2:], 1, 2)
    rewards = np.column_stack([seen * weights[:, None], np.full(len(seen), _LEAST_SHARE)])
    scores = np.empty_like(rewards)
    scores[0] = rewards[0]
    for week in range(1, len(rewards)):
        before = scores[week - 1]
        scores[week] = np.maximum(before, before.max() - _MOVE_WEEKS) + rewards[week]
    homes, home = np.empty(len(seen), np.int64), scores[-1].argmax()
    for week in reversed(range(len(seen))):
        if scores[week, home] < scores[week].max() - _MOVE_WEEKS:
            home = scores[week].argmax()
        homes[week] = home
    return homes
