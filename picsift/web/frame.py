"""Draw the frame around every page: navigation, the drop zone, the viewer and running jobs."""

import time
from functools import partial
from typing import Any

import streamlit as st

from picsift.adding.uploads import DROPPED_TABLES
from picsift.library import Filter
from picsift.photos import PHOTO_SUFFIXES, VIDEO_SUFFIXES
from picsift.photos.metadata.sidecars import SIDECAR_SUFFIXES
from picsift.web.background.jobs import FAULT
from picsift.web.pages import (
    albums,
    clusters,
    finetune,
    label,
    library,
    people,
    places,
    search,
    welcome,
)
from picsift.web.parts import actions, dialogs, download, navigation
from picsift.web.parts.role import is_reader
from picsift.web.parts.text import nothing_yet, notice, showing_errors
from picsift.web.parts.views import ASSETS, load_styles, view
from picsift.web.permissions import READER_PAGES
from picsift.web.state.app_state import AppState
from picsift.web.state.read_only import read_only

# Address, title, icon, the function that draws it, and whether it is of any use without photos.
PAGES = (
    ("search", "Search", "search", search.show, False),
    ("albums", "Albums", "photo_album", albums.show, False),
    ("places", "Places", "map", places.show, False),
    ("people", "People", "group", people.show, False),
    ("label", "Label", "sell", label.show, False),
    ("clusters", "Clusters", "bubble_chart", clusters.show, False),
    ("finetune", "Fine-tune", "tune", finetune.show, True),
    ("library", "Library", "folder_open", library.show, True),
)


@actions.answering()
def show(app: AppState) -> None:
    st.set_page_config(page_title="picsift", page_icon=_read_svg("icon.svg"), layout="wide")
    st.logo(_read_svg("logo.svg"), size="large")
    load_styles()
    pages, when_empty = list(PAGES), welcome.show
    if is_reader():
        app, when_empty = read_only(app), _no_photos
        pages = [row for row in PAGES if row[0] in READER_PAGES]
    # With every photo hidden, the owner still needs the pages to bring them back.
    empty = not app.library.browse(where=Filter(hidden=None if is_reader() else "include"), limit=1)
    page = navigation.top_bar(
        {
            address: st.Page(
                partial(when_empty if empty and not always else draw, app),
                title=title,
                icon=f":material/{icon}:",
                url_path=address,
                default=address == "search",
            )
            for address, title, icon, draw, always in pages
        }
    )
    # These pages can show new photos as they arrive, so they refresh during indexing.
    live = empty or (page.title in ("Search", "People") and not st.query_params)
    action = view(
        "frame",
        revision=app.revision(live=live),
        live=live,
        run=time.time(),  # tells assets/outbox.js that a click has been received
        empty=empty,
        faces=page.title == "People" and app.library.face_status().on,
        pages=[row[:3] for row in pages],
        page=page.title,
        tables=DROPPED_TABLES,
        sidecars=SIDECAR_SUFFIXES,
        suffixes=sorted(PHOTO_SUFFIXES | VIDEO_SUFFIXES),
    )
    if is_reader():
        with st.container(key="read_only"):
            st.html('<p class="ps-read-only">View only · <a href="/sign-in">Sign in</a></p>')
    with st.container(key="alerts"), showing_errors():
        if not is_reader():
            _show_model_error(app)
        if action:
            _handle_action(app, action)
    with showing_errors():
        page.run()


def show_fault(error: Exception) -> bool:
    notice(FAULT, "error")
    return True


def _no_photos(app: AppState) -> None:
    nothing_yet("photo_library", "No photos yet", "They appear here once the owner adds them.")


def _read_svg(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def _show_model_error(app: AppState) -> None:
    job = app.preparation()
    if job.state == "failed":
        app.jobs.dismiss(job.id)
        notice(job.message, "error")
        if actions.button("Try again", icon=":material/refresh:"):
            app.preparation(again=True)
            app.indexer.rescan()
            st.rerun()


def _handle_action(app: AppState, action: dict[str, Any]) -> None:
    if action["kind"] == "folder":
        dialogs.add_folder(app)
    elif action["kind"] == "download":
        download.open_dialog(app, "Photos", action["ids"])
    elif action["kind"] == "forget":
        dialogs.forget(app, app.library.files_of(action["ids"]))
