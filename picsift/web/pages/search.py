"""Search by words and pictures. With no search, the whole library."""

from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from picsift.library import Filter, Search
from picsift.web.addresses import last, parameters_of, search_in
from picsift.web.findings import Findings, find, find_matches
from picsift.web.pages import search_controls
from picsift.web.parts import navigation
from picsift.web.parts.grid import FORGET, LESS, MORE, SIMILAR, grid
from picsift.web.parts.text import heading, nothing_yet, notices
from picsift.web.parts.waiting import abandon, change, computed
from picsift.web.wording import counted
from picsift.web.workbench import Workbench


@dataclass(frozen=True)
class _Held:
    """What a browser tab shows. `revision` is None while its matches are still to be counted."""

    asked: tuple[Search, str]
    revision: str | None
    findings: Findings


def show(bench: Workbench) -> None:
    search_controls.show(bench)
    library, parameters = bench.library, navigation.parameters()
    search, picture = search_in(parameters), last(parameters, "picture")
    path = bench.pictures.get(picture).path if picture else None
    asked, revision = (search, picture), bench.revision()
    counting = bool(search.text) and bench.ready

    # Counting matches can take seconds in a large library, so the nearest photos are drawn first.
    # The grid runs the page again when they are on screen, and only then does the count begin.
    held: _Held | None = st.session_state.get("held")
    is_new = held is None or held.asked != asked
    if held is None or is_new or (held.revision != revision and not counting):
        abandon("Counting")
        held = _Held(asked, None if counting else revision, find(library, search, path))
    if counted_up := st.session_state.pop("counted", None):
        # As good as current: while photos are being added, no count would ever be.
        held = held if is_new else _Held(asked, revision, counted_up)
    st.session_state.held = held

    pending = held.revision != revision
    _draw(bench, search, picture, held.findings, pending=pending, announce=pending and is_new)
    if pending and not is_new:
        work = partial(find_matches, library, search, path)
        st.session_state.counted = computed(
            bench, "Counting", (asked, revision), lambda told: work(progress=told), bar=False
        )
        st.rerun()


def _draw(
    bench: Workbench,
    search: Search,
    picture: str,
    findings: Findings,
    *,
    pending: bool,
    announce: bool,
) -> None:
    ranked = bool(search.text or search.like or picture)
    saved = bench.library.saved_searches()
    album = next((name for name, each in saved.items() if _same(each, search)), None)
    title, detail = _headline(search, findings.total, ranked=ranked, pending=pending)
    with st.container(horizontal=True, vertical_alignment="center", key="summary"):
        heading(*((album, title) if album else (title, detail)))
        if findings.total or pending or not ranked:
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
            _keeping(bench, search, album, groupable=findings.total != 0)
    with st.container(key="notes"):
        notices(findings.notes)
        if not findings.feed.page()["tiles"]:
            nothing_yet("filter_alt_off", "No photos here", "Try with fewer filters.")
    actions = [MORE, LESS, FORGET] if ranked else [SIMILAR, FORGET]
    grid(bench, findings.feed, place=(search, picture), actions=actions, announce=announce)


def _same(one: Search, other: Search) -> bool:
    return replace(one, sort=other.sort) == other


def _headline(search: Search, total: int | None, *, ranked: bool, pending: bool) -> tuple[str, str]:
    if not ranked:
        return "All photos" if total is None else counted(total, "photo"), ""
    if not search.text:
        return "Similar photos", "The most alike come first."
    if total is None:
        return "Nearest photos", "" if pending else "Matches are counted once the model is ready."
    if total:
        return counted(total, "match", "matches"), ""
    return "Nothing matches", f"No photo seems to show “{search.text[:80]}”."


def _keeping(bench: Workbench, search: Search, album: str | None, *, groupable: bool) -> None:
    library = bench.library
    if groupable and st.button("Cluster", icon=":material/bubble_chart:", type="tertiary"):
        navigation.go("clusters", parameters_of(search))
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
