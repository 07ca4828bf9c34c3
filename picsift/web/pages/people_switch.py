"""Turn faces on and off, and the other things that the People page seldom needs."""

import streamlit as st

from picsift.progress import OnProgress
from picsift.web.parts import actions
from picsift.web.parts.text import nothing_yet, notice
from picsift.web.parts.views import view
from picsift.web.parts.waiting import change
from picsift.web.state.app_state import AppState
from picsift.wording import counted


def offer(app: AppState) -> None:
    def turn_on(progress: OnProgress) -> None:
        app.library.find_people(wait=False, progress=progress)
        app.scheduler.ask()

    nothing_yet("group", "Find the people in your photos", "Name each once, and search for them.")
    with st.container(key="consent", horizontal_alignment="center"):
        notice(" ".join(app.library.face_terms()))
        if actions.button("Find people", type="primary", icon=":material/face:"):
            change(app, "Getting the face models", turn_on)


def nobody_yet(app: AppState) -> None:
    waiting = app.library.face_status().waiting
    if waiting and app.scheduler.paused:
        nothing_yet(
            "face", "Nobody found yet", "Looking has stopped. Carry on from the Library page."
        )
    elif waiting:
        nothing_yet("face", "Looking for faces", "People appear here as they are found.")
    else:
        nothing_yet(
            "face", "Nobody found", "No photo shows a face clearly. New ones are looked at."
        )


def more(app: AppState) -> None:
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
    with st.container(horizontal=True):
        sure = actions.button("Turn off and delete", type="primary")
        if st.button("Keep"):
            st.rerun()
    if sure:
        done = "Faces are off, and deleted."
        change(app, "Deleting faces", lambda _: app.library.forget_faces(names=names), done)
