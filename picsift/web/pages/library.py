"""The Library page: folders, missing and skipped files, background passes and the model."""

from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from picsift.library import Status
from picsift.progress import silent
from picsift.web.pages import library_folders
from picsift.web.parts import dialogs
from picsift.web.parts.actions import button, submit
from picsift.web.parts.text import heading, heading_row, item, notice, rows
from picsift.web.parts.waiting import cached_job_result, change, session_cached
from picsift.web.state.app_state import AppState
from picsift.wording import counted, size, typed_path

_MAX_EXCLUSIONS = 20  # rows, each with a button


def show(app: AppState) -> None:
    status = app.library.status()
    heading("Library", f"Kept in {status.library}")
    with st.container(horizontal=True, key="figures"):
        st.metric("Photos", f"{status.photos:,}", border=True)
        st.metric("Files", f"{status.files:,}", border=True)
        st.metric("Missing", f"{status.missing:,}", border=True)
        disk = st.empty()
    left, right = st.columns([3, 2], gap="large")
    with left:
        library_folders.show(app, status.folders)
        _show_problems(app, status)
    with right:
        _show_passes(app)
        _show_models(app, status)
    # A few more photos are no reason to measure again.
    key = f"{status.photos:.1e}", status.model, len(app.training.models.by_name())
    with disk:
        used = cached_job_result(
            app, "Measuring", key, lambda _: app.library.disk_use(roughly=True), meanwhile=silent
        )
        st.metric("Disk use", size(used), border=True)


def _show_problems(app: AppState, status: Status) -> None:
    if status.missing:
        # The title has no count, because Streamlit closes an expander whose title changes.
        with (listing := st.expander("Missing files", key="missing", on_change="rerun")):
            if listing.open:
                st.caption("They keep their labels, and come back when they are found again.")
                missing = app.library.missing_files()
                rows([(path.name, str(path.parent)) for path in missing])
                if button("Forget the missing files"):
                    dialogs.forget(app, missing)
    if app.indexer.in_cloud:
        notice("Some photos are kept only in the cloud, so picsift has not seen them.")
        if button("Download and add them", icon=":material/cloud_download:"):
            app.indexer.download()
            st.rerun()
    if skipped := app.indexer.skipped:
        with st.expander(f"{counted(len(skipped), 'file')} skipped"):
            rows([(str(path), reason) for path, reason in skipped.items()])
    if status.exclusions or status.forgotten:
        with (listing := st.expander("Left out at your wish", key="left_out", on_change="rerun")):
            if listing.open:
                _show_exclusions(app, status)


def _show_exclusions(app: AppState, status: Status) -> None:
    single = app.library.forgotten_files()
    rules = [*status.exclusions, *((path, "") for path in single)]
    if len(rules) > _MAX_EXCLUSIONS:
        typed = st.text_input("Find by name or folder").strip().casefold()
        rules = [(path, glob) for path, glob in rules if typed in f"{path} {glob}".casefold()]
    for path, glob in rules[:_MAX_EXCLUSIONS]:
        with _row():
            item(glob or path.name, str(path if glob else path.parent))
            if button("Bring back", about=(path, glob), type="tertiary"):
                _bring_back(app, path, glob)
    if more := len(rules[_MAX_EXCLUSIONS:]):
        st.caption(f"And {more:,} more.")
    if gone := status.forgotten - len(single):
        st.caption(f"{counted(gone, 'forgotten file is', 'forgotten files are')} no longer there.")
    if button("Bring back all"):
        app.indexer.clear_exclusions()


def _bring_back(app: AppState, path: Path, glob: str) -> None:
    def bring_back(progress: object) -> None:
        app.library.bring_back(path, glob)
        app.indexer.rescan([path])

    change(app, "Saving", bring_back)


def _show_passes(app: AppState) -> None:
    switches = app.library.passes()
    if switches or app.scheduler.paused:
        with heading_row("passes_title"):
            heading("After photos are added", level=2)
    if app.scheduler.paused:
        notice("The work that follows adding photos has stopped. What it found is kept.")
        if button("Carry on", icon=":material/play_arrow:"):
            app.scheduler.ask()
            st.rerun()
    elif app.scheduler.saving_battery:
        notice("To save the battery, reading text and speech waits until you plug in.")
        if button("Run on battery", icon=":material/play_arrow:"):
            app.scheduler.ignore_battery()
            st.rerun()
    for each in switches:
        with _row():
            item(f"{each.name.capitalize()} · {'on' if each.on else 'off'}", each.about)
            if not each.on and button("Turn on", about=each.name):
                _turn(app, each.name, True)
            if each.on and button("Turn off", about=each.name):
                _turn_off_dialog(app, each.name, each.about)


@st.dialog("Turn this off?")
def _turn_off_dialog(app: AppState, name: str, about: str) -> None:
    """Ask before turning a pass off, since that may delete results that took hours."""
    item(name.capitalize(), about)
    if dialogs.confirm("Turn it off", about=name, cancel="Keep it on"):
        _turn(app, name, False)


def _turn(app: AppState, name: str, on: bool) -> None:
    def turn(progress: object) -> None:
        app.library.turn(name, on)
        app.scheduler.ask()

    change(app, "Saving", turn)


def _show_models(app: AppState, status: Status) -> None:
    with heading_row("model_title"):
        heading("Model", level=2)
    seen = session_cached("models", app.contents(), app.library.models)
    known = {each.name: each.photos for each in seen}
    tuned = [str(each.folder) for each in app.training.models.by_name().values() if each.usable]
    for name in dict.fromkeys([status.model, *known, *tuned]):
        with _row():
            detail = f"Has seen {counted(known[name], 'photo')}" if name in known else ""
            item(Path(name).name, detail)
            if name == status.model:
                st.badge("In use", icon=":material/check:")
            elif button("Use", about=name, type="tertiary"):
                app.use_model(name)
    with st.expander("Use another model"), st.form("model", border=False):
        st.caption("What a model has seen is kept, so switching back costs nothing.")
        other = typed_path(st.text_input("A Hugging Face or OpenCLIP name, or a folder"))
        if submit("Switch") and other:
            app.use_model(other)


def _row() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", wrap=False, border=True)
