"""Search by words and pictures. With no search this is Home: the timeline, below some cards."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cache

import streamlit as st

from picsift.errors import InputError
from picsift.library import Filter, Search
from picsift.progress import OnProgress, silent
from picsift.web.pages import album_controls, search_controls
from picsift.web.parts import controls, download, navigation
from picsift.web.parts.actions import button
from picsift.web.parts.grid import FORGET, LESS, MORE, RIGHT, SIMILAR, WRONG, grid, take_out_of
from picsift.web.parts.role import is_reader
from picsift.web.parts.text import heading, heading_row, nothing_yet, notices
from picsift.web.parts.views import view
from picsift.web.parts.waiting import abandon, cached_job_result, discard, session_cached
from picsift.web.state.addresses import last, parameters_of, search_in
from picsift.web.state.album_feed import as_filter, with_picks
from picsift.web.state.app_state import AppState
from picsift.web.state.search_feed import MARKING_HINT, SearchView, find, find_matches, is_browsing
from picsift.wording import counted

# Counting matches keeps the CPU busy, so it waits for the nearest photos to reach the screen.
_HEAD_START_SECONDS = 1.0
_TITLES = {Filter(only="favourites"): "Favourites", Filter(hidden="only"): "Hidden photos"}


@dataclass
class _Shown:
    """What a browser tab shows, and the revision at which its matches were counted."""

    results: SearchView
    counted_at: str | None = None


def show(app: AppState) -> None:
    """Draw the cached results. If the match count is missing or stale, compute it and rerun."""
    library, parameters = app.library, navigation.parameters()
    opened = album_controls.open_album(library, parameters)
    album = opened.name if opened else album_controls.filtered_by(parameters)
    is_edited = bool(opened and opened.edited)
    search_controls.show(library, opened.shown if opened else None)
    with st.container(key="open_album"):
        album_controls.show(app, opened)
    search = opened.shown if opened else search_in(parameters)
    picture = last(parameters, "picture")
    st.session_state.picture = held = app.pictures.get(picture) if picture else None
    path = held.path if held else None  # the file is kept while a tab holds its picture
    revision = app.revision(live=not parameters)
    counting = _has_match_count(search, picture) and app.ready

    # Where nothing is ranked, the order is by date unless the address asks for another.
    by_date = is_browsing(search) and not picture and "sort" not in parameters
    ordered = replace(search, sort="date") if by_date else search
    with st.container(key="home"):
        if parameters.keys() <= {"sort"}:
            view("home", ready=app.ready, contents=str(app.contents()), day=str(date.today()))

    def as_album(found: SearchView) -> SearchView:
        if not opened or is_edited:
            return found
        return with_picks(library, opened.name, ordered, found)

    def nearest() -> _Shown:
        abandon("Counting")
        return _Shown(as_album(find(library, ordered, path)))

    try:
        shown = session_cached(
            "search_results", (ordered, picture, album, counting or revision), nearest
        )
    except InputError as error:
        if not opened or is_edited:
            raise
        _show_empty_album(app, opened.name, str(error))
        return
    headline = _draw(
        app, search, picture, shown.results, album=album, is_edited=is_edited, counting=counting
    )

    def count(progress: OnProgress) -> SearchView:
        shown.results.feed.on_screen.wait(_HEAD_START_SECONDS)
        first = shown.results.nearest
        return as_album(find_matches(library, search, path, first=first, progress=progress))

    if counting and shown.counted_at != revision:
        try:
            key = search, picture, album, revision
            found = cached_job_result(app, "Counting", key, count, meanwhile=silent)
            if search.text and shown.counted_at is None and not app.indexer.reading:
                headline(*_headline(search, found, ranked=True, counting=True))
            shown.results, shown.counted_at = found, revision
        except InputError:
            if shown.counted_at is None:
                raise
            discard("search_results")  # its folder or label has been forgotten since
        st.rerun()


def _draw(
    app: AppState,
    search: Search,
    picture: str,
    results: SearchView,
    *,
    album: str | None,
    is_edited: bool,
    counting: bool,
) -> Callable[[str, str], None]:
    """Draw the summary and the grid, and return a function that rewrites the headline."""
    ranked = bool(search.text or search.like or picture)
    named = album or (None if ranked else _TITLES.get(search.where))

    @cache  # each wording is sent once
    def headline(title: str, detail: str) -> None:
        with slot:
            heading(*((named, title) if named else (title, detail)))

    with heading_row("summary"):
        slot = st.empty()
        title, detail = _headline(search, results, ranked=ranked, counting=counting)
        if search.text and results.total is not None and app.indexer.reading:
            title, detail = f"{title} so far", "Photos are still being added."
        headline(title, detail)
        if (counting and results.total != 0) or not ranked:
            orders = {"fit": "Best fit" if ranked else "Last added", "date": "Date"}
            if is_browsing(search):
                orders = dict(reversed(orders.items()))
            controls.segments("sort", "Order", orders)
        if results.total and not picture:
            name = named or search.text or "Photos"
            whole = album if album and not is_edited else search
            download.button_for(app, name, lambda: app.library.album(whole), about=search)
        if (album or ranked or search.avoid or search.where != Filter()) and not picture:
            groupable = results.total != 0
            _search_actions(app, search, album, is_edited=is_edited, groupable=groupable)
    with st.container(key="notes"):
        notices(results.notes)
        if not results.feed.page()["tiles"]:
            _nothing_here(search, album)
    actions = [MORE, LESS, FORGET] if ranked else [SIMILAR, FORGET]
    actions = [RIGHT, WRONG, *actions] if search.text else actions
    within = [album] if album else search.where.values("album")
    actions = [*actions, take_out_of(within[0])] if len(within) == 1 else actions
    place = search, picture, last(navigation.parameters(), "sort")
    grid(app, results.feed, place=place, actions=actions)
    return headline


def _nothing_here(search: Search, album: str | None) -> None:
    if album and search.where == Filter(album=album) and not is_reader():
        hint = "Select photos on any page and choose “Add to album”."
        nothing_yet("photo_album", "This album is empty", hint)
    elif search.where == Filter(hidden="only"):
        nothing_yet("visibility_off", "No photo is hidden", "Those that you hide are kept here.")
    else:
        nothing_yet("filter_alt_off", "No photos here", "Try with fewer filters.")


def _has_match_count(search: Search, picture: str) -> bool:
    return bool(search.text or (search.avoid and not (search.like or search.unlike or picture)))


def _show_empty_album(app: AppState, album: str, reason: str) -> None:
    """Draw an album whose folder, label or photo has been forgotten."""
    with heading_row("summary"):
        heading(album)
        album_controls.rename_and_remove(app, album)
    nothing_yet("photo_album", "Nothing is left in this album", reason)


def _headline(
    search: Search, results: SearchView, *, ranked: bool, counting: bool
) -> tuple[str, str]:
    total, when = results.total, results.when
    if not ranked:
        return "All photos" if total is None else counted(total, "photo"), ""
    if not search.text:
        return "Similar photos", "The most alike come first."
    if total is None:
        return "Nearest photos", "" if counting else "Matches are counted once the model is ready."
    if total:
        matches = counted(total, "match", "matches")
        return (f"{when.day} {when:%B %Y}", matches) if when else (matches, "")
    if results.unsure:
        return "Closest photos", "" if is_reader() else MARKING_HINT
    return "Nothing matches", f"No photo seems to show “{search.text[:80]}”."


def _search_actions(
    app: AppState, search: Search, album: str | None, *, is_edited: bool, groupable: bool
) -> None:
    def open_in(page: str) -> None:
        is_picked = album and not is_edited and any(app.library.album_picks(album))
        shown = Search(where=as_filter(album, search)) if album and is_picked else search
        navigation.go(page, parameters_of(shown))

    if groupable and button("Map", icon=":material/map:", type="tertiary", for_readers=True):
        open_in("places")
    if groupable and button("Cluster", icon=":material/bubble_chart:", type="tertiary"):
        open_in("clusters")
    if album:
        album_controls.rename_and_remove(app, album)
    else:
        album_controls.save_form(app, search)
