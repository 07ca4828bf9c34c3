"""Choose, type and manage a set of labels."""

import itertools
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from picsift.labels.label_lists import typed_lines
from picsift.library import LabelSet, label_line, parse_labels
from picsift.progress import OnProgress
from picsift.web.background.jobs import Done
from picsift.web.parts.actions import button, submit
from picsift.web.parts.waiting import change
from picsift.web.state.app_state import AppState
from picsift.wording import typed_path

_NEW = ""
_OPEN = "the open label set"  # a key in the app's drafts, which also hold each set's edits
_HELP = (
    "A word or a whole sentence, in any language. To describe a label in several ways, write "
    "`pet | a dog | a cat`."
)


@dataclass(frozen=True, kw_only=True)
class Draft:
    """The editor's contents.

    `exists` says that a saved set has this name, and `is_saved` that it also has these contents.
    """

    name: str
    lines: tuple[str, ...] = ()
    templates: tuple[str, ...] = ()
    multi: bool = False
    allow_none: bool = False
    examples: str = ""
    exists: bool = False
    is_saved: bool = False

    @property
    def names(self) -> list[str]:
        return [label.name for label in parse_labels(self.lines)]

    @property
    def options(self) -> dict[str, Any]:
        rule = {"templates": self.templates, "multi": self.multi, "allow_none": self.allow_none}
        return {**rule, "examples": self.examples or None}


def select(name: str) -> None:
    """Have the editor open this set as soon as the library has it."""
    st.session_state.wanted_set = name


def show(app: AppState) -> Draft:
    sets = {each.name: each for each in app.library.label_sets()}
    if st.session_state.get("wanted_set") in sets:
        st.session_state.label_set = st.session_state.pop("wanted_set")
        _reset_editor()
    name = _NEW
    if sets:
        if st.session_state.get("label_set") not in [*sets, _NEW]:
            last = app.drafts.get(_OPEN)
            # Enrolled groups have a page of their own, and would hide the field to type in.
            first = next((name for name, each in sets.items() if not each.rule.by_hand), _NEW)
            st.session_state.label_set = last if last in [*sets, _NEW] else first
        name = st.selectbox(
            "Label set",
            [*sets, _NEW],
            format_func=lambda each: each or "New set…",
            key="label_set",
            persist_state="session",
        )
    app.drafts[_OPEN] = name if sets else None
    if name == _NEW:
        numbered = (f"My labels {n}".removesuffix(" 1") for n in itertools.count(1))
        return _edit(app, Draft(name=next(each for each in numbered if each not in sets)))
    draft = saved = _draft_of(sets[name])
    with st.expander("Edit labels", expanded=_was_edited(app, saved)):
        if sets[name].rule.by_prompts:
            draft = _edit(app, saved)
        _manage(app, sets[name], edited=not draft.is_saved)
    return draft


def save_controls(app: AppState, draft: Draft) -> None:
    """Draw the controls that save or discard a draft."""
    name = draft.name
    if draft.exists:
        if button("Discard changes", about=draft, type="tertiary"):
            app.drafts.pop(_key(draft), None)
            _reset_editor()
            st.rerun()
        confirmed = button("Save changes", about=draft, type="primary")
    else:
        with st.popover("Save", icon=":material/bookmark_add:"), st.form("set", border=False):
            name = st.text_input("Name of the set", name, max_chars=80).strip()
            st.caption("Saved labels are given to new photos too, and can be exported.")
            confirmed = submit("Save labels", about=draft, type="primary")
            if confirmed and name in (each.name for each in app.library.label_sets()):
                st.error("Another set has that name.")
                return
    if confirmed:
        select(name)
        change(app, "Saving labels", partial(save, app, draft, name), "Labels saved.")


def save(app: AppState, draft: Draft, name: str, progress: OnProgress) -> None:
    app.library.save_labels(name, draft.lines, **draft.options, progress=progress)
    app.drafts.pop(_key(draft), None)


def unsave(app: AppState, draft: Draft) -> None:
    """Remove the set that a new draft was saved as, and put the draft back into the editor."""
    app.library.remove_labels(draft.name)
    app.drafts.setdefault(_key(draft), (Draft(name=draft.name), draft))
    app.drafts[_OPEN] = _NEW


def _draft_of(saved: LabelSet) -> Draft:
    return Draft(
        name=saved.name,
        lines=tuple(map(label_line, saved.labels)),
        templates=saved.rule.templates,
        multi=saved.rule.multi,
        allow_none=saved.rule.allow_none,
        exists=True,
        is_saved=True,
    )


