"""The library's trips, which are derived from its photos' dates and positions.

Two tables save work: `visits` sums up each day, and `trips` holds what was found. Triggers delete
from both what a changed photo outdates, and list its day in `stale_days`. Reading works out the
missing parts, so it is always right, and `store` keeps them for the next time.
"""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache

from picsift.catalogue import history
from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.media.photos import LEADS, NO_SCREENSHOT, SHOWN
from picsift.places.journeys import Journey, PlaceVisit, find_journeys
from picsift.places.trip_titles import title_of
from picsift.text.calendar import MONTHS

_NAMED_PHOTOS = 25  # a trip's name is kept on this many of its photos

_CELL = "(CAST(round(lat * 10) AS INTEGER) * 10000 + CAST(round(lon * 10) AS INTEGER))"
_COUNTS = f"{SHOWN} AND {LEADS} AND {NO_SCREENSHOT}"
_IN_TRIP = f"taken_at BETWEEN ? AND ? AND (lat IS NULL OR {_CELL} {IN_LIST})"
_STALE_VISITS = f"""
SELECT day,
    CAST(strftime('%s', min(taken_at)) AS INTEGER), CAST(strftime('%s', max(taken_at)) AS INTEGER),
    avg(lat), avg(lon), count(*), {_CELL} AS cell, place
FROM stale_days CROSS JOIN photos ON taken_at >= day AND taken_at < day || 'U'
WHERE +lat IS NOT NULL AND {_COUNTS} GROUP BY day, cell, place
"""


@dataclass(frozen=True)
class Trip:
    """Days away from home. `Filter(trip=name)` selects its `count` photos.

    `since` and `until` are inclusive. `cover` has the ids of up to three photos that show it.
    `automatic_name` is made of its places and date, and also selects it once it is renamed.
    """

    name: str
    since: date
    until: date
    count: int
    cover: tuple[int, ...]
    automatic_name: str

    def record(self) -> dict[str, object]:
        since, until = self.since.isoformat(), self.until.isoformat()
        return {"name": self.name, "since": since, "until": until, "count": self.count}


@dataclass(frozen=True)
class FoundTrip:
    """A trip as it is stored. Its photos are from `start` to `end`, and in `cells` or nowhere."""

    start: str
    end: str
    cells: list[int]
    title: str
    places: list[str]
    since: str
    until: str
    count: int
    cover: list[int]


@dataclass(frozen=True)
class NamedTrip:
    """`name` is the one that the user gave, or else the `automatic` one."""

    name: str
    automatic: str
    found: FoundTrip

    def is_called(self, name: str) -> bool:
        return name.strip().casefold() in (self.name.casefold(), self.automatic.casefold())

    @property
    def trip(self) -> Trip:
        found = self.found
        since, until = map(date.fromisoformat, (found.since, found.until))
        return Trip(self.name, since, until, found.count, tuple(found.cover), self.automatic)


def every(db: Db) -> list[NamedTrip]:
    """Return the trips, the latest first. No two have the same name."""
    found = _current(db)
    given, automatic = _given_names(db, found), enumerate(_automatic_names(found))
    return [NamedTrip(given.get(at, name), name, found[at]) for at, name in automatic][::-1]


def photos_of(db: Db, trip: FoundTrip) -> list[int]:
    """Return the ids by date, with hidden and missing photos, which a filter may ask for."""
    query = f"SELECT id FROM photos WHERE {_IN_TRIP} AND {NO_SCREENSHOT} ORDER BY taken_at"
    return db.column(query, [trip.start, trip.end, as_list(trip.cells)])


def sample_photos(db: Db, name: str) -> list[int]:
    """Return a few photos by which `during` finds the trip with this name again, or none."""
    trip = next((each for each in every(db) if each.is_called(name)), None)
    return _sample(photos_of(db, trip.found)) if trip else []


def during(db: Db, ids: Sequence[int]) -> NamedTrip | None:
    """Return the trip during which most of these photos were taken."""
    query = f"SELECT taken_at FROM photos WHERE id {IN_LIST} AND taken_at NOT NULL"
    times = db.column(query, [as_list(ids)])

    def held(trip: NamedTrip) -> int:
        return sum(trip.found.start <= time <= trip.found.end for time in times)

    return max(filter(held, every(db)), key=held, default=None) if times else None


