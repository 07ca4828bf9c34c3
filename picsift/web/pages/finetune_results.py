"""Draw the results on the Fine-tune page: a running job, an audit, or the tuned models."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

import streamlit as st

from picsift.embedder.conversion import convert
from picsift.progress import OnProgress
from picsift.web.background.jobs import Job
from picsift.web.background.training import TrainingRun
from picsift.web.background.tuned_models import TunedModel
from picsift.web.parts.actions import button
from picsift.web.parts.dialogs import confirm
from picsift.web.parts.text import heading, item, nothing_yet, notice
from picsift.web.parts.views import view
from picsift.web.parts.waiting import abandon, cached_job_result, change
from picsift.web.state.app_state import AppState
from picsift.wording import size, typed_path

AUDITING = "Auditing"
_PLOTTED = 400  # points of the loss curve


def show(app: AppState, *, introduced: bool) -> None:
    """Draw the running job or the models. With neither, explain the page unless `introduced`."""
    run = app.training.run
    if run and run.job.running:
        _show_training(run)
        return
    if run and run.job.state == "failed":
        notice(run.job.message, "error")
    _show_unfinished(app)
    if models := app.training.models.by_name():
        _show_models(app, models)
    elif not introduced:
        hint = "Some photos are held back to test it. You see before and after, and then decide."
        nothing_yet("tune", "Search that knows your words", hint)


def audit(app: AppState, data: dict[str, Any], key: str) -> None:
    from picsift.finetune import Audit, Data

    def audited(progress: OnProgress) -> Audit:
        return app.library.audit(Data(**data), progress=progress)

    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        heading("Audit", "Nothing in the data is changed.", level=2)
        if button("Close", icon=":material/close:"):
            abandon(AUDITING)
            del st.session_state.audited
            st.rerun()
    found = cached_job_result(app, AUDITING, key, audited)
    for kind, content in (
        ("html", lambda: found.page),
        ("json", lambda: json.dumps(found.as_json())),
    ):
        icon = ":material/download:"
        bar.download_button(kind.upper(), content, f"audit.{kind}", on_click="ignore", icon=icon)
    view("report", key="audit", address=f"/page/audits/{key}", title="Audit")


@st.fragment(run_every=1)
def _show_training(run: TrainingRun) -> None:
    if not run.job.running:
        st.rerun()
    heading(f"Training “{run.name}”", "You can leave this page meanwhile.")
    curve, losses = run.curve, run.curve.losses
    if curve.stage:
        notes = [f"Finished: {stage}. Each stage has its own curve." for stage in curve.earlier]
        if run.job.stage != curve.stage:  # the curve stands still meanwhile
            notes.append(f"Now: {run.job.stage}.")
        item(curve.stage, " ".join(notes))
    view("curve", losses=losses[:: 1 + len(losses) // _PLOTTED])


def _show_unfinished(app: AppState) -> None:
    for request in app.training.unfinished():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            detail = "It was stopped, or the app was closed. What it had read is kept."
            item(f"Training “{request.name}” did not finish", detail)
            if button("Carry on", about=request, type="primary"):
                app.training.start(request)
                st.rerun()
            if button("Discard", about=request):
                app.training.discard(request.name)
                st.rerun()


def _show_models(app: AppState, models: dict[str, TunedModel]) -> None:
    current = app.library.revision().model
    used = next((name for name, each in models.items() if str(each.folder) == current), None)
    # The latest model comes first, and is the one to show where this tab has just trained it.
    first = list(models).index(used) if used and "started" not in st.session_state else 0
    with st.container(horizontal=True, vertical_alignment="bottom", key="result"):
        titles = {name: f"{name} · {size(model.size)}" for name, model in models.items()}
        key = f"result.{hash(tuple(models))}"
        chosen = st.selectbox("Result", titles, first, key=key, format_func=titles.__getitem__)
        model, in_use = models[chosen], chosen == used
        if in_use and button("Switch back", about=model.name, icon=":material/undo:"):
            app.use_model(app.library.previous_model())
        look = "primary" if model.improved else "secondary"
        if model.usable and not in_use and button("Use this model", about=model.name, type=look):
            app.use_model(str(model.folder))
        hint = "Write a copy that transformers and sentence-transformers can load."
        if not model.is_head and button("Convert", about=model.name, help=hint):
            _convert_dialog(app, model)
        if not in_use and button("Delete", about=model.name, icon=":material/delete:"):
            _delete_dialog(app, model)
    name = "this model" if in_use else f"“{Path(current).name}”"
    notice(f"Your library uses {name}.")
    view(
        "report",
        address=f"/page/reports/{quote(model.name)}?{model.made}",
        title="Before and after",
    )


@st.dialog("Convert for other tools")
def _convert_dialog(app: AppState, model: TunedModel) -> None:
    item(
        model.name, "The copy loads in transformers and sentence-transformers. Its card shows how."
    )
    out = typed_path(st.text_input("New folder", f"~/Downloads/{model.name}"))

    def work(job: Job[None]) -> None:
        result = convert(model.folder, out, progress=job.report)
        job.message = f"Converted “{model.name}” to {result.out}, and checked its vectors."

    if button("Convert and check", about=model, type="primary", disabled=not out.strip()):
        app.jobs.add(Job("Converting the model", work))
        st.rerun()


@st.dialog("Delete this model?")
def _delete_dialog(app: AppState, model: TunedModel) -> None:
    item(model.name, f"This frees {size(model.size)}, and cannot be undone. Your photos stay.")
    if confirm("Delete for good", about=model):
        done = f"Deleted “{model.name}”."
        change(app, "Deleting", lambda _: app.training.models.delete(model), done)
