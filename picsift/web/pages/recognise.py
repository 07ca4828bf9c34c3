"""Enrol groups from a few photos each, find their other photos, and compare two."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import streamlit as st

from picsift.errors import InputError
from picsift.library import FALSE_ACCEPTS, GROUPS, Group, Identity, Library, Results
from picsift.progress import OnProgress
from picsift.web.background.jobs import Done
from picsift.web.parts import dialogs
from picsift.web.parts.actions import button, submit
from picsift.web.parts.grid import TileSpec, grid, tiles_of
from picsift.web.parts.text import heading, notice, notices, rows, showing_errors
from picsift.web.parts.views import view
from picsift.web.parts.waiting import cached_job_result, change, session_cached
from picsift.web.state.app_state import AppState
from picsift.web.state.feeds import Feed
from picsift.wording import counted

# False-accept rates are shown as words, because with few groups they are only approximate.
_RATES = {0.001: "Strict", FALSE_ACCEPTS: "Usual", 0.05: "Generous", 0.2: "Loose"}
_OFFERED = 600  # photos to choose from; a search reaches the others
# What can be shown besides one group. No group's name has a line break.
_CHOOSE, _UNKNOWN = "\nchoose", "\nunknown"
_ENROL = {"kind": "enrol", "label": "Enrol", "icon": "check"}
_COMPARE = {"kind": "compare", "label": "Same thing?", "icon": "rule"}
_REJECT = {"kind": "reject", "label": "Not this one", "icon": "thumb_down"}
_UNENROL = {"kind": "unenrol", "label": "Unenrol", "icon": "label_off"}


def show(app: AppState) -> None:
    left, main = st.columns([1, 3], gap="large")
    side = left.container(key="side")  # the list of groups fits itself to this
    with side:
        heading("Recognise", "The same dog, product or print, from a few photos of each.")
        options = _options(app.library)
    groups, found = app.library.groups(options["among"]), Results[Identity]([])
    key = *options.values(), app.revision()
    with main, st.container(key="progress"), showing_errors():
        if groups:
            found = cached_job_result(
                app,
                "Recognising",
                key,
                lambda progress: app.library.identify(**options, progress=progress),
            )
            notices(found.notes)
    with side:
        members = session_cached("members", key, lambda: _members(groups, found))
        shown = _group_list(members)
    with main, showing_errors():
        text, in_group = _headline(shown, members), shown not in (_CHOOSE, _UNKNOWN)
        if in_group:
            _group_controls(app, shown, options["among"])
        listed = _choices(app.library, text, groups) if shown == _CHOOSE else members[shown].items()
        place = options["among"], shown, text
        feed = session_cached(
            "recognised", (key, place), lambda: Feed(tiles_of(app.library, listed))
        )
        actions = [_ENROL, *[_REJECT] * in_group, _COMPARE, *[_UNENROL] * bool(groups)]
        if action := grid(app, feed, place=place, actions=actions):
            ids, among = action["ids"], options["among"]
            if action["kind"] == "enrol":
                _enrol(app, ids, among, [group.name for group in groups], shown)
            elif action["kind"] == "compare":
                _compare(app.library, ids, options)
            elif action["kind"] == "reject":
                change(app, "Learning", lambda _: _reject(app.library, shown, ids, among))
            else:
                change(app, "Learning", lambda _: _unenrol(app.library, ids, among))


def _reject(library: Library, group: str, ids: list[int], among: str) -> Done | str:
    step = library.reject(group, ids, among=among)
    if not step.photos:
        return f"Nothing changed: each was marked as not “{group}” already."
    message = f"Took {counted(step.photos, 'photo')} out of “{group}”."
    return Done(message, partial(library.undo, step))


def _unenrol(library: Library, ids: list[int], among: str) -> Done | str:
    enrolled = {i for group in library.groups(among) for i in group.photo_ids}.intersection(ids)
    if not enrolled:
        return "Nothing changed: no enrolled photo was selected."
    step = library.unenrol(enrolled, into=among)
    return Done(f"Unenrolled {counted(step.photos, 'photo')}.", partial(library.undo, step))


def _group_controls(app: AppState, group: str, among: str) -> None:
    def rename(name: str, _: OnProgress) -> Done | str:
        if name == group:
            return f"Nothing changed: it is called “{group}” already."
        step = library.rename_label(among, group, name)
        return Done(f"Renamed “{group}” to “{name}”.", partial(library.undo, step))

    def remove(progress: OnProgress) -> Done:
        step = library.remove_labels(among, group, progress=progress)
        return Done(f"Removed “{group}”. Its photos stay.", partial(library.undo, step))

    library, about = app.library, (among, group)
    with st.container(horizontal=True):
        name = dialogs.rename_form("Name", group, about=about)
        removing = button("Remove", about=about, icon=":material/delete:", type="tertiary")
    if name is not None:
        st.session_state.shown_group = [group, name.strip()]
        change(app, "Renaming", partial(rename, name.strip()))
    elif removing:
        change(app, "Removing", remove)


def _options(library: Library) -> dict[str, Any]:
    sets = list(dict.fromkeys([GROUPS, *(each.name for each in library.label_sets())]))
    among = GROUPS
    if len(sets) > 1:
        hint = "The confirmed photos of a label set are enrolled groups too."
        among = st.selectbox("Set", sets, help=hint, key="among", persist_state="session")
    rate = st.select_slider(
        "Matching",
        list(_RATES),
        FALSE_ACCEPTS,
        format_func=_RATES.__getitem__,
        help="A looser one finds more, and lets in more strangers. Filters and exports use Usual.",
        key="false_accepts",
        persist_state="session",
    )
    return {"among": among, "false_accepts": rate}


def _members(groups: Sequence[Group], found: Sequence[Identity]) -> dict[str, dict[int, Any]]:
    """Return each group's tiles by id: enrolled photos, then recognised ones by falling score."""
    members = {g.name: {i: {"badge": "Enrolled"} for i in g.photo_ids} for g in groups}
    enrolled = {i for group in groups for i in group.photo_ids}
    for each in sorted(found, key=lambda each: -each.score):
        if each.id is not None and each.id not in enrolled:
            hint = f"{each.score:.2f}" if each.group else f"{each.nearest}?"
            members.setdefault(each.group or _UNKNOWN, {})[each.id] = {"badge": hint}
    return members


