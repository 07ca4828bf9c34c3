"""The timeline: photos by date, with bursts and edits in stacks.

Stacks are found for the page that is asked for, from its photos and their neighbours. Nothing is
stored but the user's choice of a top photo, so they follow every filter and every change at once.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from itertools import chain, islice
from typing import Any

from picsift.catalogue import Db, history, models
from picsift.catalogue.filters.facets import EVERYTHING, Filter
from picsift.catalogue.filters.periods import period
from picsift.catalogue.filters.selection import Selection, files_passing, undated_notes
from picsift.catalogue.media import files, overrides, photos
from picsift.catalogue.media.files import File
from picsift.catalogue.paths import AnyPath
from picsift.catalogue.timeline import stack_members
from picsift.catalogue.undo import Undoable
from picsift.errors import InputError
from picsift.store.results import UNDATED, Month, Results
from picsift.store.storage import Storage
from picsift.timeline.best_shot import best_first
from picsift.timeline.bursts import bursts, sampled_distance
from picsift.timeline.edits import edits_of, originals_of
from picsift.timeline.place_map import PlaceMap

_BLOCK = 64  # stacks whose edits are looked up together

_Group = tuple[datetime | None, list[int]]


@dataclass(frozen=True)
class Stack:
    """One tile of the timeline: a burst, an original with its edits, or a single photo.

    The best of its `photos` comes first. `taken_at` is its place in the timeline.
    """

    photos: tuple[File, ...]
    taken_at: datetime | None

    @property
    def top(self) -> File:
        return self.photos[0]

    def record(self) -> dict[str, Any]:
        """Return its JSON form."""
        taken_at = self.taken_at and self.taken_at.isoformat()
        return {"taken_at": taken_at, "photos": [photo.record() for photo in self.photos]}


class Timeline:
    def __init__(self, storage: Storage) -> None:
        self._catalogue = storage.catalogue
        self._all_months: tuple[int, list[Month]] | None = None
        self._cached_distance: tuple[object, float] | None = None

    def timeline(
        self,
        *,
        where: Filter = EVERYTHING,
        start: date | str | None = None,
        limit: int | None = 100,
        offset: int = 0,
    ) -> Results[Stack]:
        """Return a page of stacks, newest first, with the undated photos at the end.

        `start` is the year, month or day to begin with, or "undated". `limit` and `offset` count
        stacks, and a `limit` of None gives all. A stack holds only photos that pass `where`.
        """
        if (limit is not None and limit < 1) or offset < 0:
            raise InputError("The limit must be 1 or more, and the offset 0 or more.")
        with self._catalogue.reading() as db:
            groups = [*islice(self._groups(db, where, start), offset, limit and offset + limit)]
            found = files_passing(db, where, [i for _, ids in groups for i in ids])
            stacks = [
                Stack(tuple(best_first(db, members)), taken_at)
                for taken_at, ids in groups
                if (members := [found[i][0] for i in ids if i in found])
            ]
            return Results(stacks, undated_notes(db, where))

    def months(self, *, where: Filter = EVERYTHING) -> list[Month]:
        """Return the months of the photos that pass `where`, newest first, with their counts."""
        with self._catalogue.reading() as db:
            version, kept = history.last_change(db), self._all_months
            if where == EVERYTHING and kept and kept[0] == version:
                return [*kept[1]]
            counts = Selection(db, where).month_counts()
        months = [Month(month or UNDATED, count) for month, count in counts]
        if where == EVERYTHING:
            self._all_months = version, [*months]
        return months

    def place_map(
        self, *, where: Filter = EVERYTHING, among: Collection[int] | None = None
    ) -> PlaceMap:
        """Return the map of the photos that pass `where` and have a position.

        `among` limits it to some photos' ids, such as the results of a search.
        """
        with self._catalogue.reading() as db:
            return PlaceMap(Selection(db, where).positions(among))

    def put_on_top(self, photo: AnyPath | int) -> Undoable:
        """Make a photo, given by id or path, the top of its stack. Returns the step to `undo`."""
        with self._catalogue.writing() as db:
            photo_id = files.id_of(db, photo)
            if not photos.leading(db, [photo_id]):  # a RAW file or the video of a Live Photo
                raise InputError("That file is part of another photo: choose that one.")
            return stack_members.put_on_top(db, photo_id)

    def _groups(self, db: Db, where: Filter, start: date | str | None) -> Iterator[_Group]:
        selection = Selection(db, where)
        remaining: Iterator[_Group] = ((None, [i]) for i in selection.undated())
        if start != UNDATED:
            dated = selection.dated(period(start)[1] if start else datetime.max)
            found = bursts(db, dated, lambda: self._unrelated_distance(db))
            remaining = chain(((burst[0][1], [i for i, _ in burst]) for burst in found), remaining)
        while block := [*islice(remaining, _BLOCK)]:
            yield from _with_edits(db, selection, block)

    def _unrelated_distance(self, db: Db) -> float:
        """Return the usual embedding distance between unrelated photos.

        It is cached until the size of the library changes by 20%.
        """
        space = models.current_space(db)
        key = space, round(math.log(files.counts(db)[0] + 1, 1.2))
        if not (kept := self._cached_distance) or kept[0] != key:
            kept = self._cached_distance = key, sampled_distance(db, space)
        return kept[1]


def _with_edits(db: Db, selection: Selection, groups: list[_Group]) -> Iterator[_Group]:
    """Move each edit into its original's stack, if both pass the filter."""
    ids = {photo_id for _, members in groups for photo_id in members}
    originals = originals_of(db, ids) | edits_of(db, ids)
    passing = selection.among({*originals, *originals.values()}) if originals else set()
    # An edit that the user has dated apart from its original goes to that date.
    redated = {i for i, values in overrides.of_photos(db, passing).items() if "taken_at" in values}
    moved = {
        edit: original
        for edit, original in originals.items()
        if {edit, original} <= passing and (edit not in redated or original in redated)
    }
    for taken_at, members in groups:
        if staying := [i for i in members if i not in moved]:
            edits = [edit for edit, original in moved.items() if original in staying]
            yield taken_at, staying + edits
