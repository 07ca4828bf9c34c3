"""What a search shows: its matches, then the nearest others, fetched as they are needed."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from picsift.library import Entry, Hit, Library, Results, Search
from picsift.web.feeds import PAGE, Tile, tile

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Findings:
    """`total` counts the matches, or the photos that pass a filter. None where nothing counts."""

    total: int | None
    notes: list[str]
    tiles: Iterator[Tile]


def hits(library: Library, search: Search, picture: Path | None, **options: Any) -> Results[Hit]:
    return library.search(
        search.text,
        like=[*search.like, *([picture] if picture else [])],
        avoid=search.avoid,
        unlike=search.unlike,
        where=search.where,
        **options,
    )


def find(library: Library, search: Search, picture: Path | None, *, counting: bool) -> Findings:
    """Without `counting`, a search for words ranks all photos and needs no concept bank."""
    if not (search.text or search.like or picture):
        return _browse(library, search)

    def nearest(limit: int, offset: int) -> Results[Hit]:
        return hits(library, search, picture, limit=limit, offset=offset)

    def matching(limit: int, offset: int) -> Results[Hit]:
        page = {"limit": limit, "offset": offset}
        return hits(library, search, picture, matches=True, sort=search.sort, **page)

    if not (search.text and counting):
        first = nearest(PAGE, 0)
        ranked = (hit.photo for hit in _pages(first, nearest) if hit.photo.id not in search.like)
        return Findings(None, first.notes, map(tile, ranked))

    def tiles() -> Iterator[Tile]:
        shown = set()
        for hit in _pages(first, matching):
            shown.add(hit.photo.id)
            yield _dated(hit.photo) if search.sort == "date" else tile(hit.photo)
        title = "Nearest others" if shown else "Nearest photos"
        for hit in _pages(None, nearest, size=PAGE + len(shown)):
            if hit.photo.id not in shown:
                yield tile(hit.photo, section={"title": title, "apart": True})

    first = matching(PAGE, 0)
    return Findings(first.total, first.notes, tiles())


def _browse(library: Library, search: Search) -> Findings:
    by_date = search.sort == "date"

    def page(limit: int, offset: int) -> Results[Entry]:
        return library.browse(
            where=search.where, sort="date" if by_date else "added", limit=limit, offset=offset
        )

    first = page(PAGE, 0)
    photos = _pages(first, page)
    return Findings(first.total, [], (_dated(p) if by_date else tile(p) for p in photos))


def _pages(
    first: Sequence[_Item] | None, fetch: Callable[[int, int], Sequence[_Item]], size: int = PAGE
) -> Iterator[_Item]:
    """Each page is as long as all before it, because a later one costs a whole search again."""
    offset = 0
    for turn in itertools.count():
        page = first if first is not None and not turn else fetch(size, offset)
        yield from page
        if len(page) < size:
            return
        size = offset = offset + size


def _dated(photo: Entry) -> Tile:
    month = f"{photo.taken_at:%B %Y}" if photo.taken_at else "No date"
    return tile(photo, section={"title": month})
