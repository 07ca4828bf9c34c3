"""Label photos from typed prompts, and teach by correcting them."""

from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import streamlit as st

from picsift.errors import InputError
from picsift.library import Labelled, LabelSet, Library, Results
from picsift.progress import OnProgress
from picsift.web.background.jobs import Done
from picsift.web.pages import label_editor, label_export
from picsift.web.pages.label_editor import Draft
from picsift.web.pages.label_views import LabelView, Preview, SavedView
from picsift.web.parts import download
from picsift.web.parts.grid import Action, TileSpec, grid, tiles_of
from picsift.web.parts.text import heading, heading_row, nothing_yet, notices, showing_errors
from picsift.web.parts.views import view
from picsift.web.parts.waiting import cached_job_result, session_cached, wait_for
from picsift.web.state.app_state import AppState
from picsift.web.state.feeds import Feed
from picsift.wording import counted, legible

_SAMPLE = 12  # photos for each label in the overview
_BARS = 3  # the most probabilities shown under a photo
# What can be shown besides one label. No label's name has a line break.
_ALL, _DROPPED, _UNSURE, _DOUBTED, _NONE = "\nall", "\ndropped", "\nunsure", "\ndoubted", "\nnone"
_TITLES = {
    _ALL: "All labels",
    _DROPPED: "Just dropped",
    _UNSURE: "Unsure ones",
    _DOUBTED: "Possible slips",
    _NONE: "No label",
}
_USUAL_HINT = "Select the wrong ones and correct them: the rest learn from that."
_HINTS = {
    _UNSURE: "The least certain come first. Confirming a few of these teaches the most.",
    _DOUBTED: "Each confirmed photo was judged by the others. Change any that are wrong.",
}

Confirmations = dict[Any, tuple[str, ...]]  # labels by photo id


def show(app: AppState) -> None:
    st.session_state.setdefault("drops_before", len(app.indexer.dropped))
    side, main = st.columns([1, 3], gap="large")
    side = side.container(key="side")
    with side:
        draft = label_editor.show(app)
    with main, showing_errors():
        if not draft.lines:
            hint = "Type a few labels, one a line, and each photo gets the one that fits it best."
            nothing_yet("sell", "What should your photos be sorted into?", hint)
            return
        _show_results(app, draft, side)


def _show_results(app: AppState, draft: Draft, side: Any) -> None:
    library, drops = app.library, len(app.indexer.dropped)
    key = draft, app.revision() if draft.exists else app.contents()
    with side:
        folder = _choose_folder(library)
    with st.container(key="progress"):
        photos = _labelled_photos(app, draft, key, folder)
    paths = app.indexer.dropped[st.session_state.drops_before : drops][::-1]
    dropped = session_cached("dropped", (key, drops), lambda: photos.of(paths))
    if dropped and drops > st.session_state.get("drops_shown", 0):
        st.session_state.update(drops_shown=drops, shown_label=_DROPPED)
    with side:
        shown, count = _label_list(photos, draft, len(dropped))
    doubts: dict[int, str] = {}
    if shown == _DOUBTED:
        doubts = cached_job_result(
            app, "Judging", key, lambda progress: library.doubts(draft.name, progress=progress)
        )
        count = len(doubts)

    with heading_row("summary"):
        hint = _HINTS.get(shown, _USUAL_HINT)
        heading(_TITLES.get(shown, shown), f"{counted(count, 'photo')}. {hint}")
        if shown not in _TITLES:
            download.button_for(app, shown, lambda: list(photos.with_label(shown, 10_000)))
        if draft.is_saved:
            label_export.show(app, draft.name)
        else:
            label_editor.save_controls(app, draft)

    listed = _listed(photos, shown, dropped, doubts)
    feed = session_cached(
        "labelled", (key, folder, shown, drops), lambda: Feed(tiles_of(library, listed))
    )
    action = grid(app, feed, place=(shown, folder), actions=_actions(draft))
    if action and action["kind"] == "section":
        st.session_state.shown_label = action["key"]
        st.rerun()
    if action:
        # The job is started first, since the run can be ended wherever it touches Streamlit.
        job = app.change("Learning", partial(_correct, app, draft, photos, action))
        if not draft.exists:
            label_editor.select(draft.name)
        wait_for(job)
        st.rerun()


def _labelled_photos(app: AppState, draft: Draft, key: Hashable, folder: Path | None) -> LabelView:
    library = app.library
    if draft.multi or draft.allow_none:
        wait_for(app.preparation())

    def saved(progress: OnProgress) -> LabelView:
        library.relabel(draft.name, progress=progress)
        return SavedView(library, draft.name, folder)

    def classified(progress: OnProgress) -> Results[Labelled]:
        taught_by = draft.name if draft.exists else None
        return library.classify(
            draft.lines, **draft.options, taught_by=taught_by, progress=progress
        )

    if draft.is_saved:
        return cached_job_result(app, "Labelling", (key, folder), saved)
    files = cached_job_result(app, "Labelling", key, classified)
    notices(files.notes)
    return session_cached(
        "preview", (key, folder), lambda: Preview(library, files, draft.names, folder)
    )


def _choose_folder(library: Library) -> Path | None:
    folders = library.folders()
    if len(folders) < 2:
        return None
    names = {None: "All photos", library.dropped_folder: "Dropped photos"}
    return st.selectbox("Show", [None, *folders], format_func=lambda f: names.get(f) or legible(f))


