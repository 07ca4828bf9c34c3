"""Choose, type and manage a set of labels."""

import itertools
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from picsift.library import LabelSet, label_line, parse_labels
from picsift.web.parts.waiting import change
from picsift.web.wording import typed_path
from picsift.web.workbench import Workbench

_NEW = ""
_HELP = (
    "A word or a whole sentence, in any language. To describe a label in several ways, write "
    "`pet | a dog | a cat`."
)


@dataclass(frozen=True, kw_only=True)
class Draft:
    """What is in the editor. `is_saved` while that equals the library's set of this name."""

    name: str
    lines: tuple[str, ...] = ()
    templates: tuple[str, ...] = ()
    multi: bool = False
    allow_none: bool = False
    examples: str = ""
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


def show(bench: Workbench) -> Draft:
    sets = {each.name: each for each in bench.library.label_sets()}
    if st.session_state.get("wanted_set") in sets:
        st.session_state.label_set = st.session_state.pop("wanted_set")
        st.session_state.editors = st.session_state.get("editors", 0) + 1
    name = _NEW
    if sets:
        name = st.selectbox(
            "Label set",
            [*sets, _NEW],
            format_func=lambda each: each or "New set…",
            key="label_set",
            persist_state="session",
        )
    if name == _NEW:
        numbered = (f"My labels {n}".removesuffix(" 1") for n in itertools.count(1))
        return _edit(Draft(name=next(each for each in numbered if each not in sets)))
    draft = saved = _draft_of(sets[name])
    with st.expander("Edit labels"):
        if sets[name].rule.by_prompts:
            draft = _edit(saved)
        _manage(bench, saved)
    return draft


def saving(bench: Workbench, draft: Draft) -> None:
    library, name = bench.library, draft.name
    taken = [each.name for each in library.label_sets()]
    if name in taken:
        sure = st.button("Save changes", type="primary")
    else:
        with st.popover("Save", icon=":material/bookmark_add:"), st.form("set", border=False):
            name = st.text_input("Name of the set", name, max_chars=80).strip()
            st.caption("Saved labels are given to new photos too, and can be exported.")
            sure = st.form_submit_button("Save labels", type="primary")
            if sure and name in taken:
                st.error("Another set has that name.")
                return
    if sure:
        select(name)
        change(
            bench,
            "Saving labels",
            lambda told: library.save_labels(name, draft.lines, **draft.options, progress=told),
            "Labels saved.",
        )


def _draft_of(saved: LabelSet) -> Draft:
    return Draft(
        name=saved.name,
        lines=tuple(map(label_line, saved.labels)),
        templates=saved.rule.templates,
        multi=saved.rule.multi,
        allow_none=saved.rule.allow_none,
        is_saved=True,
    )


def _edit(start: Draft) -> Draft:
    def kept(field: str) -> dict[str, Any]:
        # The key follows what is saved, so that the fields start afresh whenever that changes.
        turn = st.session_state.get("editors", 0) if start.is_saved else 0
        return {"key": f"editor.{hash(start)}.{turn}.{field}", "persist_state": "session"}

    lines = st.text_area(
        "Labels, one a line",
        "\n".join(start.lines),
        height=170,
        placeholder="beach\nmountains\na birthday party",
        help=_HELP,
        **kept("lines"),
    )
    with st.container(horizontal=True, wrap=False):
        # Leaving the field is what applies it. This gives a finger or a mouse somewhere to go.
        st.button("Apply", type="primary", width="stretch")
        with st.popover("Options", width="stretch"):
            multi = st.toggle("A photo can have several labels", start.multi, **kept("multi"))
            none = st.toggle("A photo can have none", start.allow_none, **kept("none"))
            templates = st.text_area(
                "Own sentences to put a label into",
                "\n".join(start.templates),
                placeholder="a product photo of {}",
                **kept("templates"),
            )
            examples = st.text_input(
                "Folder of examples", placeholder="One subfolder for each label", **kept("examples")
            )
    draft = replace(
        start,
        lines=_lines(lines or ""),
        templates=_lines(templates or ""),
        multi=multi,
        allow_none=none,
        examples=typed_path(examples or ""),
    )
    return replace(draft, is_saved=start.is_saved and draft == start)


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.splitlines() if line.strip())


def _manage(bench: Workbench, saved: Draft) -> None:
    library, name = bench.library, saved.name
    with st.popover("Rename or remove", type="tertiary"):
        label = st.selectbox("Label", saved.names)
        new_name = st.text_input("New name")
        with st.container(horizontal=True):
            if st.button("Rename"):
                change(bench, "Renaming", lambda _: library.rename_label(name, label, new_name))
            sure = st.checkbox("Allow removing, along with what I confirmed")
            if st.button("Remove this label", disabled=not sure):
                change(bench, "Removing", lambda _: library.remove_labels(name, label))
            if st.button("Remove the whole set", disabled=not sure):
                change(bench, "Removing", lambda _: library.remove_labels(name))
