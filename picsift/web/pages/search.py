"""Search by words and pictures. With no search, the whole library."""

from dataclasses import replace

import streamlit as st

from picsift.library import Filter, Search
from picsift.web.addresses import Parameters, last, search_in
from picsift.web.feeds import Feed
from picsift.web.findings import Findings, find
from picsift.web.pages import search_controls
from picsift.web.parts import navigation
from picsift.web.parts.grid import FORGET, LESS, MORE, SIMILAR, grid
from picsift.web.parts.text import heading, nothing_yet, notices
from picsift.web.parts.waiting import change, remembered
from picsift.web.wording import counted
from picsift.web.workbench import Workbench


def show(bench: Workbench) -> None:
    search_controls.show(bench)
    parameters = navigation.parameters()
    search, picture = search_in(parameters), last(parameters, "picture")
    counting = bench.preparation().state == "done"
    ranked = bool(search.text or search.like or picture)

    def run() -> tuple[Findings, Feed]:
        path = bench.pictures.get(picture).path if picture else None
        findings = find(bench.library, search, path, counting=counting)
        return findings, Feed(findings.tiles)

    findings, feed = remembered("search", (search, picture, bench.revision()), run)
    saved = bench.library.saved_searches()
    album = next((name for name, each in saved.items() if _same(each, search)), None)
    with st.container(horizontal=True, vertical_alignment="center", key="summary"):
        heading(*_headline(search, findings.total, album, ranked=ranked))
        if findings.total or not ranked:
            names = {"fit": "Best fit" if ranked else "Last added", "date": "Date"}
            st.segmented_control(
                "Order",
                names,
                format_func=names.__getitem__,
                required=True,
                label_visibility="collapsed",
                **navigation.linked("sort", "fit"),
            )
        if (ranked or search.where != Filter()) and not picture:
            _keeping(bench, search, album, parameters, groupable=findings.total != 0)
    with st.container(key="notes"):
        notices(findings.notes)
        if not feed.page()["tiles"]:
            nothing_yet("filter_alt_off", "No photos here", "Try with fewer filters.")
    actions = [MORE, LESS, FORGET] if ranked else [SIMILAR, FORGET]
    grid(bench, feed, place=(search, picture), actions=actions)


def _same(one: Search, other: Search) -> bool:
    return replace(one, sort=other.sort) == other


def _headline(
    search: Search, total: int | None, album: str | None, *, ranked: bool
) -> tuple[str, str]:
    if not ranked:
        title, detail = "All photos" if total is None else counted(total, "photo"), ""
    elif not search.text:
        title, detail = "Similar photos", "The most alike come first."
    elif total is None:
        title, detail = "Nearest photos", "Matches are counted once the model is ready."
    elif total:
        title, detail = counted(total, "match", "matches"), ""
    else:
        title, detail = "Nothing matches", f"No photo seems to show “{search.text[:80]}”."
    return (album, title) if album else (title, detail)


def _keeping(
    bench: Workbench, search: Search, album: str | None, parameters: Parameters, *, groupable: bool
) -> None:
    library = bench.library
    if groupable and st.button("Cluster", icon=":material/bubble_chart:", type="tertiary"):
        navigation.go("clusters", parameters)
    if album:
        if st.button("Remove album", icon=":material/bookmark_remove:", type="tertiary"):
            change(bench, "Removing", lambda _: library.remove_search(album), "Album removed.")
        return
    with (
        st.popover("Save as album", icon=":material/bookmark_add:", type="tertiary"),
        st.form("album", border=False),
    ):
        name = st.text_input("Album name", search.text[:80], max_chars=80)
        st.caption("New photos that fit will join it by themselves.")
        saving = st.form_submit_button("Save", type="primary")
    if saving:
        change(bench, "Saving", lambda _: library.save_search(name, search), "Album saved.")
