"""Take photos out of the app: as a zip, or into a folder on this computer."""

import secrets
from collections.abc import Callable, Hashable, Sequence
from urllib.parse import urlencode

import streamlit as st

from picsift.library import File
from picsift.store.file_names import safe_name
from picsift.web.background.jobs import Job
from picsift.web.parts.actions import button
from picsift.web.parts.role import is_reader
from picsift.web.parts.text import heading, showing_errors
from picsift.web.parts.views import view
from picsift.web.state.app_state import AppState
from picsift.wording import counted, size, typed_path


def button_for(
    app: AppState, name: str, chosen: Callable[[], Sequence[object]], *, about: Hashable = None
) -> None:
    """Draw a Download button. `chosen` is called on a click, and returns ids or results."""
    style = {"icon": ":material/download:", "type": "tertiary"}
    if button("Download", about=(name, about), for_readers=True, **style):
        open_dialog(app, name, chosen())


def open_dialog(app: AppState, name: str, chosen: Sequence[object]) -> None:
    """Open the download dialog for the chosen photos."""
    files, key = app.library.originals(chosen, companions=False), secrets.token_hex(8)
    app.downloads.put(key, files)
    _dialog(app, safe_name(name[:60]), files, key)


@st.dialog("Download")
def _dialog(app: AppState, name: str, files: Sequence[File], key: str) -> None:
    total = sum(file.size for file in app.library.originals(files))
    heading(counted(len(files), "photo"), f"The originals take up {size(total)}.")
    jpeg = st.checkbox("Convert HEIC, RAW and other formats to JPEG")
    places = not st.checkbox("Leave out where they were taken")
    query = urlencode({"name": name, "jpeg": int(jpeg), "places": int(places)})
    view("download", address=f"/page/downloads/{key}?{query}")
    if is_reader():
        return
    typed = st.text_input("Or copy them to a folder on this computer", f"~/Downloads/{name}")
    to = typed_path(typed)

    def copy(job: Job[None]) -> None:
        written = app.library.copy(files, to, jpeg=jpeg, places=places, progress=job.report)
        job.details = written.notes
        job.message = f"Copied {counted(written.total or 0, 'file')} to {to}."

    with showing_errors():
        if button("Copy", about=key, icon=":material/drive_file_move:", disabled=not to.strip()):
            app.jobs.add(Job("Copying photos", copy))
            st.rerun()
