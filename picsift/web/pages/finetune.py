"""Teach the model your own captions, and see whether that helped."""

import json
import time
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import streamlit as st

from picsift.library import CONFIRMED, with_confirmed
from picsift.progress import OnProgress
from picsift.web.parts.text import explained, heading, item, nothing_yet, notice, rows
from picsift.web.parts.views import view
from picsift.web.parts.waiting import computed
from picsift.web.training import Run
from picsift.web.wording import counted, typed_path
from picsift.web.workbench import Workbench

if TYPE_CHECKING:
    from picsift.finetune import DataCheck

_METHODS = {
    "adapter": ("Quick", "Learns your words in minutes. Your library is not indexed again."),
    "lora": ("Deep (LoRA)", "Also changes how photos are seen. Slow without a graphics card."),
    "full": ("Whole model", "For very many photos and a graphics card."),
}
_LESSONS = {
    "": "Whatever the data can teach",
    "groups": "Which photos are of one group",
    "photos": "To know a photo from a part of it",
}
_SPLITS = {"train": "to learn from", "val": "to steer by", "test": "for the final test"}
_PLOTTED = 400  # points of the loss curve


def show(bench: Workbench) -> None:
    side, main = st.columns([1, 2], gap="large")
    with side, explained():
        heading("Fine-tune", "Teach search your own words, or what “similar” means to you.")
        _setting_up(bench)
    with main, explained():
        run = bench.training.run
        if run and run.job.running:
            _training(run)
            return
        if run and run.job.state == "failed":
            notice(run.job.message, "error")
        _results(bench)


def _setting_up(bench: Workbench) -> None:
    from picsift.finetune import Data, check_data  # brings in SciPy, which only this page needs

    with st.form("source", border=False):
        source = st.text_input(
            "Photos to learn from",
            placeholder="A folder or a table",
            help="A folder with a `metadata.csv`, or with a `.txt` file beside each photo; "
            "a table; COCO JSON; Parquet; or the name of a Hugging Face data set. "
            "Without captions: a folder for each group, or just photos.",
        )
        sets = [each.name for each in bench.library.label_sets()]
        taught = st.selectbox("Or what you confirmed in a set", sets, index=None) if sets else None
        teach = st.selectbox("Learn", _LESSONS, format_func=lambda each: _LESSONS[each])
        with st.expander("Name the table's columns"):
            fields: dict[str, Any] = {
                f"{name}_column": st.text_input(name.title(), placeholder="Automatic") or None
                for name in ("photo", "caption", "label", "split")
            }
        if st.form_submit_button("Check the data"):
            st.session_state.checked_at = time.time()  # the files may have been mended since
            source = f"{CONFIRMED}{taught}" if taught else typed_path(source)
            st.session_state.data, st.session_state.objective = fields | {"source": source}, teach
    if not (data := st.session_state.get("data")):
        return
    key = *data.items(), st.session_state.checked_at
    options: dict[str, Any] = {"objective": st.session_state.objective or None}

    def checked(progress: OnProgress) -> "DataCheck":
        read = with_confirmed(
            Data(**data), bench.library.folder, model=bench.library.revision().model
        )
        return check_data(read, progress=progress, **options)

    check = computed(bench, "Checking", key, checked)
    _check(check)
    if check.kind == "captions":
        if st.toggle("Score the current model first"):
            _scores(bench, data, key)
        options |= _method()
    else:
        notice(f"Read as {check.read_as}: this learns which photos are similar, not new words.")
    name = st.text_input("Name for the new model", f"My model {len(bench.training.models()) + 1}")
    if st.button("Start training", type="primary", icon=":material/play_arrow:"):
        bench.training.start(name, data, options)
        del st.session_state.data  # folds the form up, which brings the curve into view
        st.rerun()


def _scores(bench: Workbench, data: dict[str, Any], key: Hashable) -> None:
    from picsift.finetune import Data, evaluate

    model = bench.library.revision().model
    scores = computed(
        bench,
        "Scoring",
        (key, model),
        lambda progress: evaluate(Data(**data), model=model, split="test", progress=progress),
    )
    for finds, recall in (
        ("captions find their photo", scores.text_to_image),
        ("photos find their caption", scores.image_to_text),
    ):
        item(f"{recall.r1:.0%} of {finds} first", f"{recall.r10:.0%} among the first ten")


def _method() -> dict[str, Any]:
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
    if check.skipped or check.notes:
        with st.expander(
            f"{counted(len(check.skipped), 'row')} left out" if check.skipped else "Notes"
        ):
            left_out = [(f"{each.where}: {each.path}", each.reason) for each in check.skipped]
            rows([*((note, "") for note in check.notes), *left_out])


@st.fragment(run_every=1)
def _training(run: Run) -> None:
    if not run.job.running:
        st.rerun()
    heading(f"Training “{run.name}”", "You can leave this page meanwhile.")
    view("curve", losses=run.losses[:: 1 + len(run.losses) // _PLOTTED])


def _results(bench: Workbench) -> None:
    models = bench.training.models()
    if not models:
        hint = "Some photos are held back to test it. You see before and after, and then decide."
        nothing_yet("tune", "Search that knows your words", hint)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Result", models, key=f"result.{len(models)}")
        report = json.loads((models[name] / "report.json").read_bytes())
        in_use = bench.library.revision().model == str(models[name])
        if in_use and st.button("Switch back", icon=":material/undo:"):
            bench.use_model(report["base_model"])
        look: Any = "primary" if report["improved"] else "secondary"
        usable = report["improved"] or report["method"] != "head"
        if usable and not in_use and st.button("Use this model", type=look):
            bench.use_model(str(models[name]))
    if in_use:
        notice("Your library uses this model.")
    elif report["needs_reindex"]:
        notice("To use this model, picsift has to look at each photo in your library again.")
    view("report", address=f"/page/reports/{quote(name)}")
