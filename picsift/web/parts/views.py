"""Mount the scripts in assets/. They get data as JSON, and put text on the page only as text."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from picsift.web.parts.navigation import keep_address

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


def view(script: str, *, width: str = "stretch", **data: Any) -> dict[str, Any] | None:
    """Draw assets/`script`.js with `data`. Returns what the person has just done in it."""
    result = _component()(
        key=f"view_{script}",
        width=width,
        data={"script": script, **data},
        on_action_change=keep_address,
    )
    action: dict[str, Any] | None = result.action
    return action
