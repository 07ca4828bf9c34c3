"""List and rename the trips that are found from the photos' dates and positions."""

from dataclasses import dataclass

from picsift.catalogue import Db, albums, undo
from picsift.catalogue.filters.trip_facet import matching_trips
from picsift.catalogue.timeline import trips
from picsift.catalogue.timeline.trips import Trip
from picsift.catalogue.undo import Recorded, Undoable
from picsift.errors import InputError
from picsift.store.storage import Storage
from picsift.wording import legible

LONGEST_NAME = 100


@dataclass(frozen=True)
class Trips:
    storage: Storage

    def trips(self, text: str = "any") -> list[Trip]:
        """Return the trips, the latest first.

        `text` narrows them down as `Filter(trip=text)` does: to one by its name, to those that
        went to a place or took place at a date, or to the "last" or "first".
        """
        with self.storage.catalogue.reading() as db:
            is_stale = trips.is_stale(db)
        if is_stale:  # so that later reads need not compute them
            with self.storage.catalogue.writing(versioned=False) as db:
                trips.store(db)
        with self.storage.catalogue.reading() as db:
            return [each.trip for each in matching_trips(db, text)]

    def rename_trip(self, trip: str, name: str) -> Undoable:
        """Give `name` to the one trip that `trip` stands for, and return the step to `undo`.

        The name stays as photos are added. An empty one brings back the automatic name.
        """
        name = " ".join(legible(name).split())
        if len(name) > LONGEST_NAME:
            raise InputError(f"A trip's name can have at most {LONGEST_NAME} characters.")
        if name.casefold() in ("any", "first", "last"):
            raise InputError(f"“{name}” already selects trips: choose another name.")
        with self.storage.catalogue.writing() as db:
            found = matching_trips(db, trip)
            if len(found) != 1:
                names = "; ".join(each.name for each in found[:5])
                raise InputError(
                    f"“{trip}” could be several trips: {names}."
                    if found
                    else f"The library has no trip “{trip}”."
                )
            [old], new = found, name or found[0].automatic
            if new == old.name:
                return Undoable(0, "")
            for other in trips.every(db):
                if other != old and other.is_called(new):
                    raise InputError(f"Another trip is called “{new}”.")
            before = trips.give_name(db, old, "" if new == old.automatic else new)
            albums.follow_name(db, "trip", old.name, new)
            data = {"old": old.name, "new": new}
            title = f"renaming the trip “{old.name}”"
            return undo.record(db, undo.TRIP_NAME, title, data=data, photos=before)


def undo_renaming(db: Db, step: Recorded) -> None:
    old, new = step.data["old"], step.data["new"]
    names = [trip.name for trip in trips.every(db)]
    if new not in names:
        raise InputError(f"No trip is called “{new}” any more.")
    if old in names:
        raise InputError(f"Another trip is called “{old}” now: rename that first.")
    trips.set_names(db, step.photos)
    albums.follow_name(db, "trip", new, old)
