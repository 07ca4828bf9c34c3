"""What the library holds, and where: folders, missing and skipped files, the model, disk use."""

from pathlib import Path

import streamlit as st

from picsift.library import Status
from picsift.web.parts import dialogs
from picsift.web.parts.text import heading, item, notice, rows
from picsift.web.parts.waiting import change, computed
from picsift.web.wording import counted, legible, size, typed_path
from picsift.web.workbench import Workbench


def show(bench: Workbench) -> None:
    status = bench.library.status()
    heading("Library", f"Kept in {status.library}")
    with st.container(horizontal=True, key="figures"):
        st.metric("Photos", f"{status.photos:,}", border=True)
        st.metric("Files", f"{status.files:,}", border=True)
        st.metric("Missing", f"{status.missing:,}", border=True)
        disk = st.empty()
    left, right = st.columns([3, 2], gap="large")
    with left:
        _folders(bench, status)
        _problems(bench, status)
    with right:
        _models(bench, status)
    key = bench.contents(), len(bench.training.models())
    with disk:
        used = computed(bench, "Measuring", key, lambda _: bench.library.disk_use())
        st.metric("Disk use", size(used), border=True)


def _folders(bench: Workbench, status: Status) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        heading("Folders", level=2)
        if st.button("Look for changes", icon=":material/refresh:", disabled=not status.folders):
            bench.intake.rescan()
        if st.button("Add a folder", icon=":material/create_new_folder:"):
            dialogs.add_folder(bench)
    if bench.intake.paused:
        notice("You stopped indexing, so new photos wait until you choose “Look for changes”.")
    if not status.folders:
        st.caption("None yet.")
    for folder in status.folders:
        with _row():
            name = "Dropped photos" if folder == bench.library.dropped_folder else folder.name
            item(name or str(folder), f"{folder}{'' if folder.exists() else ' (not connected)'}")
            if st.button("Forget", type="tertiary", key=f"forget.{hash(folder)}"):
                dialogs.forget(bench, [folder])


def _problems(bench: Workbench, status: Status) -> None:
    library = bench.library
    if status.missing:
        with st.expander(f"{counted(status.missing, 'file')} missing"):
            st.caption("They keep their labels, and come back when they are found again.")
            missing = library.missing_files()
            rows([(path.name, str(path.parent)) for path in missing])
            if st.button("Forget the missing files"):
                dialogs.forget(bench, missing)
    if skipped := bench.intake.skipped:
        with st.expander(f"{counted(len(skipped), 'file')} skipped"):
            rows([(str(path), reason) for path, reason in skipped.items()])
    if status.exclusions:
        with st.expander("Left out at your wish"):
            rows([(glob or path.name, str(path)) for path, glob in status.exclusions])
            if st.button("Take these in again", disabled=not status.folders):
                change(
                    bench,
                    "Adding photos",
                    lambda told: library.index(reset_exclusions=True, progress=told),
                    "Nothing is left out now.",
                )


def _models(bench: Workbench, status: Status) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="model_title"):
        heading("Model", level=2)
    known = {each.name: each.photos for each in bench.library.models()}
    tuned = [str(folder) for folder in bench.training.models().values()]
    for name in dict.fromkeys([status.model, *known, *tuned]):
        with _row():
            item(
                Path(name).name,
                f"Has seen {counted(known[name], 'photo')}" if name in known else "",
            )
            if name == status.model:
                st.badge("In use", icon=":material/check:")
            elif st.button("Use", type="tertiary", key=f"use.{hash(legible(name))}"):
                bench.use_model(name)
    with st.expander("Use another model"), st.form("model", border=False):
        st.caption("What a model has seen is kept, so switching back costs nothing.")
        other = typed_path(st.text_input("A Hugging Face or OpenCLIP name, or a folder"))
        if st.form_submit_button("Switch") and other:
            bench.use_model(other)


def _row() -> "st.delta_generator.DeltaGenerator":
    return st.container(horizontal=True, vertical_alignment="center", wrap=False, border=True)
