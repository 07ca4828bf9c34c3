"""Run a page's slow work as a job, so that a click or a reload does not restart it."""

from collections.abc import Callable, Hashable
from typing import Any, NoReturn, TypeVar, cast

import streamlit as st

from picsift.errors import InputError
from picsift.progress import OnProgress
from picsift.web.background.jobs import Job
from picsift.web.state.app_state import AppState

_Result = TypeVar("_Result")


def wait_for(job: Job[Any], *, meanwhile: OnProgress | None = None) -> None:
    """Wait for a job with a progress bar, or call `meanwhile` with its progress instead."""
    slot = st.empty()
    while not job.wait(0.05 if meanwhile else 0.4):
        if meanwhile:
            meanwhile(job.latest)
            slot.empty()  # Streamlit can end a run only where it draws
            continue
        text = ": ".join(filter(None, (job.stage or job.title, job.count)))
        slot.progress(job.fraction or 0.0, text if job.count else f"{text}…")
    slot.empty()


def cached_job_result(
    app: AppState,
    title: str,
    key: Hashable,
    work: Callable[[OnProgress], _Result],
    *,
    meanwhile: OnProgress | None = None,
) -> _Result:
    """Return the result of `work`, which runs as a job and is cached by `title` and `key`."""
    job = app.cached_jobs[title].get(key)
    if job is None or job.state == "failed" or (job.stopping.is_set() and job.state != "done"):
        job = Job(title, lambda job: work(job.report))
        app.cached_jobs[title].put(key, job)
    earlier: object = st.session_state.get(f"awaited.{title}")
    if earlier is not job:
        abandon(title)
    st.session_state[f"awaited.{title}"] = job
    wait_for(job, meanwhile=meanwhile)
    if job.state == "stopped":
        st.rerun()
    if job.state == "failed":
        raise InputError(job.message)
    return cast(_Result, job.result)


def abandon(title: str) -> None:
    """Stop the work of this `title` that the browser tab asked for last."""
    if job := st.session_state.pop(f"awaited.{title}", None):
        job.stopping.set()


def change(
    app: AppState, title: str, work: Callable[[OnProgress], object], done: str = ""
) -> NoReturn:
    """Change the library as `AppState.change` does, then rerun the page."""
    wait_for(app.change(title, work, done))
    st.rerun()


def session_cached(name: str, key: Hashable, make: Callable[[], _Result]) -> _Result:
    """Return `make()`, cached in this browser tab under `name` while `key` stays the same."""
    if st.session_state.get(f"kept.{name}", [...])[0] != key:
        st.session_state[f"kept.{name}"] = key, make()
    return cast(_Result, st.session_state[f"kept.{name}"][1])


def discard(name: str) -> None:
    """Clear the value that `session_cached` has cached under `name`."""
    st.session_state.pop(f"kept.{name}", None)
