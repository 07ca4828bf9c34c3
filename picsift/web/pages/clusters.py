"""Photos in named groups, on a map, and their duplicates."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from picsift.library import Cluster, File, Library, Results, Search
from picsift.progress import OnProgress
from picsift.web.pages import cluster_map, duplicates, label_editor, search_controls
from picsift.web.parts import controls, download, navigation
from picsift.web.parts.actions import submit
from picsift.web.parts.grid import FORGET, SIMILAR, grid
from picsift.web.parts.text import heading, heading_row, notice, notices
from picsift.web.parts.views import view
from picsift.web.parts.waiting import cached_job_result, change, session_cached, wait_for
from picsift.web.state.addresses import last, parameters_of, search_in, whole_number
from picsift.web.state.app_state import AppState
from picsift.web.state.feeds import Feed, tile
from picsift.web.state.search_feed import hits
from picsift.wording import counted

_VIEWS = {"groups": "Clusters", "map": "Similarity map", "duplicates": "Duplicates"}
_NEAREST = 500  # how many photos stand for a search by picture, which has no matches


def show(app: AppState) -> None:
    bar = heading_row("summary")
    with bar:
        chosen = controls.segments("view", "View", _VIEWS)
        st.space("stretch")
    if chosen == "duplicates":
        duplicates.show(app)
        return
    search_controls.show_chips_only()
    library, search = app.library, search_in(navigation.parameters())
    with bar:
        k = _cluster_count_input(library, search)
    scope = app.contents(), search

    def cluster(progress: OnProgress) -> Results[Cluster]:
        photos = _photos_of(library, search, progress)
        return library.cluster(k, search=_search_key(search), **photos)

    def lay_out(progress: OnProgress) -> cluster_map.Layout:
        return library.map(**_photos_of(library, search, progress))

    with st.container(key="progress"):
        wait_for(app.preparation())
        found = cached_job_result(app, "Clustering", (scope, k), cluster)
        notices(found.notes)
    clusters = session_cached(
        "named",
        (scope, k, app.revision()),
        lambda: [_without_copies(each) for each in library.named_clusters(found)],
    )
    with bar:
        _save_form(app, clusters)
    if chosen == "map":
        layout = cached_job_result(app, "Drawing the map", scope, lay_out)
        cluster_map.show(app, layout, clusters, key=(scope, k))
    else:
        _show_clusters(app, clusters, key=(scope, k))


def _cluster_count_input(library: Library, search: Search) -> int | None:
    """Draw the field for the number of clusters, which is stored per search when typed."""
    own: dict[str, Any] = {"where": search.where, "search": _search_key(search)}
    key = f"k.{hash(tuple(own.values()))}"
    if key not in st.session_state:
        st.session_state[key] = library.cluster_count(**own)
    k: int | None = st.number_input(
        "Number of clusters",
        min_value=1,
        value=None,
        placeholder="How many? Auto",
        label_visibility="collapsed",
        width=195,
        key=key,
        on_change=lambda: library.keep_cluster_count(st.session_state[key], **own),
    )
    return k


def _search_key(search: Search) -> str:
    """Return a key that identifies a search, ignoring its marks and its order."""
    others = parameters_of(Search(avoid=search.avoid, like=search.like, unlike=search.unlike))
    return f"{search.text} {urlencode(others, doseq=True)}".strip()


def _photos_of(library: Library, search: Search, progress: OnProgress) -> dict[str, Any]:
    """Return the arguments for `cluster` and `map` that select the search's photos."""
    found = None
    if search.like and not search.text:
        found = hits(library, search, None, limit=_NEAREST, progress=progress)
    elif search.text or search.avoid:
        found = hits(library, search, None, matches=True, progress=progress)
    return {"where": search.where, "hits": found, "progress": progress}


def _without_copies(cluster: Cluster) -> Cluster:
    """Return the cluster with identical files counted once, as on every other page."""
    first: dict[int, File] = {}
    for photo in cluster.photos:
        first.setdefault(photo.id, photo)
    return replace(cluster, photos=tuple(first.values()))


def _show_clusters(app: AppState, clusters: list[Cluster], *, key: Hashable) -> None:
    """Draw all clusters, or the open one. The URL names it by a photo, to survive reclustering."""
    typical = whole_number(last(navigation.parameters(), "open", "0"), "open")
    opened = next((c for c in clusters if typical and any(p.id == typical for p in c.photos)), None)
    if opened is None:
        cards = [
            {
                "change": {"open": [str(each.photos[0].id)]},
                "title": each.name,
                "detail": counted(len(each.photos), "photo"),
                "cover": [tile(photo) for photo in each.photos[:3]],
            }
            for each in clusters
            if each.photos
        ]
        view("cards", cards=cards)
        return
    with heading_row("opened"):
        controls.link("All clusters", "arrow_back", {"open": []})
        heading(opened.name, counted(len(opened.photos), "photo"))
        _rename_form(app, opened, [each.name for each in clusters if each is not opened], typical)
        download.button_for(app, opened.name, lambda: opened.photos, about=typical)
    feed = session_cached("cluster", (key, typical), lambda: Feed(map(tile, opened.photos)))
    grid(app, feed, place=typical, actions=[SIMILAR, FORGET])


def _rename_form(app: AppState, cluster: Cluster, others: list[str], typical: int) -> None:
    with st.popover("Rename", icon=":material/edit:"), st.form("rename", border=False):
        name = st.text_input(
            "Cluster name",
            cluster.name,
            max_chars=80,
            placeholder=cluster.suggested,
            key=f"cluster_name.{typical}",
        ).strip()
        if not submit("Use this name", about=typical, type="primary"):
            return
        if name.casefold() in map(str.casefold, others):
            notice("Another cluster has that name.", "error")
            return
    change(app, "Renaming", lambda _: app.library.name_cluster(cluster, name))


def _save_form(app: AppState, clusters: list[Cluster]) -> None:
    with st.popover("Save as labels", icon=":material/sell:"), st.form("labels", border=False):
        name = st.text_input("Name of the set", "Clusters", max_chars=80)
        st.caption("Each cluster becomes a label, and new photos join the nearest one.")
        confirmed = submit("Save", type="primary")
    if confirmed:
        label_editor.select(name.strip())
        done = f"Saved {counted(len(clusters), 'label')}. They are on the Label page."
        change(app, "Saving", lambda _: app.library.save_clusters(name, clusters), done)
