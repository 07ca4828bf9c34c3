"""Trips as a filter. One is chosen by its name, by where or when it went, or as the "last"."""

import re
from collections.abc import Sequence

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.filters import places
from picsift.catalogue.filters.facet_kinds import Choice, Clause, Facet
from picsift.catalogue.filters.periods import period
from picsift.catalogue.timeline import trips
from picsift.catalogue.timeline.trips import NamedTrip
from picsift.errors import InputError
from picsift.text.calendar import MONTHS
from picsift.text.concepts import things
from picsift.text.folding import key
from picsift.text.phrases import OWNED, TRIP, Phrase

_BY_POSITION = {"any": slice(None), "last": slice(1), "first": slice(-1, None)}
_DURING = r"(?:(?:on|from|during|of) )?"
# "Our 2019 trip" and "our holiday last summer". The date is a filter of its own.
_WHEN = rf"(?= (?:in |of |from )?(?:\d{{4}}|last|this|{'|'.join(MONTHS)})\b)"
_DATED_TRIP = rf"(?<=\d{{4}} )(?:trip|vacation)|(?:(?:my|our) {TRIP}|trip|vacation){_WHEN}"
# With "my" or "our", the words cannot be part of a thing, as they are in "road trip 2019".
_OWN_DATED_TRIP = rf"{_DURING}(?:my|our) {TRIP}{_WHEN}|(?:(?<=my \d{{4}} )|(?<=our \d{{4}} )){TRIP}"


def matching_trips(db: Db, text: str) -> list[NamedTrip]:
    """Return the trips that `text` stands for, the latest first.

    An automatic name can change as photos arrive. The old one still finds its trip, because it is
    also read as places and a date.
    """
    every, sought = trips.every(db), text.strip().casefold()
    for name_of in (lambda trip: trip.name, lambda trip: trip.automatic):
        if named := [trip for trip in every if name_of(trip).casefold() == sought]:
            return named
    if sought in _BY_POSITION:
        return every[_BY_POSITION[sought]]
    where, _, when = text.rpartition(",")
    try:
        start, end = (moment.isoformat()[:10] for moment in period(when))
    except InputError:
        where = text
    else:
        every = [trip for trip in every if trip.found.since < end and trip.found.until >= start]
    if not where.strip():
        return every
    visited = sorted({place for trip in every for place in trip.found.places})
    wanted = places.among(visited, where) or {
        place for part in re.split(" and | or ", where) for place in places.among(visited, part)
    }
    return [trip for trip in every if not wanted.isdisjoint(trip.found.places)]


def _clauses(db: Db, wanted: Sequence[object]) -> list[Clause]:
    chosen: dict[str, trips.FoundTrip] = {}
    for text in map(str, wanted):
        if not (found := matching_trips(db, text)):
            raise InputError(f"The library has no trip “{text}”.")
        chosen |= {trip.name: trip.found for trip in found}
    ids = (photo_id for trip in chosen.values() for photo_id in trips.photos_of(db, trip))
    return [Clause(sql=f"photos.id {IN_LIST}", values=[as_list(ids)])]


def _phrases(db: Db) -> list[Phrase]:
    """Return the search phrases for trips. Trips are computed only once a phrase matches."""

    def by_position(match: re.Match[str]) -> str:
        found = matching_trips(db, "first" if match["first"] else "last")
        return found[0].name if found else ""

    def any_trip(_: re.Match[str]) -> str:
        return "any" if trips.every(db) else ""

    def by_name(name: str) -> Phrase:
        # A trip called "Beach" must not take over the search for a beach.
        noun = f"(?: {TRIP})" + "?" * (key(name) not in things())
        return Phrase(
            "clause",
            rf"{_DURING}{OWNED}{re.escape(name)}{noun}",
            lambda _: name if any(trip.name == name for trip in trips.every(db)) else "",
        )

    which = r"(?:(?P<first>first)|last|latest|most recent)"
    return [
        Phrase("anywhere", rf"{_DURING}{OWNED}{which} {TRIP}(?! (?:to|in) )", by_position),
        Phrase(
            "adjective",
            rf"(?:my|our) (?:{TRIP}s|travels)|trips|{_DATED_TRIP}",
            any_trip,
            "On {} trip",
        ),
        Phrase("anywhere", _OWN_DATED_TRIP, any_trip, "On {} trip"),
        *map(by_name, trips.given_names(db)),
    ]


TRIP_FACET = Facet(
    title="Trip",
    help="Only photos from this trip: its name, a place or date of it, “last”, “first” or “any”.",
    metavar="NAME",
    clauses=_clauses,
    choices=lambda db: [Choice(trip.name, trip.found.count) for trip in trips.every(db)],
    own_phrases=_phrases,
)
