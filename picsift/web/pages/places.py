"""Where the photos were taken: a map of the current search, and the trips."""

from dataclasses import replace
from urllib.parse import urlencode

import streamlit as st

from picsift.library import Library, Search, Trip
from picsift.web.background.jobs import Done
from picsift.web.pages import album_controls, search_controls
from picsift.web.parts import controls, dialogs, navigation
from picsift.web.parts.actions import button
from picsift.web.parts.grid import grid
from picsift.web.parts.text import heading, heading_row, nothing_yet
from picsift.web.parts.trip_cards import days_of, trip_cards
from picsift.web.parts.views import view
from picsift.web.parts.waiting import cached_job_result, session_cached, wait_for
from picsift.web.state.addresses import last, parameters_of, search_in
from picsift.web.state.app_state import AppState
from picsift.web.state.feeds import Feed, tile
from picsift.web.state.search_feed import SearchView, find
from picsift.wording import counted

_VIEWS = {"map": "Map", "trips": "Trips"}


def show(app: AppState) -> None:
    if last(navigation.parameters(), "view") == "trips":
        _show_trips(app.library)
    else:
        _show_map(app)


def _show_trips(library: Library) -> None:
    trips = library.trips()
    with heading_row("summary"):
        heading(counted(len(trips), "trip") if trips else "Trips")
        controls.segments("view", "View", _VIEWS)
    if not trips:
        hint = "Days away from home appear here, once there are photos with GPS positions of both."
        nothing_yet("luggage", "No trips yet", hint)
    with st.container(key="trips"):
        # A trip opens whole, whatever the map showed before.
        view("cards", cards=trip_cards(library, trips, dropping=navigation.parameters()))


def _show_map(app: AppState) -> None:
    library, parameters = app.library, navigation.parameters()
    search_controls.show(library, None)
    search, revision = replace(search_in(parameters), sort="date"), app.revision()
    results = _search_results(app, search, revision)
    chosen = search.where.values("trip")
    trips = library.trips(chosen[0]) if len(chosen) == 1 else []
    count = "" if results.total is None else counted(results.total, "photo")

    with heading_row("summary"):
        if len(trips) == 1:
            heading(trips[0].name, f"{days_of(trips[0])} · {count}")
            _rename_form(app, trips[0])
        else:
            heading(count or "Places")
        if count:
            if button("Grid", icon=":material/grid_view:", type="tertiary", for_readers=True):
                navigation.go("search", parameters_of(search))
            album_controls.save_form(app, search)
        controls.segments("view", "View", _VIEWS)

    left, right = st.columns([3, 2], gap="medium")
    with left:
        # The map goes on showing the photos around the selected area, to choose another.
        around = {n: v for n, v in parameters_of(search).items() if n not in ("area", "sort")}
        area = last(parameters, "area")
        view("place_map", search=urlencode(around, doseq=True), area=area, revision=revision)
    with right:
        if results.total == 0:
            nothing_yet("filter_alt_off", "No photos here", "Try another area, or fewer filters.")
        grid(app, results.feed, place=search, style="small")


def _search_results(app: AppState, search: Search, revision: str) -> SearchView:
    library, key = app.library, (search, revision)
    if not (search.text or search.like or search.avoid):
        return session_cached("placed", key, lambda: find(library, search))
    photos = cached_job_result(
        app, "Searching", key, lambda progress: library.album(search, progress=progress)
    )
    return session_cached(
        "placed", key, lambda: SearchView(len(photos), [], Feed(map(tile, photos)))
    )


def _rename_form(app: AppState, trip: Trip) -> None:
    hint = "Leave it empty for the automatic name."
    name = dialogs.rename_form("Trip name", trip.name, about=trip.name, hint=hint, max_chars=100)
    if name is None:
        return

    def rename(_: object) -> Done:
        step = app.library.rename_trip(trip.automatic_name, name)
        return Done("Trip renamed.", undo=lambda: app.library.undo(step))

    wait_for(app.change("Renaming", rename))
    navigation.go("places", navigation.parameters() | {"trip": [trip.automatic_name]})
