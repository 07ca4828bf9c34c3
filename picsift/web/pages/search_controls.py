"""The search box, its filters, and a chip for each term that is not in the box."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import Any

import streamlit as st

from picsift.errors import InputError
from picsift.library import FACETS, Library, Search, Trip, terms_in
from picsift.web.parts import navigation
from picsift.web.parts.role import is_reader
from picsift.web.parts.trip_cards import trip_cards
from picsift.web.parts.views import view
from picsift.web.state.addresses import PHOTOS, Parameters, last, parameters_of, search_in

_MARKS = ("right", "wrong")
_CHIPS = {
    "picture": "Like this picture",
    "like": "More like",
    "unlike": "Less like",
    "crop": "Only a part",
    "right": "Matches",
    "wrong": "Not a match",
    "not": "Without {}",
    **{name: f"{facet.title}: {{}}" for name, facet in FACETS.items()},
    "area": "Area on the map",
    "missing": "With missing photos",
}


def show(library: Library, album: Search | None) -> None:
    """Draw the search box and its chips. `album` supplies the marks, which the URL lacks."""
    with st.container(key="search_bar"):
        view("search_bar")
    parameters = navigation.parameters()
    parsed = _interpretation_chips(library, last(parameters, "q"))
    marked = parameters_of(album) if album and not is_reader() else None
    marks = {} if marked is None else {name: marked.get(name, []) for name in _MARKS}
    terms = list(_chips(parameters | marks, _CHIPS))
    for chip in terms:
        if chip["name"] in marks:
            chip["tell"] = {"kind": "unmark", "ids": [int(chip["value"])]}
        if chip["name"] == "trip" and len(trips := library.trips(str(chip["value"]))) == 1:
            chip["text"] = _CHIPS["trip"].format(trips[0].name)
    view("chips", chips=[*parsed, *terms], whole=_croppable(parameters))
    offered = [] if "trip" in parameters else _trips_in(library, last(parameters, "q"))
    # The container is always there, or what follows it would move and show twice for a moment.
    with st.container(key="offered_trips"):
        if len(offered) > 1:
            view("cards", key="trips", cards=trip_cards(library, offered))


def show_chips_only() -> None:
    """Draw a removable chip for each search term and the text, on a page without a search box."""
    view("chips", chips=list(_chips(navigation.parameters(), {"q": "Showing {}", **_CHIPS})))


def _croppable(parameters: Parameters) -> dict[str, Any] | None:
    """Return the query picture's URL and crop box, or None unless there is exactly one."""
    with suppress(InputError):
        search, dropped = search_in(parameters), last(parameters, "picture")
        images = [f"/photos/{photo_id}/large" for photo_id in search.like]
        images += [f"/page/pictures/{dropped}/large"] if dropped.isalnum() else []
        return {"image": images[0], "box": search.crop} if len(images) == 1 else None
    return None


def _interpretation_chips(library: Library, query: str) -> Iterator[dict[str, Any]]:
    """Yield a chip for each typo or filter found in the query. Its button quotes those words."""
    query = " ".join(query.split())
    with suppress(InputError):  # the search says what is wrong
        for reading in map(library.interpret, terms_in(query)):
            for chip in reading.typos + reading.filters:
                yield {
                    "text": chip.title if chip.conditions else f"{chip.typed} → {chip.title}",
                    "action": f"Search for the words “{chip.typed}”",
                    "change": {"q": [query.replace(reading.typed, chip.plain, 1)]},
                }


def _trips_in(library: Library, query: str) -> list[Trip]:
    """Return the trips that the query could mean, as in "our trip to California"."""
    with suppress(InputError):
        chips = [chip for term in terms_in(query) for chip in library.interpret(term).filters]
        if names := {name for chip in chips if chip.facet == "trip" for _, name in chip.conditions}:
            return [trip for trip in library.trips() if trip.name in names]
    return []


def _chips(parameters: Parameters, kinds: dict[str, str]) -> Iterator[dict[str, Any]]:
    for name, wording in kinds.items():
        if name == "crop" and not _croppable(parameters):
            continue
        for value in parameters.get(name, []):
            # A chip is too narrow for a path, whose end says the most.
            short = PurePath(value).name or value if name == "folder" else value
            chip = {"name": name, "value": value, "text": wording.format(short)}
            if name in PHOTOS and value.isdigit():
                chip["image"] = f"/photos/{value}/thumbnail"
            elif name == "picture" and value.isalnum():
                chip["image"] = f"/page/pictures/{value}"
            yield chip
