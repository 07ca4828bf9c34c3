"""Teach the model your own captions, and see whether that helped."""

import os
import time
from collections.abc import Hashable
from itertools import count
from typing import TYPE_CHECKING, Any

import streamlit as st

from picsift.embedder.locate import loadable_name
from picsift.embedder.storage import digest
from picsift.library import CAPTIONED, CONFIRMED, with_library_data
from picsift.progress import OnProgress
from picsift.web.background.training import TrainingRequest
from picsift.web.pages import finetune_results
from picsift.web.parts.actions import button
from picsift.web.parts.dialogs import browse_folders
from picsift.web.parts.text import heading, item, notice, rows, showing_errors
from picsift.web.parts.waiting import abandon, cached_job_result, session_cached
from picsift.web.state.app_state import AppState
from picsift.wording import counted, typed_path

if TYPE_CHECKING:
    from picsift.finetune import DataCheck

_METHODS = {
    "adapter": ("Quick", "Learns your words in minutes. Your library is not indexed again."),
    "lora": ("Deep (LoRA)", "Also changes how photos are seen. Slow without a graphics card."),
    "full": ("Whole model", "For very many photos and a graphics card."),
}
_OBJECTIVES = {
    "": "Whatever the data can teach",
    "groups": "Which photos are of one group",
    "photos": "To know a photo from a part of it",
}
_SPLITS = {"train": "to learn from", "val": "for validation", "test": "for the final test"}


def show(app: AppState) -> None:
    side, main = st.columns([1, 2], gap="large")
    with side:
        heading("Fine-tune", "Teach search your own words, or what “similar” means to you.")
        data, objective = _data_form(app)
        with st.container(horizontal=True):
            if button("Check the data"):  # again, since the files may have been fixed
                st.session_state.checked_at = time.time()
                st.session_state.pop("started", None)
            auditing = button("Audit", help="Look for wrong labels and captions, and for leaks.")
        # A check, a score or an audit belongs to exactly this source and these columns.
        key = digest([data, st.session_state.setdefault("checked_at", time.time())])
        if auditing:
            st.session_state.audited = key
        audited = bool(data["source"]) and st.session_state.get("audited") == key
        if auditing and not data["source"]:
            notice("Name a folder or a table first.", "error")
    setting_up = data["source"] and not audited and st.session_state.get("started") != key
    if setting_up:
        with main, st.container(border=True), showing_errors():
            _training_form(app, data, objective, key)
    with main, showing_errors():
        if audited:
            model = app.library.revision().model
            finetune_results.audit(app, data, digest([key, model]))
        else:
            abandon(finetune_results.AUDITING)
            finetune_results.show(app, introduced=bool(setting_up))


def _data_form(app: AppState) -> tuple[dict[str, Any], str | None]:
    """Draw the data source's controls, and return the fields of `Data` and the objective."""
    state = st.session_state
    captioned = session_cached("captioned", app.revision(), app.library.count_captioned)
    label = f"Use the library's {counted(captioned, 'captioned photo')}"
    if captioned and button(label, icon=":material/photo_library:", width="stretch"):
        state.picked_source = CAPTIONED
    if button("Choose a folder or a table", icon=":material/folder_open:", width="stretch"):
        _browse()
    if picked := state.pop("picked_source", None):
        state.update(typed_source=picked, taught_set=None)
    source = st.text_input(
        "Photos to learn from",
        key="typed_source",
        on_change=lambda: state.update(taught_set=None),
        placeholder="Or type a path",
        help="A table of photos and captions, or a folder with one or with a text file beside each "
        "photo; COCO JSON; Parquet; or hf:owner/name for a Hugging Face data set. "
        "Without captions: a folder for each group, or just photos.",
    )
    source = typed_path(source)
    if sets := [each.name for each in app.library.label_sets()]:
        taught = st.selectbox(
            "Or what you confirmed in a set",
            sets,
            index=None,
            placeholder="Choose a label set",
            key="taught_set",
            on_change=lambda: state.update(typed_source=""),
        )
        source = source or (f"{CONFIRMED}{taught}" if taught else "")
    teach = st.selectbox("Learn", _OBJECTIVES, format_func=lambda each: _OBJECTIVES[each])
    with st.expander("Name the table's columns"):
        fields: dict[str, Any] = {
            f"{name}_column": st.text_input(name.title(), placeholder="Automatic") or None
            for name in ("photo", "caption", "label", "split")
        }
    return fields | {"source": source}, teach or None


