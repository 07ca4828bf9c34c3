"""Build a search's feed: its matches, the possible matches, and then the nearest other photos."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

from picsift.library import UNDATED, File, Hit, Library, Results, Search, Stack, terms_in
from picsift.progress import OnProgress
from picsift.web.state.feeds import PAGE, Feed, Tile, TimelineFeed, tile

_Item = TypeVar("_Item")

_TEXT_MATCH_BADGES = {"speech": "Said"}  # else "In the text", "In the name", and so on
MARKING_HINT = "Mark a few as right or wrong, and the rest follow."
_POSSIBLE = {"title": "Possible matches", "detail": MARKING_HINT, "apart": True}


@dataclass(frozen=True)
class SearchView:
    """A search's results, ready for a page to draw.

    `total` counts the matches, or the photos that pass a filter; it is None for a plain ranking.
    `nearest` is the first page of such a ranking. `unsure` says that no photo is a clear match but
    some are possible. `when` answers a query that asks for a date.
    """

    total: int | None
    notes: list[str]
    feed: Feed
    nearest: Results[Hit] | None = None
    unsure: bool = False
    when: datetime | None = None


def hits(library: Library, search: Search, picture: Path | None, **options: Any) -> Results[Hit]:
    """Run a search from the address, with the dropped `picture` if there is one."""
    return library.search(
        terms_in(search.text),
        like=[*search.like, *([picture] if picture else [])],
        avoid=terms_in(search.avoid),
        unlike=search.unlike,
        crop=search.crop,
        right=search.right,
        wrong=search.wrong,
        where=search.where,
        **options,
    )


def is_browsing(search: Search) -> bool:
    """Return whether the search has at most filters, so that nothing is ranked."""
    return not (search.text or search.like or search.avoid or search.unlike)


def find(library: Library, search: Search, picture: Path | None = None) -> SearchView:
    """Return all photos, the nearest first. This is quick whatever the library's size."""
    if is_browsing(search) and not picture:
        return _timeline(library, search) if search.sort == "date" else _browse(library, search)
    nearest = partial(hits, library, search, picture)
    first = nearest(limit=PAGE)
    feed = Feed(map(_hit_tile, _pages(nearest, first)))
    when = _answer_date(library, search, first)
    return SearchView(first.total, _notes(library, search, first), feed, first, when=when)


def find_matches(
    library: Library,
    search: Search,
    picture: Path | None = None,
    *,
    first: Results[Hit] | None = None,
    progress: OnProgress,
) -> SearchView:
    """Return the matches of a text search. This takes longer the more photos match.

    `first` is what `find` has just found.
    """
    nearest = partial(hits, library, search, picture)
    matching = partial(nearest, possible=True, sort=search.sort)
    matches = matching(limit=PAGE, progress=progress)
    when = _answer_date(library, search, matches)

    def tiles(month: str | None = None) -> Iterator[Tile]:
        shown = set()
        skipped = sum(m.count for m in takewhile(lambda m: m.month != month, matches.months))
        for hit in _pages(matching, start=skipped) if month else _pages(matching, matches):
            shown.add(hit.photo.id)
            if hit.match != "possible":
                by_date = when or search.sort == "date"
                yield _hit_tile(hit, **(_month(hit.photo.taken_at) if by_date else {}))
            else:  # without clear matches, the page's own heading is theirs
                yield _hit_tile(hit, **({"section": _POSSIBLE} if matches.total else {}))
        # Skip the nearest others after a jump, where `shown` lacks some matches, and for a query
        # with only negative terms, where they are the photos to avoid.
        if month or not search.text:
            return
        section = {"title": "Nearest others" if shown else "Nearest photos", "apart": True}
        for hit in _pages(nearest, first or nearest(limit=PAGE)):
            if hit.photo.id not in shown:
                yield _hit_tile(hit, section=section, box=None)

    notes, unsure = _notes(library, search, matches), bool(matches) and matches.total == 0
    feed = TimelineFeed(tiles, lambda: matches.months) if matches.months else Feed(tiles())
    return SearchView(matches.total, notes, feed, unsure=unsure, when=when)


def _answer_date(library: Library, search: Search, found: Results[Hit]) -> datetime | None:
    """Return the date of the first match, for a query such as "when did I last see snow"."""
    asks = any(library.interpret(text).order for text in terms_in(search.text))
    return found[0].photo.taken_at if asks and found and found[0].match == "clear" else None


def _browse(library: Library, search: Search) -> SearchView:
    page = partial(library.browse, where=search.where)
    first = page(limit=PAGE)
    tiles = (_photo_tile(library, search, photo) for photo in _pages(page, first))
    return SearchView(first.total, first.notes, Feed(tiles))


def _timeline(library: Library, search: Search) -> SearchView:
    page = partial(library.timeline, where=search.where)
    first = page(limit=PAGE)
    has_dates = bool(first and first[0].taken_at)

    def shown(stack: Stack) -> Tile:
        more = _month(stack.taken_at) if has_dates else {}
        if len(stack.photos) > 1:
            more["stack"] = [tile(photo) for photo in stack.photos]
        return _photo_tile(library, search, stack.top, **more)

    def tiles(month: str | None = None) -> Iterator[Tile]:
        return map(shown, _pages(partial(page, start=month), None if month else first))

    months = partial(library.months, where=search.where)
    feed = TimelineFeed(tiles, months) if has_dates else Feed(tiles())
    return SearchView(library.browse(where=search.where, limit=1).total, first.notes, feed)


def _photo_tile(library: Library, search: Search, photo: File, **more: Any) -> Tile:
    """Build a photo's tile. A video starts where the people in the filter appear."""
    people = search.where.values("person")
    is_sought = people and photo.kind == "video"
    if is_sought and (seen := library.moments_of(people, [photo.id]).get(photo.id)):
        more |= {"at": seen[0], "moments": seen[1:]}
    return tile(photo, **more)


def _pages(
    fetch: Callable[..., Sequence[_Item]], first: Sequence[_Item] | None = None, *, start: int = 0
) -> Iterator[_Item]:
    """Yield all results, doubling the page size because each fetch repeats the whole search."""
    page, asked, given = fetch(limit=PAGE, offset=start) if first is None else first, PAGE, 0
    while True:
        yield from page
        if len(page) < asked:
            return
        asked = given = given + asked
        page = fetch(limit=asked, offset=start + given)


def _notes(library: Library, search: Search, found: Results[Hit]) -> list[str]:
    """Return the search's notes, without those that the filter chips already show."""
    said = {library.interpret(text).filter_note for text in terms_in(search.text)}
    return [note for note in found.notes if note not in said]


def _hit_tile(hit: Hit, **more: Any) -> Tile:
    if hit.worded:
        more["badge"] = _TEXT_MATCH_BADGES.get(hit.worded, f"In the {hit.worded}")
    if hit.at is not None:
        more |= {"at": hit.at, "moments": hit.moments}
    return tile(hit.photo, **{"box": hit.box} | more)


def _month(taken_at: datetime | None) -> dict[str, Any]:
    if taken_at is None:
        return {"month": UNDATED, "section": {"title": "No date"}}
    return {"month": taken_at.isoformat()[:7], "section": {"title": f"{taken_at:%B %Y}"}}
