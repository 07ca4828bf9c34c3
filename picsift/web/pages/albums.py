"""The favourites and all albums, each with a cover of what it holds today."""

from typing import Any

from picsift.errors import InputError
from picsift.library import Album, Filter, Library, Search
from picsift.progress import OnProgress
from picsift.web.pages.album_controls import address_of
from picsift.web.parts import navigation
from picsift.web.parts.actions import button
from picsift.web.parts.role import is_reader
from picsift.web.parts.text import heading, heading_row, nothing_yet
from picsift.web.parts.views import view
from picsift.web.parts.waiting import cached_job_result
from picsift.web.state.addresses import parameters_of
from picsift.web.state.album_feed import with_picks
from picsift.web.state.app_state import AppState
from picsift.web.state.feeds import tile
from picsift.web.state.search_feed import find, find_matches
from picsift.wording import counted

Card = dict[str, Any]

_COVER = 3  # photos
_FAVOURITES = Filter(only="favourites")
_HINT = (
    "Select some photos and choose “Add to album”. Or search for something and choose "
    "“Save as album”, and new photos join it by themselves."
)


def show(app: AppState) -> None:
    library, can_count = app.library, app.ready
    albums = library.albums()
    with heading_row("summary"):
        heading("Albums")
        icon = ":material/visibility_off:"
        if library.choices("hidden") and button("Hidden photos", icon=icon, type="tertiary"):
            navigation.go("search", {"hidden": ["only"]})
    has_favourites = bool(library.browse(where=_FAVOURITES, limit=1))
    if not (albums or has_favourites):
        hint = "They appear here once the owner makes them." if is_reader() else _HINT
        nothing_yet("photo_album", "No albums yet", hint)
        return

    def cards(progress: OnProgress) -> list[Card]:
        first = [_filter_card(library, "Favourites", _FAVOURITES)] if has_favourites else []
        return first + [_album_card(library, album, can_count, progress) for album in albums]

    view("cards", cards=cached_job_result(app, "Opening albums", (*albums, app.revision()), cards))


def _filter_card(library: Library, title: str, where: Filter) -> Card:
    latest = library.browse(where=where, sort="date", limit=_COVER)
    return {
        "title": title,
        "search": parameters_of(Search(where=where)),
        "detail": counted(latest.total or 0, "photo"),
        "cover": [tile(photo) for photo in latest],
    }


def _album_card(library: Library, album: Album, can_count: bool, progress: OnProgress) -> Card:
    if not (search := album.search):
        return _filter_card(library, album.name, Filter(album=album.name))
    card = {"title": album.name, "search": address_of(album.name, search)}
    try:
        if search.text and can_count:
            found = find_matches(library, search, progress=progress)
        else:
            found = find(library, search)
        found = with_picks(library, album.name, search, found)
    except InputError as error:  # its folder, label or photo has been forgotten since
        return card | {"detail": str(error), "cover": []}
    count = "Nearest photos" if found.total is None else counted(found.total, "photo")
    cover = found.feed.page()["tiles"][: found.total][:_COVER]
    return card | {"detail": f"{count} · Saved search", "cover": cover}
