"""Search by words and pictures. With no search, the whole library."""

from dataclasses import dataclass, replace

import streamlit as st

from picsift.library import Filter, Search
from picsift.progress import OnProgress
from picsift.web.addresses import last, parameters_of, search_in
from picsift.web.findings import Findings, find, find_matches
from picsift.web.pages import search_controls
from picsift.web.parts import controls, navigation
from picsift.web.parts.actions import button, submit
from picsift.web.parts.grid import FORGET, LESS, MORE, SIMILAR, grid
from picsift.web.parts.text import heading, nothing_yet, notices
from picsift.web.parts.waiting import abandon, change, computed, remembered
from picsift.web.wording import counted
from picsift.web.workbench import Workbench

# Counting takes the processor, so it lets the nearest photos reach the screen first.
_HEAD_START_SECONDS = 1.0


@dataclass
class _Shown:
    """What a browser tab shows, and the revision at which its matches were counted."""

    findings: Findings
    counted_at: str | None = None


def show(bench: Workbench) -> None:
    """Draws what is known. If the count is missing or old, waits for a new one and draws again."""
    search_controls.show()
    library, parameters = bench.library, navigation.parameters()
    search, picture = search_in(parameters), last(parameters, "picture")
    st.session_state.picture = held = bench.pictures.get(picture) if picture else None
    path = held.path if held else None  # the file is kept while a tab holds its picture
    revision, counting = bench.revision(), bool(search.text) and bench.ready

    def nearest() -> _Shown:
        abandon("Counting")
        return _Shown(find(library, search, path))

    shown = remembered("findings", (search, picture, counting or revision), nearest)
    _draw(bench, search, picture, shown.findings, counting=counting)

    def count(progress: OnProgress) -> Findings:
        shown.findings.feed.on_screen.wait(_HEAD_START_SECONDS)
        return find_matches(library, search, path, progress=progress)

    if counting and shown.counted_at != revision:
        found = computed(bench, "Counting", (search, picture, revision), count, bar=False)
        shown.findings, shown.counted_at = found, revision
        st.rerun()


def _draw(
    bench: Workbench, search: Search, picture: str, findings: Findings, *, counting: bool
) -> None:
    ranked = bool(search.text or search.like or picture)
    saved = bench.library.saved_searches()
    album = next((name for name, each in saved.items() if _same(each, search)), None)
    title, detail = _headline(search, findings.total, ranked=ranked, counting=counting)
    with st.container(horizontal=True, vertical_alignment="center", key="summary"):
        heading(*((album, title) if album else (title, detail)))
        if (counting and findings.total != 0) or not ranked:
            orders = {"fit": "Best fit" if ranked else "Last added", "date": "Date"}
            controls.segments("sort", "Order", orders)
        if (ranked or search.where != Filter()) and not picture:
            _keeping(bench, search, album, groupable=findings.total != 0)
    with st.container(key="notes"):
        notices(findings.notes)
        if not findings.feed.page()["tiles"]:
            nothing_yet("filter_alt_off", "No photos here", "Try with fewer filters.")
    actions = [MORE, LESS, FORGET] if ranked else [SIMILAR, FORGET]
    grid(bench, findings.feed, place=(search, picture), actions=actions)


def _same(one: Search, other: Search) -> bool:
    return replace(one, sort=other.sort) == other


def _headline(
    search: Search, total: int | None, *, ranked: bool, counting: bool
) -> tuple[str, str]:
    if not ranked:
        return "All photos" if total is None else counted(total, "photo"), ""
    if not search.text:
        return "Similar photos", "The most alike come first."
    if total is None:
        return "Nearest photos", "" if counting else "Matches are counted once the model is ready."
    if total:
        return counted(total, "match", "matches"), ""
    return "Nothing matches", f"No photo seems to show “{search.text[:80]}”."


def _keeping(bench: Workbench, search: Search, album: str | None, *, groupable: bool) -> None:
    library = bench.library
    if groupable and button("Cluster", icon=":material/bubble_chart:", type="tertiary"):
        navigation.go("clusters", parameters_of(search))
    if album:
        if button("Remove album", about=album, icon=":material/bookmark_remove:", type="tertiary"):
            change(bench, "Removing", lambda _: library.remove_search(album), "Album removed.")
        return
    with (
        st.popover("Save as album", icon=":material/bookmark_add:", type="tertiary"),
        st.form("album", border=False),
    ):
        name = st.text_input("Album name", search.text[:80], max_chars=80)
        st.caption("New photos that fit will join it by themselves.")
        saving = submit("Save", about=search, type="primary")
    if saving:
        change(bench, "Saving", lambda _: library.save_search(name, search), "Album saved.")
