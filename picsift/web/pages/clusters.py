"""Photos in named groups, on a map, and their duplicates."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import streamlit as st

from picsift.library import Cluster, Library, Search
from picsift.progress import OnProgress
from picsift.web.addresses import search_in
from picsift.web.feeds import Feed, tile
from picsift.web.findings import hits
from picsift.web.pages import cluster_map, duplicates
from picsift.web.pages.search_controls import chips
from picsift.web.parts import controls, navigation
from picsift.web.parts.grid import FORGET, SIMILAR, grid
from picsift.web.parts.text import heading
from picsift.web.parts.views import view
from picsift.web.parts.waiting import change, computed, remembered, wait_for
from picsift.web.wording import counted
from picsift.web.workbench import Workbench

_VIEWS = {"groups": "Clusters", "map": "Map", "duplicates": "Duplicates"}
_NEAREST = 500  # how many photos stand for a search by picture, which has no matches


def show(bench: Workbench) -> None:
    bar = st.container(horizontal=True, vertical_alignment="center", key="summary")
    with bar:
        chosen = controls.segments("view", "View", _VIEWS)
        st.space("stretch")
    if chosen == "duplicates":
        duplicates.show(bench)
        return
    k = bar.number_input(
        "Number of clusters",
        min_value=1,
        value=None,
        placeholder="How many? Auto",
        label_visibility="collapsed",
        width=195,
        key="k",
        persist_state="session",
    )
    chips(navigation.parameters(), words=True)
    library, search = bench.library, search_in(navigation.parameters())
    scope = bench.contents(), search
    with st.container(key="progress"):
        wait_for(bench.preparation())
        found = computed(
            bench,
            "Clustering",
            (scope, k),
            lambda told: library.cluster(k, **_scope(library, search, told)),
        )
    names: dict[int, str] = remembered("cluster names", (scope, k), dict)
    clusters = [replace(each, name=names.get(at, each.name)) for at, each in enumerate(found)]
    with bar:
        _saving(bench, clusters)
    if chosen == "map":
        places = computed(
            bench,
            "Drawing the map",
            scope,
            lambda told: library.map(**_scope(library, search, told)),
        )
        cluster_map.show(bench, places, clusters, key=(scope, k))
    else:
        _groups(bench, clusters, names, key=(scope, k))


def _scope(library: Library, search: Search, progress: OnProgress) -> dict[str, Any]:
    found = None
    if search.text:
        found = hits(library, search, None, matches=True, progress=progress)
    elif search.like:
        found = hits(library, search, None, limit=_NEAREST, progress=progress)
    return {"where": search.where, "hits": found, "progress": progress}


def _groups(
    bench: Workbench, clusters: list[Cluster], names: dict[int, str], *, key: Hashable
) -> None:
    opened = navigation.parameters().get("open", [""])[-1]
    if opened not in map(str, range(len(clusters))):
        cards = [
            {
                "change": {"open": [str(at)]},
                "title": each.name,
                "detail": counted(len(each.photos), "photo"),
                "cover": [tile(photo) for photo in each.photos[:3]],
            }
            for at, each in enumerate(clusters)
        ]
        view("cards", cards=cards)
        return
    at = int(opened)
    with st.container(horizontal=True, vertical_alignment="center", key="opened"):
        controls.link("All clusters", "arrow_back", {"open": []})
        heading(clusters[at].name, counted(len(clusters[at].photos), "photo"))
        with st.popover("Rename", icon=":material/edit:"), st.form("rename", border=False):
            name = st.text_input("Cluster name", clusters[at].name, max_chars=80).strip()
            if st.form_submit_button("Use this name", type="primary") and name:
                names[at] = name
                st.rerun()
    feed = remembered("cluster", (key, at), lambda: Feed(map(tile, clusters[at].photos)))
    grid(bench, feed, place=at, actions=[SIMILAR, FORGET])


def _saving(bench: Workbench, clusters: list[Cluster]) -> None:
    with st.popover("Save as labels", icon=":material/sell:"), st.form("labels", border=False):
        name = st.text_input("Name of the set", "Clusters", max_chars=80)
        st.caption("Each cluster becomes a label, and new photos join the nearest one.")
        sure = st.form_submit_button("Save", type="primary")
    if sure:
        done = f"Saved {counted(len(clusters), 'label')}. They are on the Label page."
        change(bench, "Saving", lambda _: bench.library.save_clusters(name, clusters), done)