def _group_list(members: dict[str, dict[int, Any]]) -> str:
    # A group that is being renamed is shown under whichever of its names it has by now.
    wanted: list[str] = st.session_state.get("shown_group", [])
    shown = next((name for name in wanted if name in members), _CHOOSE)
    lines: list[dict[str, Any]] = [{"key": _CHOOSE, "title": "Choose photos", "icon": "apps"}]
    for name, photos in members.items():
        title = "Unknown" if name == _UNKNOWN else name
        lines.append({"key": name, "title": title, "count": len(photos)})
    if chosen := view("tally", rows=lines, chosen=shown):
        st.session_state.shown_group = [chosen["key"]]
        st.rerun()
    return shown


def _headline(shown: str, members: dict[str, dict[int, Any]]) -> str:
    """Draw the heading, and return the search text that narrows down the photos to choose."""
    if shown == _CHOOSE:
        hint = "Select a few photos of one thing and enrol them, or select two to compare."
        heading("Choose photos", hint)
        words = st.text_input(
            "Find", type="search", placeholder="Describe the photos", label_visibility="collapsed"
        )
        return words.strip()
    count = counted(len(members[shown]), "photo")
    if shown == _UNKNOWN:
        heading("Unknown", f"{count}. The near misses come first.")
    else:
        heading(shown, f"{count}. Enrol more or reject some, and it learns.")
    return ""


def _choices(library: Library, text: str, groups: Sequence[Group]) -> Iterator[TileSpec]:
    names = {i: group.name for group in groups for i in group.photo_ids}
    if text:
        photos = [hit.photo for hit in library.search(text, limit=_OFFERED)]
    else:
        photos = library.browse(limit=_OFFERED)
    yield from ((photo.id, {"badge": names.get(photo.id)}) for photo in photos)


@st.dialog("Enrol photos")
def _enrol(app: AppState, ids: list[int], among: str, names: list[str], shown: str) -> None:
    def enrol(progress: OnProgress) -> Done | str:
        library = app.library
        before = library.undoable()[:1]
        notes = library.enrol(name, ids, into=among, progress=progress).notes
        if (latest := library.undoable()[:1]) == before:
            return f"Nothing changed: each was enrolled as “{name}” already."
        message = f"Enrolled {counted(latest[0].photos, 'photo')} as “{name}”."
        return Done(" ".join([message, *notes[:3]]), partial(library.undo, latest[0]))

    with st.form("enrol", border=False):
        name = st.text_input("New group", placeholder="e.g. Rex", max_chars=80).strip()
        if names:
            first = names.index(shown) if shown in names else None
            known = st.selectbox("Or one that you have", names, index=first)
            name = name or known or ""
        confirmed = submit(
            f"Enrol {counted(len(ids), 'photo')}", about=(among, *ids), type="primary"
        )
    if confirmed and not name:
        notice("Give the group a name.", "error")
    elif confirmed:
        change(app, "Enrolling", enrol)


@st.dialog("The same thing?", width="medium")
def _compare(library: Library, ids: list[int], options: dict[str, Any]) -> None:
    with showing_errors():
        if len(ids) != 2:
            raise InputError("Select exactly two photos to compare.")
        for column, photo_id in zip(st.columns(2), ids, strict=True):
            column.image(library.thumbnail(photo_id), width="stretch")
        answer = library.verify(ids[0], ids[1], **options)
        reason = f"{answer.reason[0].upper()}{answer.reason[1:]}."
        heading("The same" if answer.same else "Different", reason, level=2)
        notices(answer.notes)
        if answer.groups:
            return
        rows(
            [
                (
                    f"Above {each.score:.2f}, up to {100 * each.false_accepts:.2g}% of others pass",
                    f"and {each.true_accepts:.0%} of the same" if each.true_accepts else "",
                )
                for each in answer.trade_off
            ]
        )