def _label_sizes(photos: LabelView) -> dict[str, int]:
    """Return each label's photo count, the largest first and "No label" last."""
    labels = sorted(((n, c) for n, c in photos.counts.items() if n), key=lambda pair: -pair[1])
    return dict(labels) | ({_NONE: photos.counts[None]} if photos.counts[None] else {})


def _label_list(photos: LabelView, draft: Draft, dropped: int) -> tuple[str, int]:
    """Draw each label's count, and return the selected view and its number of photos."""
    checkable = photos.confirmed if draft.is_saved else 0
    views = [
        (_DROPPED, _TITLES[_DROPPED], "add_photo_alternate", dropped or None),
        (_ALL, _TITLES[_ALL], "apps", photos.total),
        (_UNSURE, "Review unsure ones", "rule", photos.total - photos.confirmed),
        (_DOUBTED, "Check confirmed ones", "fact_check", checkable or None),
    ]
    sizes = _label_sizes(photos)
    counts = {key: count for key, _, _, count in views if count is not None}
    rows: list[dict[str, Any]] = [
        {"key": key, "title": title, "icon": icon} for key, title, icon, _ in views if key in counts
    ]
    rows += [{"key": key, "title": _TITLES.get(key, key), "count": n} for key, n in sizes.items()]
    counts |= {key: count for key, count in sizes.items() if count}
    shown: str = st.session_state.get("shown_label", _ALL)
    shown = shown if shown in counts else _ALL
    if chosen := view("tally", rows=rows, chosen=shown):
        st.session_state.shown_label = chosen["key"]
        st.rerun()
    return shown, counts[shown]


def _listed(
    photos: LabelView, shown: str, dropped: list[Labelled], doubts: dict[int, str]
) -> Iterator[TileSpec]:
    if shown == _ALL:
        for name, count in _label_sizes(photos).items():
            section = {"title": _TITLES.get(name, name), "detail": f"{count:,}", "key": name}
            section["link"] = "Show all" if count > _SAMPLE else ""
            first = photos.with_label(None if name == _NONE else name, _SAMPLE)
            yield from _tiles(islice(first, min(count, _SAMPLE)), {}, section)
    elif shown == _DROPPED:
        yield from _tiles(dropped, {})
    elif shown == _DOUBTED:
        yield from _tiles(photos.of(list(doubts)), doubts)
    elif shown == _UNSURE:
        yield from _tiles(photos.unsure(), {})
    else:
        yield from _tiles(photos.with_label(None if shown == _NONE else shown), {})


def _tiles(
    photos: Iterable[Labelled], doubts: dict[int, str], section: object = None
) -> Iterator[TileSpec]:
    for photo in photos:
        badge = "Confirmed" if photo.confirmed else None if photo.labels or section else "No label"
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
    app: AppState, draft: Draft, photos: LabelView, action: Action, progress: OnProgress
) -> Done:
    """Store the labels that a grid action gives to the selected photos, and relabel the rest."""
    library, choice = app.library, action.get("choice", "")
    wanted: Confirmations = {}
    for photo in photos.of(action["ids"]):
        others = tuple(label for label in photo.labels if label != choice)
        outcomes = {
            "confirm": photo.labels,
            "set": (choice,),
            "add": (*others, choice),
            "remove": others,
        }
        wanted[photo.id] = outcomes.get(action["kind"], ())
    if not draft.exists:
        return _save_and_confirm(app, draft, wanted, progress)
    if not draft.is_saved:
        _check_saved_set_allows(library.label_set(draft.name), draft, wanted)
    step = library.confirm_each(draft.name, wanted)
    message = _relabel_and_report(library, draft, len(wanted), progress)
    return Done(message, partial(library.undo, step))


def _check_saved_set_allows(saved: LabelSet, draft: Draft, wanted: Confirmations) -> None:
    """Raise if a confirmation depends on edits to the label set that are not saved yet."""
    known = {name.casefold() for name in saved.names.values()}
    for label in (label for labels in wanted.values() for label in labels):
        if label.casefold() not in known:
            raise InputError(f"“{label}” is not saved yet. Choose “Save changes”, then confirm.")
    if draft.multi != saved.rule.multi:
        raise InputError(
            "You changed how many labels a photo can have. Choose “Save changes”, then confirm."
        )


def _save_and_confirm(
    app: AppState, draft: Draft, wanted: Confirmations, progress: OnProgress
) -> Done:
    """Save a new label set and confirm the labels, since a confirmation needs a saved set."""
    library = app.library

    def contents() -> tuple[LabelSet, int]:
        return library.label_set(draft.name), library.label_counts(draft.name).confirmed

    label_editor.save(app, draft, draft.name, progress)
    as_saved = contents()
    step = library.confirm_each(draft.name, wanted)

    def undo() -> None:
        library.undo(step)
        if as_saved[0] in library.label_sets() and contents() == as_saved:  # nothing since is lost
            label_editor.unsave(app, draft)

    message = _relabel_and_report(library, draft, len(wanted), progress)
    return Done(f"Saved these labels. {message}", undo)


def _relabel_and_report(library: Library, draft: Draft, photos: int, progress: OnProgress) -> str:
    """Relabel the other photos after a confirmation, and return a message about the result."""
    moved = library.relabel(draft.name, progress=progress)
    message = f"Confirmed {counted(photos, 'photo')} in “{draft.name}”."
    if draft.exists and not draft.is_saved:
        return f"{message} Your edits to the labels are not saved yet."
    return f"{message} {counted(moved, 'other')} changed with that." if moved else message
