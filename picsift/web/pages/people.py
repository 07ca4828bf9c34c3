"""The People page: people grouped by face, and pets and things recognised by appearance."""

import base64
from dataclasses import asdict

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from picsift.library import Person
from picsift.web.pages import people_actions, people_switch, person, recognise
from picsift.web.parts import actions, controls, navigation
from picsift.web.parts.text import heading, heading_row, nothing_yet, showing_errors
from picsift.web.parts.views import view
from picsift.web.parts.waiting import cached_job_result, change, session_cached
from picsift.web.state.addresses import last
from picsift.web.state.app_state import AppState

_VIEWS = {"people": "People", "things": "Pets and things"}
_PAGE = 120  # people shown at a time
_FEW_FACES = 3
_MERGE = {"kind": "merge", "label": "Merge", "icon": "merge"}
_HIDE = {"kind": "hide", "label": "Hide", "icon": "visibility_off"}
_SHOW = {"kind": "show", "label": "Bring back", "icon": "visibility"}


def show(app: AppState) -> None:
    parameters, on = navigation.parameters(), app.library.face_status().on
    bar = heading_row("summary")
    with bar:
        if on and any(last(parameters, name) for name in ("person", "face", "picture")):
            controls.link("All people", "arrow_back", {"person": [], "face": [], "picture": []})
            chosen = "people"
        else:
            chosen = controls.segments("view", "View", _VIEWS)
        st.space("stretch")
    if chosen == "things":
        recognise.show(app)
    elif not on:
        people_switch.show_turn_on(app)
    else:
        with bar:
            _undo_button(app)
        if last(parameters, "person") or last(parameters, "face"):
            person.show(app, parameters, bar)
        elif picture := last(parameters, "picture"):
            _show_faces_in(app, picture)
        else:
            _show_everyone(app, bar)


def _undo_button(app: AppState) -> None:
    latest = app.library.latest_decision()
    if latest and actions.button("Undo", about=latest.id, icon=":material/undo:", type="tertiary"):
        change(app, "Undoing", lambda _: people_actions.undo(app, latest.id))


def _show_everyone(app: AppState, bar: DeltaGenerator) -> None:
    library, revision = app.library, app.revision() + app.library.face_status().revision
    shown, hidden = session_cached(
        "people", revision, lambda: (library.people(), library.people(hidden=True))
    )
    lists = {
        "often": [each for each in shown if each.name or each.photos > 1],
        "once": [each for each in shown if not each.name and each.photos == 1],
        "hidden": hidden,
    }
    titles = {"often": "Familiar", "once": "Seen once", "hidden": "Hidden"}
    offered = {key: title for key, title in titles.items() if lists[key]}
    with bar:
        chosen = next(iter(offered), "often")
        if len(offered) > 1:
            chosen = controls.segments("show", "Show", offered)
        people_switch.show_menu(app)
    if not offered:
        people_switch.show_nobody_found(app)
        return
    question = st.container()
    count: int = st.session_state.get("people_shown", _PAGE)
    action = view(
        "people",
        people=[asdict(each) for each in lists[chosen][:count]],
        more=len(lists[chosen]) > count,
        names=people_actions.names(app),
        actions=[_SHOW] if chosen == "hidden" else [_MERGE, _HIDE],
    )
    if action and action["kind"] == "more":
        st.session_state.people_shown = count + _PAGE
        st.rerun()
    elif action:
        people_actions.carry_out(app, action)
    if chosen == "often":
        with question:
            _suggest_merge(app, revision)


def _suggest_merge(app: AppState, revision: str) -> None:
    pairs = session_cached("likely merges", revision, app.library.likely_merges)
    skipped: set[tuple[int, ...]] = st.session_state.setdefault("skipped_merges", set())
    pair = next((pair for pair in pairs if (pair[0].id, pair[1].id) not in skipped), None)
    if pair is None:
        return
    sides = session_cached(
        "same person", (revision, pair), lambda: [_with_sample_faces(app, p) for p in pair]
    )
    if action := view("same_person", pair=sides):
        if action["kind"] == "skip":
            skipped.add(tuple(action["people"]))
            st.rerun()
        people_actions.carry_out(app, action)


def _with_sample_faces(app: AppState, one: Person) -> dict[str, object]:
    """Return a person with their best face and a few others from across the years."""
    others = [face.id for face in app.library.faces_of([one.id]) if face.id != one.cover]
    spread = others[:: max(1, len(others) // (_FEW_FACES - 1))]
    return asdict(one) | {"faces": [one.cover, *spread][:_FEW_FACES]}


def _show_faces_in(app: AppState, picture: str) -> None:
    with showing_errors():
        path = app.pictures.get(picture).path
        found = cached_job_result(
            app,
            "Looking for faces",
            (picture, app.revision()),
            lambda progress: app.library.who_is(path, progress=progress),
        )
        if not found:
            nothing_yet("face", "No face in this picture", "Try one in which the face is larger.")
            return
        heading("In this picture", "It has not been added to the library.")
        matches = [
            {
                "picture": f"data:image/webp;base64,{base64.b64encode(each.portrait).decode()}",
                "person": each.person and asdict(each.person),
            }
            for each in found
        ]
        view("who_is", found=matches)
