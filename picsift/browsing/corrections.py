"""Correct the date, place or description of photos, favourite or hide them. No file is changed."""

import datetime as dt
import re
from contextlib import suppress
from dataclasses import dataclass

from dateutil.relativedelta import relativedelta

from picsift.catalogue import Db
from picsift.catalogue.media import overrides, photos
from picsift.catalogue.undo import Undoable
from picsift.errors import InputError
from picsift.places.geocoding import place_of
from picsift.store.chosen import Chosen, whole_shots
from picsift.store.queries import checked
from picsift.store.storage import Storage
from picsift.wording import counted

_YEARS = range(1826, 2200)  # from the first photograph on
_DATE = re.compile(
    r"(\d{4})(?:[-:/.](\d\d?)(?:[-:/.](\d\d?)(?:[T ]+(\d\d?):(\d\d)(?::(\d\d))?)?)?)?"
)
_UNITS = {
    "years": "y|years?",
    "months": "mo|months?",
    "weeks": "w|weeks?",
    "days": "d|days?",
    "hours": "h|hrs?|hours?",
    "minutes": "m|mins?|minutes?",
    "seconds": "s|secs?|seconds?",
}
_SHIFT = re.compile(
    r"(?P<sign>[-+−]?) *"
    + "".join(rf"(?:(?P<{unit}>\d{{1,10}}) *(?:{names}),? *)?" for unit, names in _UNITS.items())
)


@dataclass(frozen=True)
class PhotoEditor:
    storage: Storage

    def correct(
        self,
        chosen: Chosen,
        *,
        date: dt.date | str | None = None,
        shift: dt.timedelta | str | None = None,
        place: tuple[float, float] | str | None = None,
        description: str | None = None,
    ) -> Undoable:
        """Set what is given for these ids, paths or results, and return the step for `undo`.

        `date` is local, as in "2019-07-14 15:30". With a day alone, each photo keeps its time of
        day. `shift` moves the dates that the photos have, as in "+1h 30m" or "-2 days". `place` is
        a name such as "Paris, France", or a latitude and a longitude. An empty `description`
        removes the one in the file. Corrections outweigh the file, also after it has changed.
        """
        given = {"date": date, "place": place, "description": description}
        names = [name for name, value in given.items() if value is not None]
        if date is not None and shift is not None:
            raise InputError("Give a date or a shift, not both.")
        if not names and shift is None:
            raise InputError("Give a date, a shift, a place or a description.")
        when, offset = _date(date) if date is not None else None, _shift(shift)
        values = _place(place) if place is not None else {}
        if description is not None:
            values["description"] = checked(description).strip() or None
        with self.storage.catalogue.writing() as db:
            ids = whole_shots(db, chosen)
            dates, new = photos.dates(db, ids), {photo_id: dict(values) for photo_id in ids}
            if place is not None and values["lat"] is None:
                # A region or country says less than the position of a photo that lies in it.
                for photo_id in ids:
                    if f", {photos.facts(db, photo_id)['place']}".endswith(f", {values['place']}"):
                        new[photo_id] = {n: v for n, v in values.items() if n == "description"}
            if shift is not None and ids and not dates:
                raise InputError("These photos have no date to shift: set one.")
            for photo_id in ids if when else dates if offset else ():
                new[photo_id]["taken_at"] = _corrected(dates.get(photo_id), when, offset)
            what = " and ".join(names if shift is None else ["date", *names])
            return overrides.change(db, f"correcting the {what} of {_counted(db, ids)}", new)

    def revert(self, chosen: Chosen) -> Undoable:
        """Drop the corrections of these ids, paths or results, and return the step for `undo`."""
        with self.storage.catalogue.writing() as db:
            ids = whole_shots(db, chosen)
            return overrides.revert(db, f"reverting the corrections of {_counted(db, ids)}", ids)

    def favourite(self, chosen: Chosen, on: bool = True) -> Undoable:
        """Make photos favourites, or stop them being so, and return the step for `undo`.

        `chosen` holds ids, paths or results. `on=False` removes the mark.
        `Filter(only="favourites")` finds the favourites.
        """
        return self._set(chosen, "is_favourite", on, "favouriting" if on else "unfavouriting")

    def hide(self, chosen: Chosen, on: bool = True) -> Undoable:
        """Hide photos, or show them again, and return the step for `undo`.

        `chosen` holds ids, paths or results, and `on=False` shows them again. Hidden photos keep
        their labels, people and albums, and are left out of all results unless a filter has
        `hidden="only"` or `"include"`.
        """
        return self._set(chosen, "is_hidden", on, "hiding" if on else "unhiding")

    def _set(self, chosen: Chosen, column: str, on: bool, verb: str) -> Undoable:
        with self.storage.catalogue.writing() as db:
            ids = whole_shots(db, chosen)
            values: dict[int, overrides.Values] = {i: {column: int(on)} for i in ids}
            return overrides.change(db, f"{verb} {_counted(db, ids)}", values)


def _counted(db: Db, ids: list[int]) -> str:
    """Count photos as a grid shows them, where a Live Photo or a RAW and JPEG pair is one."""
    return counted(len(photos.leading(db, ids)), "photo")


def _date(given: dt.date | str) -> dt.date:
    """Parse a typed date. A month or a year alone means its first day."""
    if isinstance(given, dt.date):
        return given
    with suppress(ValueError):
        if match := _DATE.fullmatch(given.strip()):
            day = dt.date(int(match[1]), int(match[2] or 1), int(match[3] or 1))
            if not match[4]:
                return day
            time = dt.time(int(match[4]), int(match[5]), int(match[6] or 0))
            return dt.datetime.combine(day, time)
    raise InputError(f"“{given[:40]}” is not a date like 2019-07-14 15:30, 2019-07-14 or 1987.")


def _shift(given: dt.timedelta | str | None) -> relativedelta:
    if not isinstance(given, str):
        return relativedelta(seconds=round(given.total_seconds()) if given else 0)
    match = _SHIFT.fullmatch(given.strip().lower())
    if not (match and any(map(match.group, _UNITS))):
        raise InputError(f"“{given[:40]}” is not a shift like +1h, -1h30m, “+2 days” or “-1 year”.")
    offset = relativedelta(None, None, **{unit: int(match[unit] or 0) for unit in _UNITS})
    return -offset if match["sign"] in ("-", "−") else offset


def _corrected(old: dt.datetime | None, when: dt.date | None, offset: relativedelta) -> str:
    if when is not None and not isinstance(when, dt.datetime):
        when = dt.datetime.combine(when, old.time() if old else dt.time())
    with suppress(OverflowError, ValueError):
        if (start := when or old) and (new := start + offset).year in _YEARS:
            return str(new.replace(tzinfo=None).isoformat(timespec="seconds"))
    raise InputError(f"A date must be in the years {_YEARS[0]} to {_YEARS[-1]}.")


def _place(given: tuple[float, float] | str) -> overrides.Values:
    text = given if isinstance(given, str) else ", ".join(f"{degrees:f}" for degrees in given)
    if not text.strip():
        raise InputError("Type a place. One can be replaced, but not removed.")
    place = place_of(checked(text))
    return {"place": place.name, "lat": place.lat, "lon": place.lon}
