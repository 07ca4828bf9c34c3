"""Mount the scripts in assets/. They get data as JSON, and put text on the page only as text."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from picsift.web.parts.actions import inbox
from picsift.web.parts.role import is_reader
from picsift.web.permissions import READER_ACTIONS

ASSETS = Path(__file__).parents[1] / "assets"

_LOADER = """
export default async (component) => {
  const { mount } = await import(`${location.origin}/assets/mount.js`);
  return mount(component);
};
"""


@cache
def _component() -> Any:
    return st.components.v2.component("picsift", js=_LOADER, isolate_styles=False)


@cache
def _styles() -> str:
    return "".join(sheet.read_text("utf-8") for sheet in sorted(ASSETS.glob("*.css")))


def load_styles() -> None:
    st.html(f"<style>{_styles()}</style>")


def view(
    script: str, *, key: str = "", width: str = "stretch", **data: Any
) -> dict[str, Any] | None:
    """Draw assets/`script`.js with `data`. Return the user's next action in it, if any.

    `key` tells apart several views of one script on a page.
    """
    key, box = f"view_{script}{key and '.'}{key}", inbox()
    sent = st.session_state.get(key, {}).get("outbox") or {}
    with box.taking(key, sent.get("actions", [])) as action:
        _component()(
            key=key,
            width=width,
            data={"script": script, "inbox": box.id, "taken": box.taken.get(key, 0), "data": data},
            on_outbox_change=lambda: None,  # declares the state
        )
    return None if action and is_reader() and action.get("kind") not in READER_ACTIONS else action
