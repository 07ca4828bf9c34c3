"""Label photos from typed prompts, and teach by correcting them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from picsift.library import Labelled, Library, Results
from picsift.progress import OnProgress
from picsift.web.feeds import Feed
from picsift.web.pages import label_editor, label_export
from picsift.web.pages.label_editor import Draft
from picsift.web.parts import download
from picsift.web.parts.grid import Action, grid, tiles_of
from picsift.web.parts.text import explained, heading, nothing_yet, notices
from picsift.web.parts.views import view
from picsift.web.parts.waiting import change, computed, remembered, wait_for
from picsift.web.wording import counted, legible
from picsift.web.workbench import Workbench

_SAMPLE = 12  # photos for each label in the overview
_BARS = 3
# What can be shown besides one label. No label's name has a line break.
_ALL, _UNSURE, _DOUBTED, _NONE = "\nall", "\nunsure", "\ndoubted", "\nnone"
_TITLES = {
    _ALL: "All labels",
    _UNSURE: "Unsure ones",
    _DOUBTED: "Possible slips",
    _NONE: "No label",
}
_VIEWS = _ALL, _UNSURE, _DOUBTED

Groups = dict[str, list[Labelled]]


def show(bench: Workbench) -> None:
    side, main = st.columns([1, 3], gap="large")
    side = side.container(key="side")
    with side:
        draft = label_editor.show(bench)
    with main, explained():
        if not draft.lines:
            hint = "Type a few labels, one a line, and each photo gets the one that fits it best."
            nothing_yet("sell", "What should your photos be sorted into?", hint)
            return
        _results(bench, draft, side)


def _results(bench: Workbench, draft: Draft, side: Any) -> None:
    key = draft, bench.revision() if draft.is_saved else bench.contents()
    with st.container(key="progress"):
        if draft.multi or draft.allow_none:
            wait_for(bench.preparation())
        photos = computed(bench, "Labelling", key, lambda told: _label(bench.library, draft, told))
        notices(photos.notes)
    with side:
        folder = _folder(bench.library)
        groups = remembered("groups", (key, folder), lambda: _grouped(photos, folder))
        shown = _tally(groups, draft)
    doubts: dict[int, str] = {}
    if shown == _DOUBTED:
        doubts = computed(
            bench, "Judging", key, lambda told: bench.library.doubts(draft.name, progress=told)
        )
        by_id = {each.id: each for each in groups[_DOUBTED]}
        groups = groups | {_DOUBTED: [by_id[i] for i in doubts if i in by_id]}
    with st.container(horizontal=True, vertical_alignment="center", key="summary"):
        hint = "Select the wrong ones and correct them: the rest learn from that."
        if shown == _UNSURE:
            hint = "The least certain come first. Confirming a few of these teaches the most."
        if shown == _DOUBTED:
            hint = "Each confirmed photo was judged by the others. Change any that are wrong."
        count = counted(len(groups[shown]), "photo")
        heading(_TITLES.get(shown, shown), f"{count}. {hint}")
        if shown not in _TITLES:
            download.offer(bench, shown, lambda: groups[shown])
        if draft.is_saved:
            label_export.show(bench, draft.name)
        else:
            label_editor.saving(bench, draft)

    tiles = tiles_of(bench.library, _listed(groups, shown, doubts))
    feed = remembered("labelled", (key, folder, shown), lambda: Feed(tiles))
    action = grid(bench, feed, place=(shown, folder), actions=_actions(draft))
    if action and action["kind"] == "section":
        st.session_state.shown_label = action["key"]
        st.rerun()
    if action:
        label_editor.select(draft.name)
        change(bench, "Learning", lambda told: _correct(bench.library, draft, photos, action, told))


def _label(library: Library, draft: Draft, progress: OnProgress) -> Results[Labelled]:
    if draft.is_saved:
        return Results(library.labelled(draft.name))
    return library.classify(draft.lines, **draft.options, progress=progress)


def _folder(library: Library) -> Path | None:
    folders = library.folders()
    if len(folders) < 2:
        return None
    names = {None: "All photos", library.dropped_folder: "Dropped photos"}
    return st.selectbox("Show", [None, *folders], format_func=lambda f: names.get(f) or legible(f))


def _grouped(photos: Sequence[Labelled], folder: Path | None) -> Groups:
    inside = (each for each in photos if not folder or each.path.is_relative_to(folder))
    once = sorted({each.id: each for each in inside}.values(), key=lambda each: -each.score)
    by_label: Groups = defaultdict(list)
    for photo in once:
        for label in photo.labels or [_NONE]:
            by_label[label].append(photo)
    unsure = sorted((each for each in once if not each.confirmed), key=lambda e: e.certainty)
    largest_first = sorted(by_label.items(), key=lambda pair: (pair[0] == _NONE, -len(pair[1])))
    confirmed = [each for each in once if each.confirmed]
    return {_ALL: once, _UNSURE: unsure, _DOUBTED: confirmed, **dict(largest_first)}


def _tally(groups: Groups, draft: Draft) -> str:
    """Draws each label's count, and returns the one whose photos are to be shown."""
    shown: str = st.session_state.get("shown_label", _ALL)
    shown = shown if shown in groups and (shown != _DOUBTED or groups[shown]) else _ALL
    rows: list[dict[str, Any]] = [
        {"key": _ALL, "title": _TITLES[_ALL], "icon": "apps"},
        {"key": _UNSURE, "title": "Review unsure ones", "icon": "rule"},
    ]
    if groups[_DOUBTED]:
        rows.append({"key": _DOUBTED, "title": "Check confirmed ones", "icon": "fact_check"})
    counts = {name: len(each) for name, each in groups.items() if name not in _VIEWS}
    counts |= {name: 0 for name in draft.names if name not in counts}
    rows += [{"key": key, "title": _TITLES.get(key, key), "count": n} for key, n in counts.items()]
    if chosen := view("tally", rows=rows, chosen=shown):
        st.session_state.shown_label = chosen["key"]
        st.rerun()
    return shown


