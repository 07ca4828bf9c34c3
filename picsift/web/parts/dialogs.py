"""The dialogs and forms that several pages share."""

import os
from collections.abc import Hashable, Sequence
from contextlib import suppress
from pathlib import Path

import streamlit as st

from picsift.adding.uploads import DROPPED_TABLES
from picsift.web.parts.actions import button, submit
from picsift.web.parts.role import is_reader
from picsift.web.parts.text import rows, showing_errors
from picsift.web.parts.views import view
from picsift.web.parts.waiting import change
from picsift.web.state.app_state import AppState
from picsift.web.state.filter_controls import folder_name
from picsift.wording import counted, legible, typed_path

_MAX_LISTED = 500


@st.dialog("Add a folder", width="medium")
def add_folder(app: AppState) -> None:
    st.caption(
        "Its photos stay where they are, and picsift keeps watch for new ones. "
        "A table brings in the photos that it names."
    )
    typed = browse_folders()
    exclude = st.text_input("Leave out", placeholder="Screenshots, *.png (optional)")
    with showing_errors():
        if button("Add this table" if os.path.isfile(typed) else "Add this folder", type="primary"):
            globs = [glob.strip() for glob in exclude.split(",") if glob.strip()]
            app.indexer.add(app.indexer.checked(typed), globs)
            st.rerun()


def browse_folders() -> str:
    """Draw a folder browser inside a dialog, and return the folder or table that it is at."""
    pictures = Path.home() / "Pictures"
    st.session_state.setdefault("folder", legible(pictures if pictures.is_dir() else Path.home()))
    if opened := st.session_state.pop("opened_folder", None):
        st.session_state.folder = opened
    typed = typed_path(st.text_input("Folder", key="folder"))
    if chosen := view("folders", folders=_entries_of(Path(os.path.expanduser(typed)))):
        st.session_state.opened_folder = chosen["path"]
        st.rerun(scope="fragment")
    return typed


def _entries_of(folder: Path) -> list[dict[str, str]]:
    """Return the entries of the folder browser: the parent, then subfolders and tables."""
    names, tables = [], []
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        shown = [each for each in entries if not each.name.startswith((".", "~$"))]
        names = [each.name for each in shown if each.is_dir()]
        tables = [each.name for each in shown if each.name.lower().endswith(DROPPED_TABLES)]
    inside = [
        {"name": legible(name), "path": legible(folder / name), "icon": icon}
        for icon, listed in (("folder", names), ("table", tables))
        for name in sorted(listed, key=str.casefold)[:_MAX_LISTED]
    ]
    up = {"name": "Up one level", "path": legible(folder.parent), "icon": "arrow_upward"}
    return inside if folder == folder.parent else [up, *inside]


@st.dialog("Forget these?")
def forget(app: AppState, paths: Sequence[Path]) -> None:
    rows([(folder_name(app.library, path), str(path.parent)) for path in paths])
    st.caption("They leave the library along with their labels. No file is deleted.")
    if confirm("Forget", about=paths):
        change(app, "Forgetting", lambda _: f"Forgot {counted(app.library.forget(paths), 'file')}.")


def confirm(label: str, *, about: Hashable = None, cancel: str = "Keep") -> bool:
    """Draw a dialog's two buttons, and return whether `label` was clicked. `cancel` closes it."""
    with st.container(horizontal=True):
        confirmed = button(label, about=about, type="primary")
        if st.button(cancel):
            st.rerun()
    return confirmed


def rename_form(
    label: str, name: str, *, about: Hashable, hint: str = "", max_chars: int = 80
) -> str | None:
    """Draw a Rename button that opens a form, and return the new name once it is submitted."""
    if is_reader():
        return None
    # The keys follow `about`, so that the form closes and empties when that changes.
    with (
        st.popover("Rename", icon=":material/edit:", type="tertiary", key=f"naming.{hash(about)}"),
        st.form(f"rename.{hash(about)}", border=False),
    ):
        typed = st.text_input(label, name, max_chars=max_chars)
        if hint:
            st.caption(hint)
        return typed if submit("Use this name", about=about, type="primary") else None
