"""What albums hold: the photos that their searches find, and those that were picked by hand."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from picsift.albums.editor import AlbumEditor, Search
from picsift.browsing.browser import PhotoBrowser
from picsift.catalogue import albums, history
from picsift.catalogue.filters.album_facet import SearchedAlbum
from picsift.catalogue.filters.facets import Filter
from picsift.catalogue.media.files import File
from picsift.errors import InputError
from picsift.progress import OnProgress, silent
from picsift.search.service import SearchService
from picsift.store.queries import checked, terms_in
from picsift.store.results import Results
from picsift.store.storage import Storage


@dataclass(frozen=True)
class Album:
    """`kind` is "picked", "imported" (from a Takeout) or "search", and only that has a `search`.

    `added` counts the photos that were put into it, which is all of them unless it is a search.
    `cover` is the id of the latest of those.
    """

    name: str
    kind: albums.Kind
    added: int
    cover: int | None
    search: Search | None

    def record(self) -> dict[str, Any]:
        """Return its JSON form. A saved search has no `count`, since only running it tells."""
        count = None if self.search else self.added
        return {"name": self.name, "kind": self.kind, "count": count, "cover": self.cover}


class AlbumContents:
    def __init__(
        self, storage: Storage, editor: AlbumEditor, search: SearchService, browser: PhotoBrowser
    ) -> None:
        self._catalogue, self._editor = storage.catalogue, editor
        self._search, self._browser = search, browser
        # Each page of a grid that is filtered by an album would otherwise run its search again.
        self._searched = lru_cache(maxsize=8)(self._search_album)

    def albums(self) -> list[Album]:
        """Return an `Album` for each hand-picked, imported or saved-search album, by name."""
        searches = self._editor.saved_searches()
        with self._catalogue.reading() as db:
            added, found = albums.added_photos(db), []
            for album_id, name, kind in albums.listed(db):
                count, cover = added.get(album_id, (0, None))
                found.append(Album(name, kind, count, cover, searches.get(name)))
        return found

    def album(
        self, name: str | Search, *, limit: int | None = None, progress: OnProgress = silent
    ) -> Results[File]:
        """Return the photos of an album or a search, with the hand-picked ones first.

        A search by picture alone holds its `limit` nearest photos.
        """
        if isinstance(name, Search):
            return self._run_search(name, limit, progress, ())
        return self._contents(checked(name), limit, progress, ())

    def album_picks(self, name: str) -> tuple[list[File], set[int]]:
        """Return the photos that were put into an album, and the ids of those taken out of it."""
        with self._catalogue.reading() as db:
            picks = albums.picks(db, albums.named(db, checked(name)).id)
        added = self._browser.browse(where=Filter(album=name), sort="date", limit=-1)
        return added, {photo_id for photo_id, included in picks.items() if not included}

    def resolved(self, where: Filter, within: tuple[str, ...] = ()) -> Filter:
        """Return `where` with each saved search's name replaced by the photos that it finds."""
        if not where.album:
            return where
        values: list[Any] = []
        for value in where.values("album"):
            with self._catalogue.reading() as db:
                album, version = albums.named(db, checked(str(value))), history.latest(db)
            is_search = album.kind == "search"
            values.append(self._searched(album.name, within, version) if is_search else value)
        return replace(where, album=values)

    def _search_album(self, name: str, within: tuple[str, ...], version: object) -> SearchedAlbum:
        found = {file.id for file in self._contents(name, None, silent, within)}
        with self._catalogue.reading() as db:  # the rest of the filter may ask for hidden ones
            picks = albums.picks(db, albums.named(db, name).id)
        return SearchedAlbum(name, frozenset(found).union(filter(picks.get, picks)))

    def _contents(
        self, name: str, limit: int | None, progress: OnProgress, within: tuple[str, ...]
    ) -> Results[File]:
        """Return an album's photos. `within` has the albums being resolved, to detect a cycle."""
        with self._catalogue.reading() as db:
            name = albums.named(db, name).name
        if name in within:
            raise InputError(f"The search of the album “{name}” is filtered by that same album.")
        added, removed = self.album_picks(name)
        if (search := self._editor.saved_searches().get(name)) is None:
            return Results(added[:limit])
        found = self._run_search(search, limit and limit + len(removed), progress, (*within, name))
        picked = removed.union(file.id for file in added)
        return Results([*added, *(f for f in found if f.id not in picked)][:limit], found.notes)

    def _run_search(
        self, search: Search, limit: int | None, progress: OnProgress, within: tuple[str, ...]
    ) -> Results[File]:
        where = self.resolved(search.where, within)
        if not (search.text or search.like or search.avoid):
            return self._browser.browse(where=where, sort="date", limit=limit or -1)
        hits = self._search.search(
            terms_in(search.text),
            like=search.like,
            avoid=terms_in(search.avoid),
            unlike=search.unlike,
            crop=search.crop,
            right=search.right,
            wrong=search.wrong,
            where=where,
            matches=bool(search.text or not search.like),
            sort=search.sort,
            limit=limit,
            progress=progress,
        )
        return Results((hit.photo for hit in hits), hits.notes)