def _reset_editor() -> None:
    st.session_state.editors = st.session_state.get("editors", 0) + 1


def _was_edited(app: AppState, saved: Draft) -> bool:
    """Return whether there were edits when this tab opened. A change would reset the expander."""
    found: bool = st.session_state.setdefault("came_back", _key(saved) in app.drafts)
    return found


def _key(draft: Draft) -> tuple[str, str]:
    return "labels", draft.name if draft.exists else _NEW


def _edit(app: AppState, start: Draft) -> Draft:
    """Draw the editor and return its draft. Edits are kept on the server to survive a reload."""
    base, typed = app.drafts.get(_key(start), (start, start))
    if start.exists and base != start:
        typed = start

    def widget_options(field: str) -> dict[str, Any]:
        # The key follows what is saved, so that the fields start afresh whenever that changes.
        resets = st.session_state.get("editors", 0) if start.exists else 0
        return {"key": f"editor.{hash(start)}.{resets}.{field}", "persist_state": "session"}

    lines = st.text_area(
        "Labels, one a line",
        "\n".join(typed.lines),
        height=170,
        placeholder="beach\nmountains\na birthday party",
        help=_HELP,
        **widget_options("lines"),
    )
    with st.container(horizontal=True, wrap=False):
        # Leaving the field is what applies it. This gives a finger or a mouse somewhere to go.
        st.button("Apply", type="primary", width="stretch")
        with st.popover("Options", width="stretch"):
            multi = st.toggle(
                "A photo can have several labels", typed.multi, **widget_options("multi")
            )
            none = st.toggle("A photo can have none", typed.allow_none, **widget_options("none"))
            templates = st.text_area(
                "Own sentences to put a label into",
                "\n".join(typed.templates),
                placeholder="a product photo of {}",
                **widget_options("templates"),
            )
            examples = st.text_input(
                "Folder of examples",
                typed.examples,
                placeholder="One subfolder for each label",
                **widget_options("examples"),
            )
    as_written = _lines(lines or "")
    # A saved set may have a single label with a comma in it.
    labels = as_written if as_written == start.lines else typed_lines(lines or "")
    if labels != start.lines and any("," in line and "|" not in line for line in labels):
        st.caption("Each line is one label, commas included. Give each label a line of its own.")
    draft = replace(
        start,
        lines=labels,
        templates=_lines(templates or ""),
        multi=multi,
        allow_none=none,
        examples=typed_path(examples or ""),
    )
    if draft == start:
        app.drafts.pop(_key(start), None)
    else:
        app.drafts[_key(start)] = start, draft
    return replace(draft, is_saved=start.is_saved and draft == start)


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.splitlines() if line.strip())


def _manage(app: AppState, saved: LabelSet, *, edited: bool) -> None:
    """Draw the rename and remove controls, unless there are edits that they would discard."""
    library, name = app.library, saved.name
    with st.popover("Rename or remove", type="tertiary", key=f"managing.{saved.id}"):
        if edited:
            st.caption("Save or discard your changes first.")
            return
        # Its key follows the set, so the next label is never chosen in place of a removed one.
        label = st.selectbox(
            "Label", saved.names.values(), index=None, key=f"managed.{hash(saved)}"
        )
        new_name = st.text_input("New name", max_chars=200, key=f"renamed.{hash(saved)}").strip()

        def rename(label: str | None, _: OnProgress) -> Done:
            if label:
                step = library.rename_label(name, label, new_name)
            else:
                step = library.rename_set(name, new_name)
            return Done(f"Renamed “{label or name}” to “{new_name}”.", partial(library.undo, step))

        def remove(label: str | None, progress: OnProgress) -> Done:
            step = library.remove_labels(name, label, progress=progress)
            return Done(f"Removed “{label or name}”.", partial(library.undo, step))

        with st.container(horizontal=True):
            if button("Rename this label", about=(saved, label), disabled=not label) and label:
                change(app, "Renaming", partial(rename, label))
            if button("Remove this label", about=(saved, label), disabled=not label) and label:
                change(app, "Removing", partial(remove, label))
        with st.container(horizontal=True):
            if button("Rename the set", about=saved):
                if all(each.name != new_name for each in library.label_sets()):
                    select(new_name)
                change(app, "Renaming", partial(rename, None))
            if button("Remove the whole set", about=saved):
                change(app, "Removing", partial(remove, None))
