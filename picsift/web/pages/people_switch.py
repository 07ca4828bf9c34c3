"""The People page's controls that turn faces on and off, its empty states and its menu."""

import streamlit as st

from picsift.progress import OnProgress
from picsift.web.parts import actions, dialogs
from picsift.web.parts.text import nothing_yet, notice
from picsift.web.parts.views import view
from picsift.web.parts.waiting import change
from picsift.web.state.app_state import AppState
from picsift.wording import counted


def show_turn_on(app: AppState) -> None:
    def turn_on(progress: OnProgress) -> None:
        app.library.find_people(wait=False, progress=progress)
        app.scheduler.ask()

    nothing_yet("group", "Find the people in your photos", "Name each once, and search for them.")
    with st.container(key="consent", horizontal_alignment="center"):
        notice(" ".join(app.library.face_terms()))
        if actions.button("Find people", type="primary", icon=":material/face:"):
            change(app, "Getting the face models", turn_on)


def show_nobody_found(app: AppState) -> None:
    waiting = app.library.face_status().waiting
    if waiting and app.scheduler.paused:
        title, hint = "Nobody found yet", "Looking has stopped. Carry on from the Library page."
    elif waiting:
        title, hint = "Looking for faces", "People appear here as they are found."
    else:
        title, hint = "Nobody found", "No photo shows a face clearly. New ones are looked at."
    nothing_yet("face", title, hint)


def show_menu(app: AppState) -> None:
    def export(_: OnProgress) -> str:
        written = app.library.export_people()
        return " ".join([f"Wrote {counted(len(written), 'sidecar')}.", *written.notes[:3]])

    action = view("people_menu", width="content")
    if action and action["kind"] == "export":
        change(app, "Writing sidecars", export)
    elif action:
        _turn_off(app)


@st.dialog("Turn faces off?")
def _turn_off(app: AppState) -> None:
    st.caption("All that was kept of each face is deleted. Your photos are not touched.")
    names = st.checkbox("Delete the names and corrections too")
    if dialogs.confirm("Turn off and delete"):
        done = "Faces are off, and deleted."
        change(app, "Deleting faces", lambda _: app.library.forget_faces(names=names), done)
