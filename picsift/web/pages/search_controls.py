"""The search box, its filters, and a chip for each term that is not in the box."""

from collections.abc import Iterator

import streamlit as st

from picsift.library import FACETS
from picsift.web.addresses import Parameters
from picsift.web.parts import navigation
from picsift.web.parts.views import view

_CHIPS = {
    "picture": "Like this picture",
    "like": "More like",
    "unlike": "Less like",
    "not": "Without {}",
    **{name: f"{facet.title}: {{}}" for name, facet in FACETS.items()},
    "missing": "With missing photos",
}


def show() -> None:
    with st.container(key="search_bar"):
        view("search_bar")
    chips(navigation.parameters())


def chips(parameters: Parameters, *, words: bool = False) -> None:
    """A chip's button takes its value out of the address, or else makes its `change` there."""
    kinds = {"q": "Showing {}", **_CHIPS} if words else _CHIPS
    view("chips", chips=list(_chips(parameters, kinds)))


def _chips(parameters: Parameters, kinds: dict[str, str]) -> Iterator[dict[str, str]]:
    for name, wording in kinds.items():
        for value in parameters.get(name, []):
            chip = {"name": name, "value": value, "text": wording.format(value)}
            if name in ("like", "unlike") and value.isdigit():
                chip["image"] = f"/photos/{value}/thumbnail"
            elif name == "picture" and value.isalnum():
                chip["image"] = f"/page/pictures/{value}"
            yield chip