def _sample(ids: list[int]) -> list[int]:
    return ids[:: len(ids) // _NAMED_PHOTOS + 1]


def is_stale(db: Db) -> bool:
    return db.exists("SELECT 1 FROM stale_days")


def store(db: Db) -> None:
    """Recompute the visits and trips of the stale days, and store them."""
    db.execute(f"INSERT INTO visits {_STALE_VISITS}")
    db.execute("DELETE FROM stale_days")
    rows = {json.dumps([*vars(trip).values()]): trip for trip in _find_trips(db)}
    db.execute(f"DELETE FROM trips WHERE trip NOT {IN_LIST}", [as_list(rows)])
    kept = set(db.column("SELECT trip FROM trips"))
    new = [(trip.start, trip.end, row) for row, trip in rows.items() if row not in kept]
    db.executemany("INSERT INTO trips VALUES (?, ?, ?)", new)


def given_names(db: Db) -> list[str]:
    return db.column("SELECT DISTINCT name FROM trip_names")


def give_name(db: Db, trip: NamedTrip, name: str) -> dict[int, str | None]:
    """Name a trip, or remove its name with "". Return the earlier name of each changed photo."""
    members = photos_of(db, trip.found)
    query = f"SELECT photo_id, name FROM trip_names WHERE photo_id {IN_LIST} OR name IN (?, ?)"
    before = dict(db.execute(query, [as_list(members), trip.name, name]))
    chosen = _sample(members) if name else []
    after: dict[int, str | None] = dict.fromkeys(before) | dict.fromkeys(chosen, name)
    set_names(db, after)
    return {photo_id: before.get(photo_id) for photo_id in after}


def set_names(db: Db, names: Mapping[int, str | None]) -> None:
    db.execute(f"DELETE FROM trip_names WHERE photo_id {IN_LIST}", [as_list(names)])
    rows = [(photo_id, name) for photo_id, name in names.items() if name]
    db.executemany("INSERT INTO trip_names VALUES (?, ?)", rows)


def _current(db: Db) -> list[FoundTrip]:
    if is_stale(db):
        return _find_trips_cached(db, history.latest(db), db.total_changes)
    return _stored(db)


@lru_cache(maxsize=2)
def _find_trips_cached(db: Db, version: tuple[int, str], own_changes: int) -> list[FoundTrip]:
    """Cache the trips, which one search needs several times. The arguments are the cache key."""
    return _find_trips(db)


def _stored(db: Db) -> list[FoundTrip]:
    return [
        FoundTrip(*json.loads(row)) for row in db.column("SELECT trip FROM trips ORDER BY start")
    ]


def _find_trips(db: Db) -> list[FoundTrip]:
    """Find the trips. All visits are read, to locate home, but only the changed days' photos."""
    rows = db.execute(f"SELECT * FROM visits UNION ALL {_STALE_VISITS}")
    visits = [PlaceVisit._make(row[1:]) for row in rows]
    kept = {(trip.start, trip.end, tuple(trip.cells)): trip for trip in _stored(db)}
    found = []
    for journey in find_journeys(visits):
        start, end = _iso_time(journey.start), _iso_time(journey.end)
        cells = sorted({visit.cell for visit in journey.visits})
        found.append(kept.get((start, end, tuple(cells))) or _described(db, journey, cells))
    return sorted(found, key=lambda trip: trip.start)


def _described(db: Db, journey: Journey, cells: list[int]) -> FoundTrip:
    start, end = _iso_time(journey.start), _iso_time(journey.end)
    members = db.execute(
        f"SELECT id, lat IS NOT NULL AND kind = 'photo' FROM photos WHERE {_IN_TRIP} AND {_COUNTS}"
        " ORDER BY taken_at, id",
        [start, end, as_list(cells)],
    ).fetchall()
    # A photo with a position is surely the traveller's own, and no receipt that was sent to them.
    suited = [photo_id for photo_id, is_suited in members if is_suited] or [members[0][0]]
    spread = (suited[len(suited) * sixths // 6] for sixths in (3, 1, 5))
    return FoundTrip(
        start=start,
        end=end,
        cells=cells,
        title=title_of(journey),
        places=sorted({visit.place for visit in journey.visits if visit.place}),
        since=_iso_time(min(visit.first for visit in journey.visits))[:10],
        until=_iso_time(max(visit.last for visit in journey.visits))[:10],
        count=len(members),
        cover=list(dict.fromkeys(spread)),
    )


def _iso_time(seconds: int) -> str:
    return (datetime(1970, 1, 1) + timedelta(seconds=seconds)).isoformat()


def _automatic_names(trips: Sequence[FoundTrip]) -> list[str]:
    """Name each trip by place and month, and add the day if two would have the same name."""

    def name(trip: FoundTrip, day: str = "") -> str:
        return f"{trip.title}, {day}{MONTHS[int(trip.since[5:7]) - 1]} {trip.since[:4]}"

    uses = Counter(map(name, trips))
    return [name(t, f"{int(t.since[8:])} " if uses[name(t)] > 1 else "") for t in trips]


def _given_names(db: Db, trips: Sequence[FoundTrip]) -> dict[int, str]:
    """Return the user's names by position in `trips`. A name follows most of its photos."""
    rows = db.execute("SELECT name, taken_at FROM trip_names JOIN photos ON id = photo_id")
    starts, votes = [trip.start for trip in trips], Counter[tuple[str, int]]()
    for name, taken_at in rows:
        at = bisect_right(starts, taken_at or "") - 1
        if at >= 0 and taken_at <= trips[at].end:
            votes[name, at] += 1
    names = dict[int, str]()
    for (name, at), _ in votes.most_common():
        if at not in names and name not in names.values():
            names[at] = name
    return names
