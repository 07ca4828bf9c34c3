"""Draw the controls that export a saved label set."""

from functools import partial
from pathlib import Path

import streamlit as st

from picsift.exports.label_exporter import Format
from picsift.library import Library
from picsift.partial_files import scratch_folder
from picsift.store.file_names import safe_name
from picsift.tables.workbooks import WORKBOOK_SUFFIXES
from picsift.web.background.jobs import Job
from picsift.web.parts.actions import button
from picsift.web.state.app_state import AppState
from picsift.wording import counted, legible, typed_path

_FILES: dict[Format, str] = {"csv": "CSV", "json": "JSON", "parquet": "Parquet, with vectors"}
_ON_DISK: dict[Format, str] = {
    "copies": "A folder for each label, with copies",
    "links": "A folder for each label, with links",
    "xmp": "Keywords in XMP files beside the photos",
}


def show(app: AppState, name: str) -> None:
    library = app.library
    with st.popover("Export", icon=":material/download:", key="exporting"):
        with st.container(horizontal=True):
            for kind, title in _FILES.items():
                contents = partial(_contents, library, name, kind, f"labels.{kind}")
                st.download_button(title, contents, f"labels.{kind}", on_click="ignore")
        if tables := list(filter(Path.is_file, library.tables())):
            _own_table(library, name, tables)
        how = st.radio("Or write to this computer", _ON_DISK, format_func=_ON_DISK.__getitem__)
        to = None if how == "xmp" else typed_path(st.text_input("New folder", "~/picsift export"))

        def export(job: Job[None]) -> None:
            written = library.export(name, how, to, progress=job.report)
            job.details, job.message = written.notes, f"Wrote {counted(len(written), 'file')}."

        if button("Write files", about=name, type="primary"):
            app.jobs.add(Job("Exporting", export, stoppable=False))


def _own_table(library: Library, name: str, tables: list[Path]) -> None:
    table = st.selectbox("Your table", tables, format_func=legible) if tables[1:] else tables[0]
    suffix = ".xlsx" if table.suffix.lower() in WORKBOOK_SUFFIXES else ".csv"
    file = safe_name(f"{table.stem} with labels{suffix}")
    contents = partial(_contents, library, name, "table", file, table)
    st.download_button("Your table, with these labels", contents, file, on_click="ignore")


def _contents(
    library: Library, name: str, kind: Format, file: str, table: Path | None = None
) -> bytes:
    with scratch_folder() as folder:
        return library.export(name, kind, folder / file, table=table)[0].read_bytes()
