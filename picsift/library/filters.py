"""Which photos a search or a clustering looks at."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import get_args

from picsift.errors import InputError
from picsift.indexer import entries, folders, label_store
from picsift.indexer.catalogue import Db
from picsift.indexer.entries import Entry
from picsift.indexer.paths import AnyPath, canonical, is_within, spellings
from picsift.indexer.qdrant import payload
from picsift.indexer.qdrant.payload import Orientation
from picsift.indexer.qdrant.protocol import Conditions

_DAYS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_MONTHS = ("%Y %m", "%m %Y", "%B %Y", "%b %Y")


@dataclass(frozen=True, kw_only=True)
class Filter:
    """All that is given must hold. `missing` lets in photos whose files are missing.

    `since` and `until` both count in. Each is a date, or text for a day, month or year.
    """

    folder: AnyPath | None = None
    since: date | str | None = None
    until: date | str | None = None
    label: str | None = None
    orientation: Orientation | None = None
    missing: bool = False

    def conditions(self, db: Db) -> Conditions:
        one_of: list[tuple[str, list[str] | list[int]]] = []
        if self.folder:
            forms = spellings(self.folder)
            if not any(folders.holds_files(db, form) for form in forms):
                raise InputError(f"The library has no photos in {canonical(self.folder)}.")
            one_of.append(("folders", [payload.folder_key(form) for form in forms]))
        if self.label:
            one_of.append(("labels", _label_ids(db, self.label)))
        if self.orientation:
            if self.orientation not in get_args(Orientation):
                raise InputError("The orientation is landscape, portrait or square.")
            one_of.append(("orientation", [str(self.orientation)]))
        start = payload.seconds(period(self.since)[0]) if self.since else None
        end = payload.seconds(period(self.until)[1]) if self.until else None
        if start is not None and end is not None and start >= end:
            raise InputError(f"The dates are the wrong way round: {self.since} to {self.until}.")
        return Conditions(
            tuple(one_of),
            taken=(start, end) if self.since or self.until else None,
            # Checking every point costs time, so only where there is something to hide.
            hide_missing=not self.missing and entries.any_file(db, missing=True),
        )

    def files(self, db: Db, ids: list[int]) -> dict[int, list[Entry]]:
        """The files of photos that passed, less their duplicates outside `folder`."""
        found = entries.of_photos(db, ids, missing=self.missing)
        if not self.folder:
            return found
        forms = spellings(self.folder)
        inside = {
            photo_id: [f for f in files if any(is_within(str(f.path), form) for form in forms)]
            for photo_id, files in found.items()
        }
        return {photo_id: files for photo_id, files in inside.items() if files}


EVERYTHING = Filter()


def period(when: date | str) -> tuple[datetime, datetime]:
    """The first moment of the day, month or year that `when` names, and the first after it."""
    if isinstance(when, datetime):
        return when, when + timedelta(seconds=1)
    text = " ".join(re.findall(r"[^\W_]+", str(when)))
    try:
        days = _readings(text, _DAYS)
        if len(days) > 1:
            raise InputError(f"“{when}” could be day or month first: write it like 2024-01-31.")
        for day in days:
            return day, day + timedelta(days=1)
        for month in _readings(text, _MONTHS):
            return month, (month + timedelta(days=31)).replace(day=1)
        year = datetime.strptime(text, "%Y")
        return year, year.replace(year=year.year + 1)
    except (ValueError, OverflowError):
        raise InputError(f"“{when}” is not a date like 2024, 2024-01 or 2024-01-31.") from None


def _readings(text: str, layouts: tuple[str, ...]) -> set[datetime]:
    found = set()
    for layout in layouts:
        try:
            found.add(datetime.strptime(text, layout))
        except ValueError:
            continue
    return found


def _label_ids(db: Db, name: str) -> list[int]:
    ids = [
        label_id
        for label_set in label_store.label_sets(db)
        for label, label_id in zip(label_set.labels, label_set.label_ids, strict=True)
        if label.name.casefold() == name.strip().casefold()
    ]
    if not ids:
        raise InputError(f"No saved label set has the label “{name}”.")
    return ids
