"""Move between pages, and keep a page's state in its address."""

import itertools
from collections.abc import Sequence
from typing import Any, NoReturn

import streamlit as st

from picsift.web.addresses import Parameters, grouped

_serial = itertools.count()


def top_bar(pages: dict[str, Any]) -> Any:
    st.session_state.pages = pages
    return st.navigation(list(pages.values()), position="top")


def go(address: str, parameters: Parameters | None = None) -> NoReturn:
    st.switch_page(st.session_state.pages[address], query_params=parameters)


def parameters() -> Parameters:
    return grouped((name, v) for name in st.query_params for v in st.query_params.get_all(name))


def set_parameters(new: Parameters) -> None:
    st.query_params.from_dict(grouped((name, v) for name, values in new.items() for v in values))


def linked(name: str, default: Any = "", *, ends: Sequence[str] = ()) -> dict[str, Any]:
    """Options that tie a widget to a parameter. The address leads, so Back and links work.

    The parameters in `ends` refined the widget's earlier value, and go when that does.
    """
    value = st.query_params.get(name) or default
    if isinstance(default, bool):
        value = str(value).lower() in ("true", "1")
    key = st.session_state.get(f"key.{name}")
    if key is None or st.session_state.get(key, ...) != value:
        # A new widget: the browser may yet send the old one's value, which would pass for typing.
        key = st.session_state[f"key.{name}"] = f"address.{name}.{next(_serial)}"
        st.session_state[key] = value

    def write() -> None:
        chosen = st.session_state[key]
        kept = {n: v for n, v in parameters().items() if value == default or n not in ends}
        set_parameters(kept | {name: [] if chosen in (default, None) else [str(chosen)]})

    return {"key": key, "on_change": write}