def _listed(
    groups: Groups, shown: str, doubts: dict[int, str]
) -> Iterator[tuple[int, dict[str, Any]]]:
    for name in [shown] if shown != _ALL else [n for n in groups if n not in _VIEWS]:
        photos, section = groups[name], None
        if shown == _ALL:
            section = {"title": _TITLES.get(name, name), "detail": f"{len(photos):,}", "key": name}
            section["link"] = "Show all" if len(photos) > _SAMPLE else ""
        for photo in photos[:_SAMPLE] if section else photos:
            badge = "Confirmed" if photo.confirmed else None
            bars = [*photo.top[:1], *(bar for bar in photo.top[1:_BARS] if bar[1] >= 0.01)]
            if photo.id in doubts:
                badge = f"Perhaps {doubts[photo.id]}"
            if photo.id is not None:
                yield photo.id, {"section": section, "bars": bars, "badge": badge}


def _actions(draft: Draft) -> list[Action]:
    names = draft.names
    if draft.multi:
        choices = [
            {"kind": "add", "label": "Add label", "choices": names},
            {"kind": "remove", "label": "Remove label", "choices": names},
        ]
    else:
        choices = [{"kind": "set", "label": "Change label", "choices": names}]
    return [
        {"kind": "confirm", "label": "Confirm", "icon": "check"},
        *choices,
        {"kind": "clear", "label": "No label", "icon": "label_off"},
    ]


def _correct(
    library: Library, draft: Draft, photos: Sequence[Labelled], action: Action, progress: OnProgress
) -> str:
    before, choice = {each.id: each.labels for each in photos}, action.get("choice", "")
    wanted: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for photo_id in action["ids"]:
        had = before.get(photo_id, ())
        others = tuple(label for label in had if label != choice)
        outcomes = {"confirm": had, "set": (choice,), "add": (*others, choice), "remove": others}
        wanted[outcomes.get(action["kind"], ())].append(photo_id)
    if not draft.is_saved:
        library.save_labels(draft.name, draft.lines, **draft.options, progress=progress)
    for labels, ids in wanted.items():
        library.confirm(draft.name, ids, labels, progress=progress)
    after = {each.id: each.labels for each in library.labelled(draft.name) if not each.confirmed}
    moved = sum(set(labels) != set(before.get(i, labels)) for i, labels in after.items())
    learnt = f" {counted(moved, 'other')} changed with that." if moved else ""
    return f"Confirmed {counted(len(action['ids']), 'photo')} in “{draft.name}”.{learnt}"
