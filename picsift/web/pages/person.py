"""One person's faces, or one face that has no person yet."""

from dataclasses import asdict

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from picsift.errors import InputError
from picsift.library import Person
from picsift.web.pages import people_actions
from picsift.web.parts import actions, download
from picsift.web.parts.grid import grid, tiles_of
from picsift.web.parts.text import nothing_yet, notice
from picsift.web.parts.views import view
from picsift.web.parts.waiting import session_cached
from picsift.web.state.addresses import Parameters, last, whole_number
from picsift.web.state.app_state import AppState
from picsift.web.state.feeds import Feed
from picsift.wording import counted

_REJECT = {"kind": "reject", "label": "Not this person", "icon": "person_off"}
_OTHER = {"kind": "other", "label": "Someone else", "icon": "person_edit"}


def show(app: AppState, parameters: Parameters, bar: DeltaGenerator) -> None:
    library = app.library
    if who := last(parameters, "person"):
        try:
            person = library.person(who)
        except InputError:  # as when their last face has just been taken from them
            nothing_yet("person_off", "Nobody here", "No face in the library is this person's.")
        else:
            _show_person(app, person, bar)
        return
    face = library.face(whole_number(last(parameters, "face"), "face"))
    if face.person:
        _show_person(app, library.person(face.person), bar)
        return
    detail = "This face is too small, blurred or turned away to be placed by itself."
    names = people_actions.names(app)
    if action := view("person", person={"cover": face.id}, detail=detail, names=names):
        people_actions.carry_out(app, action | {"kind": "name_faces", "faces": [face.id]})


def _show_person(app: AppState, person: Person, bar: DeltaGenerator) -> None:
    def photo_ids() -> list[int]:
        return [face.photo_id for face in app.library.faces_of([person.id])]

    def tiles() -> Feed:
        faces = app.library.faces_of([person.id])
        listed = ((face.photo_id, {"face": face.id, "at": face.at}) for face in faces)
        return Feed(tiles_of(app.library, listed))

    detail = f"{counted(person.photos, 'photo')}. Select any faces that are someone else's."
    names = people_actions.names(app)
    if action := view("person", person=asdict(person), detail=detail, names=names):
        people_actions.carry_out(app, action)
    with bar:
        download.button_for(app, person.name or "Photos", photo_ids, about=person.id)
    feed = session_cached("faces", (person.id, app.revision()), tiles)
    if action := grid(app, feed, place=person.id, actions=[_REJECT, _OTHER], style="faces"):
        if action["kind"] == "other":
            others = [name for name in names if name != person.name]
            _someone_else(app, person.id, action["faces"], others)
        else:
            people_actions.carry_out(app, action | {"people": [person.id]})


@st.dialog("Who is this?")
def _someone_else(app: AppState, person: int, faces: list[int], names: list[str]) -> None:
    with st.form("someone_else", border=False):
        name = st.selectbox(
            "Name", names, index=None, placeholder="Choose or type one", accept_new_options=True
        )
        confirmed = actions.submit(
            f"Move {counted(len(faces), 'face')}", about=tuple(faces), type="primary"
        )
    if confirmed and not name:
        notice("Give a name.", "error")
    elif confirmed:
        action = {"kind": "other", "person": person, "faces": faces, "name": name}
        people_actions.carry_out(app, action)
