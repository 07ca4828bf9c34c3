"""Make, change and remove albums. A saved search keeps only its terms, so it finds new photos."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from picsift.catalogue import Db, albums
from picsift.catalogue.filters.facets import EVERYTHING, Filter
from picsift.catalogue.media import files, photos
from picsift.catalogue.timeline import trips
from picsift.catalogue.undo import Undoable
from picsift.errors import InputError
from picsift.findings import Box
from picsift.store.chosen import Chosen, named_photos
from picsift.store.queries import checked
from picsift.store.storage import Storage


@dataclass(frozen=True, kw_only=True)
class Search:
    """The arguments of `Library.search` that can be saved. Photos are named by id."""

    text: str = ""
    avoid: str = ""
    like: tuple[int, ...] = ()
    unlike: tuple[int, ...] = ()
    crop: Box | None = None
    right: tuple[int, ...] = ()
    wrong: tuple[int, ...] = ()
    where: Filter = EVERYTHING
    sort: Literal["fit", "date"] = "fit"


@dataclass(frozen=True)
class AlbumEditor:
    storage: Storage

    def saved_searches(self) -> dict[str, Search]:
        """Return the search of each album that has one, by name."""
        with self.storage.catalogue.reading() as db:
            return {name: _search_of(db, terms) for name, terms in albums.saved_terms(db).items()}

    def save_search(self, name: str, search: Search | str, *, overwrite: bool = False) -> None:
        """Keep a `Search`, or the words to search for, as an album called `name`.

        A name that is taken is refused, unless `overwrite` says to replace that album's search.
        """
        name = _album_name(name)
        if isinstance(search, str):
            search = Search(text=checked(search.strip()))
        folders = [
            os.path.abspath(os.path.expanduser(folder)) for folder in search.where.values("folder")
        ]
        search = replace(search, where=replace(search.where, folder=folders))
        with self.storage.catalogue.writing() as db:
            terms = asdict(search)
            # A trip's automatic name changes with its photos, so some of those are kept too.
            samples = [trips.sample_photos(db, str(trip)) for trip in search.where.values("trip")]
            if any(samples):
                terms["trip_photos"] = samples
            if overwrite and name in albums.saved_terms(db):
                albums.update(db, name, terms)
            else:
                albums.add(db, name, terms)

    def mark(self, name: str, *, right: Iterable[int] = (), wrong: Iterable[int] = ()) -> None:
        """Replace the right and wrong marks of the saved search `name`.

        `right` has the ids of photos that match it, and `wrong` those of photos that do not.
        """
        with self.storage.catalogue.writing() as db:
            terms = albums.saved_terms(db).get(name.strip())
            if terms is None:
                raise InputError(f"There is no saved search “{name}”.")
            albums.update(db, name.strip(), terms | {"right": [*right], "wrong": [*wrong]})

    def create_album(self, name: str, chosen: Chosen = ()) -> Undoable:
        """Make an album of these ids, paths or results, and return the step for `undo`."""
        name = _album_name(name)
        with self.storage.catalogue.writing() as db:
            if albums.find(db, name):
                raise InputError(f"The name “{name}” is taken: choose another.")
            album = albums.AlbumRow(albums.add(db, name), name, "picked")
            ids = photos.leads_of(db, named_photos(db, chosen))
            return albums.pick(db, album, ids, included=True, is_new=True)

    def add_to_album(self, name: str, chosen: Chosen) -> Undoable:
        """Put these ids, paths or results into an album, and return the step for `undo`.

        In an album with a saved search, they stay whether they match or not.
        """
        return self._pick(name, chosen, included=True)

    def remove_from_album(self, name: str, chosen: Chosen) -> Undoable:
        """Take these ids, paths or results out of an album, and return the step for `undo`.

        Neither the album's search nor a rescan of its Takeout folder brings them back.
        """
        return self._pick(name, chosen, included=False)

    def rename_album(self, name: str, new_name: str) -> None:
        """Give an album of any kind another name. Searches that are filtered by it follow."""
        with self.storage.catalogue.writing() as db:
            albums.rename(db, albums.named(db, checked(name)), _album_name(new_name))

    def remove_album(self, name: str) -> Undoable:
        """Remove an album of any kind, and return the step for `undo`. Its photos stay."""
        with self.storage.catalogue.writing() as db:
            return albums.remove(db, albums.named(db, checked(name)))

    def _pick(self, name: str, chosen: Chosen, *, included: bool) -> Undoable:
        with self.storage.catalogue.writing() as db:
            ids = photos.leads_of(db, named_photos(db, chosen))
            return albums.pick(db, albums.named(db, _album_name(name)), ids, included=included)


def _search_of(db: Db, terms: dict[str, Any]) -> Search:
    """Build a search from stored terms, without the photos that have left the library."""
    _update_trip_names(db, terms)
    ids = [i for key in albums.PHOTOS for i in terms.get(key, ())]
    existing = {file.photo_id for file in files.showing(db, ids).values()}
    kept = {key: tuple(i for i in terms.get(key, ()) if i in existing) for key in albums.PHOTOS}
    # With nothing left to look for, it must say that its photo is gone, not show them all.
    if not (kept["like"] or terms["text"]):
        kept["like"] = tuple(terms["like"])
    crop = tuple(terms["crop"]) if terms.get("crop") and kept["like"] else None
    terms |= kept | {"crop": crop, "where": Filter(**terms["where"])}
    return Search(**terms)


def _update_trip_names(db: Db, terms: dict[str, Any]) -> None:
    """Replace the "trip_photos" of stored `terms` by the names that their trips have now."""
    if samples := terms.pop("trip_photos", None):
        saved = terms["where"]["trip"]
        names = [
            trip.name if (trip := trips.during(db, ids)) else name
            for name, ids in zip(Filter(trip=saved).values("trip"), samples, strict=True)
        ]
        terms["where"]["trip"] = names if isinstance(saved, list) else names[0]


def _album_name(name: str) -> str:
    if not name.strip():
        raise InputError("An album needs a name.")
    return checked(name.strip())