@st.dialog("Choose a folder or a table", width="medium")
def _browse() -> None:
    path = browse_folders()
    if button("Use this table" if os.path.isfile(path) else "Use this folder", type="primary"):
        st.session_state.picked_source = path
        st.rerun()


def _training_form(app: AppState, data: dict[str, Any], objective: str | None, key: str) -> None:
    from picsift.finetune import Data, check_data  # brings in SciPy, which only this page needs

    model = app.library.revision().model
    options: dict[str, Any] = {"objective": objective}

    def checked(progress: OnProgress) -> "DataCheck":
        read = with_library_data(Data(**data), app.library.folder, model=model)
        return check_data(read, progress=progress, objective=objective)

    check = cached_job_result(app, "Checking", (key, objective), checked)
    _check(check)
    if check.kind == "captions":
        if st.toggle("Score the current model first"):
            _scores(app, data, key, "all" if check.cross_validated else "test")
        options |= _method_form()
        if check.cross_validated and options["method"] == "adapter":
            notice("This set is small, so every photo also gets a turn in the test.")
    else:
        notice(f"Read as {check.read_as}: this learns which photos are similar, not new words.")
    taken = {*app.training.models.by_name(), *(o.name for o in app.training.unfinished())}
    free = next(name for n in count(1) if (name := f"My model {n}") not in taken)
    name = st.text_input("Name for the new model", free).strip()
    if button(
        "Start training", about=(key, objective), type="primary", icon=":material/play_arrow:"
    ):
        app.training.start(TrainingRequest(name, data, options, model))
        st.session_state.started = key  # folds the form up, which brings the curve into view
        st.rerun()


def _scores(app: AppState, data: dict[str, Any], key: Hashable, split: str) -> None:
    """Score the model on the photos that the report will test, so that their figures agree."""
    from picsift.finetune import Data, evaluate

    model = app.library.revision().model
    scores = cached_job_result(
        app,
        "Scoring",
        (key, model),
        lambda progress: evaluate(
            with_library_data(Data(**data), app.library.folder, model=model),
            model=loadable_name(model),
            split=split,
            progress=progress,
        ),
    )
    for finds, recall in (
        ("captions find their photo", scores.text_to_image),
        ("photos find their caption", scores.image_to_text),
    ):
        item(f"{recall.r1:.0%} of {finds} first", f"{recall.r10:.0%} among the first ten")


def _method_form() -> dict[str, Any]:
    method = st.radio(
        "Method",
        _METHODS,
        format_func=lambda each: _METHODS[each][0],
        captions=[caption for _, caption in _METHODS.values()],
    )
    options: dict[str, Any] = {"method": method}
    if method != "adapter":
        options["minutes"] = st.number_input("Minutes at most", min_value=1, value=60)
    return options


def _check(check: "DataCheck") -> None:
    uses = [f"{size.photos:,} {_SPLITS.get(name, name)}" for name, size in check.splits.items()]
    item(counted(sum(size.photos for size in check.splits.values()), "photo"), ", ".join(uses))
    if check.labels:
        item(counted(check.labels, "label"), "These are learned along with the captions.")
    if check.skipped or check.notes:
        with st.expander(
            f"{counted(len(check.skipped), 'row')} left out" if check.skipped else "Notes"
        ):
            left_out = [(f"{each.where}: {each.path}", each.reason) for each in check.skipped]
            rows([*((note, "") for note in check.notes), *left_out])
