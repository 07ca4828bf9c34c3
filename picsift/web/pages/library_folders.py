"""The library's folders as a tree. Each, however deep, can be shown or forgotten."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from picsift.library import Library
from picsift.web.parts import dialogs
from picsift.web.parts.actions import button
from picsift.web.parts.text import heading, heading_row, notice
from picsift.web.parts.views import view
from picsift.web.state.app_state import AppState
from picsift.web.state.filter_controls import folder_name
from picsift.wording import legible


def show(app: AppState, folders: Sequence[Path]) -> None:
    with heading_row():
        heading("Folders", level=2)
        if button("Look for changes", icon=":material/refresh:", disabled=not folders):
            app.indexer.rescan()
            app.scheduler.ask()
        if button("Add a folder", icon=":material/create_new_folder:"):
            dialogs.add_folder(app)
    if app.indexer.paused:
        notice("You stopped indexing, so new photos wait until you choose “Look for changes”.")
    if not folders:
        st.caption("None yet.")
        return
    opened: set[Path] = st.session_state.setdefault("opened_folders", set())
    if action := view("folder_tree", rows=list(_rows(app.library, folders, opened))):
        folder = Path(action["path"])
        if action["kind"] == "forget":
            dialogs.forget(app, [folder])
        else:
            opened ^= {folder}
            st.rerun()


def _rows(
    library: Library, folders: Sequence[Path], opened: set[Path], depth: int = 0
) -> Iterator[dict[str, Any]]:
    for folder in folders:
        row = {"path": str(folder), "name": folder_name(library, folder), "depth": depth}
        if depth == 0:
            row["detail"] = legible(folder) + ("" if os.path.exists(folder) else " (not connected)")
        inside = library.subfolders(folder, hidden=True) if folder in opened else None
        yield row | {"open": inside is not None, "bare": inside == []}
        yield from _rows(library, inside or [], opened, depth + 1)
