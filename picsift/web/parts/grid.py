"""The photo grid."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from picsift.library import Library
from picsift.web.parts.role import is_reader
from picsift.web.parts.views import view
from picsift.web.permissions import READER_ACTIONS
from picsift.web.state.app_state import AppState
from picsift.web.state.feeds import PAGE, Feed, Tile, tile

Action = dict[str, Any]
# A photo's id, and the fields to add to its tile.
TileSpec = tuple[int, dict[str, Any]]

# assets/frame.js carries these out, on whichever page they are chosen.
SIMILAR = {"kind": "similar", "label": "Find similar", "icon": "image_search", "global": True}
MORE = {"kind": "more", "label": "More like this", "icon": "thumb_up", "global": True}
LESS = {"kind": "less", "label": "Less like this", "icon": "thumb_down", "global": True}
RIGHT = {"kind": "right", "label": "It matches", "icon": "check_circle", "global": True}
WRONG = {"kind": "wrong", "label": "Not a match", "icon": "cancel", "global": True}


def _tool(kind: str, label: str, icon: str, **more: Any) -> Action:
    """Build an action that the selection bar shows as an icon. See assets/marks.js for `more`."""
    return {"kind": kind, "label": label, "icon": icon, "global": True, "tool": True, **more}


FORGET = _tool("forget", "Forget", "do_not_disturb_on")
_UNFAVOURITE = _tool("unfavourite", "Unfavourite", "heart_minus")
_UNHIDE = _tool("unhide", "Unhide", "visibility")
_ON_EVERY_GRID = (
    _tool("favourite", "Favourite", "favorite", mark="favourite", opposite=_UNFAVOURITE),
    _tool("album", "Add to album", "library_add", asks=True),
    _tool("edit", "Edit", "edit_calendar", asks=True),
    _tool("hide", "Hide", "visibility_off", mark="hidden", opposite=_UNHIDE),
    _tool("download", "Download", "download"),
)


def take_out_of(album: str) -> Action:
    """Build the action that removes photos from `album`."""
    label, icon = "Remove from album", "bookmark_remove"
    return {"kind": "take-out", "label": label, "icon": icon, "global": True, "choice": album}


def grid(
    app: AppState,
    feed: Feed,
    *,
    place: Hashable,
    actions: Sequence[Action] = (SIMILAR,),
    style: str = "rows",
) -> Action | None:
    """Draw a photo grid, and return the action that the user chose, with the photos' `ids`.

    Keep `feed` in the session, as `session_cached` does, or scrolling finds no more.

    An action with `choices` is a menu, and comes back with the `choice`. While `place` stays the
    same, a new feed keeps the scroll position.
    """
    app.feeds[feed.id] = feed
    actions = [*_ON_EVERY_GRID, *actions]
    if is_reader():
        actions = [action for action in actions if action["kind"] in READER_ACTIONS]
    data: dict[str, Any] = app.page_of(feed) | {"feed": feed.id, "place": hash(place) % 2**31}
    return view("grid", actions=actions, style=style, **data)


def tiles_of(library: Library, photos: Iterable[TileSpec]) -> Iterator[Tile]:
    """Yield the photos' tiles lazily, and skip photos that have been forgotten."""
    remaining = iter(photos)
    while batch := list(islice(remaining, PAGE)):
        found = library.photos_by_id([photo_id for photo_id, _ in batch])
        yield from (tile(found[i], **more) for i, more in batch if i in found)
