"""The search box, its filters, and a chip for each term that is not in the box."""

from collections.abc import Iterable, Iterator

import streamlit as st

from picsift.web.addresses import Parameters
from picsift.web.parts import navigation
from picsift.web.parts.navigation import linked
from picsift.web.parts.views import view
from picsift.web.wording import legible
from picsift.web.workbench import Workbench

_CHIPS = {
    "picture": "Like this picture",
    "like": "More like",
    "unlike": "Less like",
    "not": "Without {}",
    "folder": "In {}",
    "since": "From {}",
    "until": "Until {}",
    "label": "Labelled {}",
    "orientation": "Only {}",
    "missing": "With missing photos",
}


def show(bench: Workbench) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="search_bar"):
        st.text_input(
            "Search",
            type="search",
            placeholder="Describe a photo",
            label_visibility="collapsed",
            **linked("q", ends=("like", "unlike", "picture")),
        )
        view("picture_button", width="content")
        with st.popover("Filters", icon=":material/tune:", key="filters"):
            _filters(bench)
    chips(navigation.parameters())


def chips(parameters: Parameters, *, words: bool = False) -> None:
    kinds = {"q": "Showing {}", **_CHIPS} if words else _CHIPS
    if removed := view("chips", chips=list(_chips(parameters, kinds))):
        name = removed["name"]
        kept = [value for value in parameters.get(name, []) if value != removed["value"]]
        navigation.set_parameters(parameters | {name: kept})
        st.rerun()


def _chips(parameters: Parameters, kinds: dict[str, str]) -> Iterator[dict[str, str]]:
    for name, wording in kinds.items():
        for value in parameters.get(name, []):
            chip = {"name": name, "value": value, "text": wording.format(value)}
            if name in ("like", "unlike") and value.isdigit():
                chip["image"] = f"/photos/{value}/thumbnail"
            elif name == "picture" and value.isalnum():
                chip["image"] = f"/page/pictures/{value}"
            yield chip


def _filters(bench: Workbench) -> None:
    library = bench.library
    st.text_input("Without", placeholder="e.g. people", **linked("not"))
    with st.container(horizontal=True, wrap=False):
        st.text_input("From", placeholder="e.g. 2019", **linked("since"))
        st.text_input("Until", placeholder="e.g. 2024-06", **linked("until"))
    _choice("Folder", "folder", map(legible, library.folders()), typed=True)
    _choice("Label", "label", (each.name for kept in library.label_sets() for each in kept.labels))
    _choice("Shape", "orientation", ["landscape", "portrait", "square"])
    st.checkbox("Include photos whose files are missing", **linked("missing", False))


def _choice(title: str, name: str, options: Iterable[str], *, typed: bool = False) -> None:
    known = list(dict.fromkeys([*options, *st.query_params.get_all(name)]))
    st.selectbox(
        title, known, index=None, placeholder="Any", accept_new_options=typed, **linked(name, None)
    )
