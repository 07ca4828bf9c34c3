"""Take a saved label set to other programs."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Literal

import streamlit as st

from picsift.library import Library
from picsift.web.jobs import Job
from picsift.web.wording import counted, typed_path
from picsift.web.workbench import Workbench

_ON_DISK: dict[Literal["copies", "links", "xmp"], str] = {
    "copies": "A folder for each label, with copies",
    "links": "A folder for each label, with links",
    "xmp": "Keywords in XMP files beside the photos",
}


def show(bench: Workbench, name: str) -> None:
    with st.popover("Export", icon=":material/download:"):
        with st.container(horizontal=True):
            for kind in ("csv", "json"):
                contents = partial(_contents, bench.library, name, kind)
                st.download_button(kind.upper(), contents, f"labels.{kind}", on_click="ignore")
        how = st.radio("Or write to this computer", _ON_DISK, format_func=_ON_DISK.__getitem__)
        to = None if how == "xmp" else typed_path(st.text_input("New folder", "~/picsift export"))

        def export(job: Job[None]) -> None:
            written = bench.library.export(name, how, to)
            job.details, job.message = written.notes, f"Wrote {counted(len(written), 'file')}."

        if st.button("Write files", type="primary"):
            bench.jobs.add(Job("Exporting", export, stoppable=False))


def _contents(library: Library, name: str, kind: Literal["csv", "json"]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        return library.export(name, kind, Path(folder, "labels"))[0].read_bytes()
