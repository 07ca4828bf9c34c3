"""Merge an album's manual additions and removals with the results of its saved search."""

from collections.abc import Iterator
from dataclasses import replace

from picsift.library import Filter, Library, Search
from picsift.web.state.feeds import Feed, Tile, tile
from picsift.web.state.search_feed import SearchView, find, is_browsing

_ADDED = {"title": "Added by hand"}
_FOUND = {"title": "Found by the search"}


def as_filter(album: str, search: Search) -> Filter:
    """Return the filter for all photos of the album whose saved search is `search`."""
    return Filter(album=album, hidden=search.where.hidden, missing=search.where.missing)


def with_picks(library: Library, album: str, search: Search, found: SearchView) -> SearchView:
    """Apply the album's manual changes to `found`, the results of its `search`."""
    added, removed = library.album_picks(album)
    if not (added or removed):
        return found
    if is_browsing(search):
        return find(library, replace(search, where=as_filter(album, search)))
    picked = removed.union(photo.id for photo in added)

    def tiles() -> Iterator[Tile]:
        yield from (tile(photo, section=_ADDED) for photo in added)
        for each in found.feed.tiles():
            if each["id"] not in picked:
                yield {"section": _FOUND} | each if added else each

    total = None if found.total is None else len(library.album(album))
    return SearchView(total, found.notes, Feed(tiles()), found.nearest, unsure=found.unsure)
