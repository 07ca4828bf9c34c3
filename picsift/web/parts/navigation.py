"""Move between pages, and keep a page's state in its address."""

from collections.abc import Sequence
from typing import Any, NoReturn

import streamlit as st

from picsift.web.addresses import Parameters, grouped


def top_bar(pages: dict[str, Any]) -> Any:
    st.session_state.pages = pages
    just_moved = st.session_state.pop("just_moved", False)
    if not just_moved or parameters() != st.session_state.moved[1]:
        st.session_state.moved = None, None  # the browser has heard of it, or has gone elsewhere
    return st.navigation(list(pages.values()), position="top")


def go(address: str, parameters: Parameters | None = None) -> NoReturn:
    st.switch_page(st.session_state.pages[address], query_params=parameters)


def parameters() -> Parameters:
    return grouped((name, v) for name in st.query_params for v in st.query_params.get_all(name))


def set_parameters(new: Parameters) -> None:
    after = grouped((name, v) for name, values in new.items() for v in values)
    if after != parameters():
        st.session_state.update(moved=(parameters(), after), just_moved=True)
        st.query_params.from_dict(after)


def keep_address() -> None:
    """For callbacks: the browser may have asked for this run before it heard of a new address.

    Back and links call no callback, so they are free to return to the old one.
    """
    before, after = st.session_state.get("moved", (None, None))
    if parameters() == before:
        set_parameters(after)


def linked(name: str, default: Any = "", *, ends: Sequence[str] = ()) -> dict[str, Any]:
    """Options that tie a widget to a parameter. The address leads, so Back and links work.

    The parameters in `ends` refined the widget's earlier value, and go when that does.
    """
    key, value = f"address.{name}", st.query_params.get(name) or default
    if isinstance(default, bool):
        value = str(value).lower() in ("true", "1")
    if st.session_state.get(key, ...) != value:
        st.session_state[f"replaced.{name}"] = st.session_state.get(key, ...)
        st.session_state[key] = value

    def write() -> None:
        keep_address()
        chosen = st.session_state[key]
        if chosen == st.session_state.get(f"replaced.{name}", ...) and _asked_by_a_script():
            return  # not typed: the browser has not yet shown the value that Back restored
        kept = {n: v for n, v in parameters().items() if value == default or n not in ends}
        set_parameters(kept | {name: [] if chosen in (default, None) else [str(chosen)]})

    return {"key": key, "on_change": write}


def _asked_by_a_script() -> bool:
    views = (st.session_state[key] for key in st.session_state if str(key).startswith("view_"))
    return any(view.get("action") for view in views)
