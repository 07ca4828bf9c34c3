"""Show copies and bursts side by side, with the file to keep first."""

import secrets
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from picsift.duplicates.finder import DuplicateKind
from picsift.library import Duplicates, Library, Spare
from picsift.web.background.jobs import Job
from picsift.web.parts.actions import button
from picsift.web.parts.grid import SIMILAR, grid
from picsift.web.parts.text import heading, heading_row, nothing_yet
from picsift.web.parts.waiting import cached_job_result, discard, session_cached, wait_for
from picsift.web.state.app_state import AppState
from picsift.web.state.feeds import Feed, Tile, tile
from picsift.web.state.filter_controls import folder_name
from picsift.wording import counted, legible, size

_KINDS: dict[DuplicateKind, str] = {
    "exact": "The same file",
    "copy": "Resized, turned or saved again",
    "similar": "Almost the same",
}
_TRASH, _SWAP = "Trash", "Keep this one instead"


@dataclass
class _Choices:
    """What the user chose in the preview. It is kept by path, since the table's rows change."""

    ticks: dict[Path, bool] = field(default_factory=dict)
    keep: set[Path] = field(default_factory=set)

    def is_ticked(self, spare: Spare) -> bool:
        return self.ticks.get(spare.path, not spare.unclear)

    def keep_among(self, groups: Sequence[Duplicates]) -> tuple[Path, ...]:
        return tuple(path for group in groups for path in group.paths if path in self.keep)

    def record(self, spares: Sequence[Spare], table: str) -> None:
        """Store the table's edits. As a callback, it runs even if another click ends the run."""
        for row, cells in st.session_state[table]["edited_rows"].items():
            spare = spares[int(row)]
            if _TRASH in cells:
                self.ticks[spare.path] = bool(cells[_TRASH])
            if cells.get(_SWAP):
                self.keep = self.keep - {spare.kept.path} | {spare.path}


def _choices(app: AppState) -> _Choices:
    found: _Choices = app.drafts.setdefault("duplicates", _Choices())
    return found


def show(app: AppState) -> None:
    key, library = app.contents(), app.library
    groups = cached_job_result(
        app, "Comparing photos", key, lambda progress: library.duplicates(progress=progress)
    )
    if not groups:
        nothing_yet("done_all", "No duplicates", "Every photo here is one of a kind.")
        return
    keep = _choices(app).keep_among(groups)
    spares = session_cached("spares", (key, keep), lambda: library.spares(groups, keep=keep))
    hint = "None of these is a spare copy."
    if spares:
        hint = f"Spare copies take up {_total_size(spares)}."
    with heading_row():
        heading(counted(len(groups), "group"), hint)
        if button("Free up space", icon=":material/delete_sweep:"):
            discard("chosen spares")  # a closed table has forgotten its edits
            _preview(app, groups, key)
    feed = session_cached("duplicates", (key, keep), lambda: Feed(_tiles(library, groups, spares)))
    grid(app, feed, place="duplicates", actions=[SIMILAR], style="groups")


def _total_size(spares: Sequence[Spare]) -> str:
    return size(sum(spare.file.size for spare in spares))


def _short_paths(library: Library) -> Callable[[Path], str]:
    """Return a function that shortens a path to start at its indexed folder's name."""
    tops = {top: folder_name(library, top) for top in library.folders()}
    names = Counter(tops.values())

    def short(folder: Path) -> str:
        top = next((each for each in (folder, *folder.parents) if each in tops), None)
        if top is None or names[tops[top]] > 1:
            return legible(folder)
        return legible(tops[top] / folder.relative_to(top))

    return short


def _tiles(
    library: Library, groups: Sequence[Duplicates], spares: Sequence[Spare]
) -> Iterator[Tile]:
    short = _short_paths(library)
    badges = {spare.kept.path: "Keep" for spare in spares}
    for number, group in enumerate(groups):
        section = {"key": number, "title": _KINDS[group.kind]}
        if group.unclear:
            section["detail"] = "It is unclear which is the original"
        for photo in group.photos:
            facts = f"{photo.width} × {photo.height} · {size(photo.size)}"
            yield tile(
                photo,
                section=section,
                lines=[legible(photo.path.name), facts, short(photo.path.parent)],
                badge=None if group.kind == "similar" else badges.get(photo.path),
            )


@st.dialog("Move spare copies to the trash", width="large", on_dismiss="rerun")
def _preview(app: AppState, groups: Sequence[Duplicates], key: Hashable) -> None:
    present = {group.kind for group in groups}
    with st.container(horizontal=True):
        kinds = [k for k in _KINDS if k in present and st.checkbox(_KINDS[k], k != "similar")]
    choices = _choices(app)
    keep = choices.keep_among(groups)

    def rows() -> tuple[Sequence[Spare], list[bool], str]:
        """Return the rows, their ticks so far, and a new key that resets the table widget."""
        found = app.library.spares(groups, kinds=kinds, keep=keep, unclear=True)
        return found, [choices.is_ticked(spare) for spare in found], secrets.token_hex(8)

    spares, ticks, table_key = session_cached("chosen spares", (key, keep, *kinds), rows)
    if keep and button("Keep the suggested files again", type="tertiary"):
        choices.keep.clear()
        st.rerun(scope="fragment")
    if not spares:
        st.caption("Nothing of these kinds can go.")
        return
    short = _short_paths(app.library)
    shown: dict[str, list[Any]] = {
        "Picture": [f"/photos/{spare.file.id}/thumbnail" for spare in spares],
        "File": [legible(spare.path.name) for spare in spares],
        "Folder": [short(spare.path.parent) for spare in spares],
        "Size": [size(spare.file.size) for spare in spares],
        "Kept picture": [f"/photos/{spare.kept.id}/thumbnail" for spare in spares],
        "Kept file": [legible(spare.kept.path.name) for spare in spares],
        "Its folder": [short(spare.kept.path.parent) for spare in spares],
    }
    table: dict[str, list[Any]] = st.data_editor(
        {_TRASH: ticks, _SWAP: [False] * len(spares), **shown},
        column_config={
            name: st.column_config.ImageColumn() for name in ("Picture", "Kept picture")
        },
        disabled=list(shown),
        row_height=56,
        key=table_key,
        on_change=lambda: choices.record(spares, table_key),
    )
    chosen = [spare for spare, ticked in zip(spares, table[_TRASH], strict=True) if ticked]
    if any(spare.unclear for spare in spares):
        st.caption("A file that may be the original is not ticked until you tick it.")
    st.caption(
        "Labels and names pass to the file that is kept. You can take files back out of the trash."
    )

    def trash(job: Job[None]) -> None:
        gone = app.library.trash(chosen, progress=job.report)
        job.details = gone.notes
        job.message = f"Moved {counted(len(gone), 'file')} ({_total_size(gone)}) to the trash."

    label = f"Move {counted(len(chosen), 'file')} ({_total_size(chosen)}) to the trash"
    about = tuple(spare.path for spare in chosen)
    if button(label, about=about, type="primary", disabled=not chosen):
        wait_for(app.jobs.add(Job("Moving to the trash", trash)))
        st.rerun()
