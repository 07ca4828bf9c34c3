"""The photos that pass a filter, found by SQL or described for Qdrant."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from sqlite3 import Cursor
from typing import Any

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.filters.facet_kinds import Clause
from picsift.catalogue.filters.facets import FACETS, Filter
from picsift.catalogue.filters.periods import seconds
from picsift.catalogue.filters.traits import ONLY_HIDDEN
from picsift.catalogue.media import files, photos
from picsift.catalogue.media.photos import LEADS
from picsift.catalogue.paths import is_within, spellings
from picsift.errors import InputError
from picsift.wording import counted

# A page of up to this many passing photos is found by sorting them all; of more, by walking the
# library in order until the page is full.
FEW = 1500
_BY_DATE = ("since", "until", "month", "weekday", "day")


@dataclass(frozen=True)
class Conditions:
    """A filter for Qdrant. A point needs a key from each list in `any_of`, and none of `none_of`.

    `taken` is [from, to).
    """

    any_of: tuple[list[str], ...] = ()
    taken: tuple[int | None, int | None] | None = None
    ids: Sequence[int] | None = None
    none_of: tuple[str, ...] = ()

    def among(self, ids: Sequence[int]) -> "Conditions":
        both = ids if self.ids is None else [*{*ids}.intersection(self.ids)]
        return replace(self, ids=both)


class Selection:
    """A filter, read against one snapshot of the catalogue."""

    def __init__(self, db: Db, where: Filter) -> None:
        self._db, self._where = db, where
        self._clauses = [
            (name, clause)
            for name, values in where.groups()
            for clause in FACETS[name].clauses(db, values)
        ]
        ranges = [clause.taken for _, clause in self._clauses if clause.taken]
        self._start = max((seconds(start) for start, _ in ranges if start), default=None)
        self._end = min((seconds(end) for _, end in ranges if end), default=None)
        if self._start is not None and self._end is not None and self._start >= self._end:
            raise InputError(f"The dates are the wrong way round: {where.since} to {where.until}.")

    def page(
        self, *, by_date: bool = False, oldest_first: bool = False, limit: int = -1, offset: int = 0
    ) -> list[int]:
        """Return a page of photo ids: last added first, or in order of the date taken.

        In both orders by date, the photos without one come at the end.
        """
        order = "taken_at DESC, id DESC" if by_date else "id DESC"
        order = "taken_at NULLS LAST, id" if oldest_first else order
        rest = f"ORDER BY {order} LIMIT ? OFFSET ?"
        return [
            photo_id for (photo_id,) in self._select("id", rest, limit, offset, walking=limit > 0)
        ]

    def count(self, *, undated: bool = False) -> int:
        """Count the photos that pass the filter, or only the `undated` ones."""
        [(count,)] = self._select("count(*)", "AND taken_at IS NULL" if undated else "")
        return int(count)

    def dated(self, before: datetime) -> Iterator[tuple[int, datetime]]:
        """Yield ids and dates, newest first. Rows are read lazily."""
        rest = "AND taken_at < ? ORDER BY taken_at DESC, id DESC"
        rows = self._select("id, taken_at", rest, before.isoformat(), walking=True)
        return ((photo_id, datetime.fromisoformat(taken_at)) for photo_id, taken_at in rows)

    def undated(self) -> Iterator[int]:
        """Yield the photos without a date, the last added first."""
        for (photo_id,) in self._select(
            "id", "AND taken_at IS NULL ORDER BY id DESC", walking=True
        ):
            yield photo_id

    def month_counts(self) -> list[tuple[str | None, int]]:
        """Return each month as "2024-06" with its count, newest first and the undated last."""
        return [*self._select("substr(taken_at, 1, 7), count(*)", "GROUP BY 1 ORDER BY 1 DESC")]

    def positions(self, among: Collection[int] | None) -> list[tuple[int, float, float]]:
        """Return the id, latitude and longitude of each photo that has a position."""
        rest, values = ("", []) if among is None else (f"AND id {IN_LIST}", [as_list(among)])
        return [*self._select("id, lat, lon", f"AND lat IS NOT NULL {rest}", *values)]

    def among(self, ids: Collection[int]) -> set[int]:
        """Return the `ids` that pass the filter."""
        condition, values = self.sql(walking=True)
        query = f"SELECT id FROM photos WHERE id {IN_LIST} AND {condition}"
        return set(self._db.column(query, [as_list(ids), *values]))

    def sql(self, *, walking: bool = False) -> tuple[str, list[object]]:
        """Return an SQL condition on `photos` and its values. Use `walking` with a small LIMIT."""
        conditions = ["last_path IS NULL" if self._where.missing else "present", LEADS]
        if not self._where.hidden:
            conditions.append("NOT is_hidden")
        for _, clause in self._clauses:
            if not clause.lists:
                conditions.append(clause.sql)
            elif walking and self._passes_many(clause):
                conditions.append(
                    f"EXISTS (SELECT 1 FROM ({clause.sql}) WHERE photo_id = photos.id)"
                )
            else:
                conditions.append(f"photos.id IN ({clause.sql})")
        return " AND ".join(conditions), [v for _, clause in self._clauses for v in clause.values]

    def conditions(self) -> Conditions:
        dated = self._start is not None or self._end is not None
        # Checking every point costs time, so a key is excluded only if some photo has it.
        none_of = []
        if not self._where.hidden and photos.any_hidden(self._db):
            none_of.append(_key("hidden", ONLY_HIDDEN))
        if not self._where.missing and files.counts(self._db)[2] > 0:
            none_of.append(_key("missing", True))
        conditions = Conditions(
            tuple([_key(n, v) for v in c.any_of] for n, c in self._clauses if c.any_of is not None),
            (self._start, self._end) if dated else None,
            none_of=tuple(none_of),
        )
        for _, clause in self._clauses:
            if clause.any_of is None and not clause.taken:
                query = clause.sql if clause.lists else f"SELECT id FROM photos WHERE {clause.sql}"
                conditions = conditions.among(self._db.column(query, clause.values))
        return conditions

    def _select(self, columns: str, rest: str, *values: object, walking: bool = False) -> Cursor:
        """Select from the photos that pass. `rest` and its `values` follow the WHERE clause."""
        condition, own = self.sql(walking=walking)
        query = f"SELECT {columns} FROM photos WHERE {condition} {rest}"
        return self._db.execute(query, [*own, *values])

    def _passes_many(self, clause: Clause) -> bool:
        return self._db.exists(f"{clause.sql} LIMIT 1 OFFSET {FEW}", clause.values)


def undated_notes(db: Db, where: Filter) -> list[str]:
    """Return a note on how many photos the filter left out only because they have no date."""
    others: dict[str, Any] = {name: v for name, v in where.groups() if name not in _BY_DATE}
    if all(name in others for name, _ in where.groups()):
        return []
    count = Selection(db, Filter(**others, missing=where.missing)).count(undated=True)
    return [f"The date filter left out {counted(count, 'photo')} with no date."] if count else []


def files_passing(db: Db, where: Filter, ids: Sequence[int]) -> dict[int, list[files.File]]:
    """Return these photos' files, without the copies outside the filter's folders."""
    found = files.of_photos(db, ids, missing=where.missing)
    forms = {form for folder in where.values("folder") for form in spellings(folder)}
    if not forms:
        return found
    inside = {
        photo_id: [f for f in same if any(is_within(str(f.path), form) for form in forms)]
        for photo_id, same in found.items()
    }
    return {photo_id: same for photo_id, same in inside.items() if same}


def payloads(db: Db, ids: Sequence[int]) -> dict[int, dict[str, object]]:
    """Return the Qdrant payload of each searchable photo. It has filter keys, but no names."""
    keys = defaultdict(set)
    for name, facet in FACETS.items():
        for photo_id, value in facet.indexed(db, ids) if facet.indexed else ():
            keys[photo_id].add(_key(name, value))
    query = f"SELECT id, present, taken_at FROM photos WHERE id {IN_LIST} AND last_path IS NULL"
    found: dict[int, dict[str, object]] = {}
    for photo_id, present, taken_at in db.execute(f"{query} AND {LEADS}", [as_list(ids)]):
        if not present:
            keys[photo_id].add(_key("missing", True))
        found[photo_id] = {"keys": list(keys[photo_id])}
        if taken_at:
            found[photo_id]["taken"] = seconds(datetime.fromisoformat(taken_at))
    return found


@lru_cache(maxsize=4096)
def _key(facet: str, value: object) -> str:
    """Hash a facet's value. A path may not be valid Unicode, and a server need not know it."""
    return hashlib.blake2b(os.fsencode(f"{facet}:{value}"), digest_size=8).hexdigest()
