"""Draw users' text as escaped HTML. Only `views` and list options may show it otherwise.

Streamlit reads titles, captions, buttons and errors as Markdown, which can fetch pictures and
makes links of what looks like one, escaped or not. So names never go into those.
"""

import html
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from picsift.errors import PicsiftError
from picsift.wording import legible

MAX_ROWS = 200


def _escaped(text: str) -> str:
    return html.escape(legible(text))


def heading(title: str, detail: str = "", *, level: Literal[1, 2] = 1) -> None:
    small = f"<p>{_escaped(detail)}</p>" if detail else ""
    st.html(f'<div class="ps-heading"><h{level}>{_escaped(title)}</h{level}>{small}</div>')


def heading_row(key: str | None = None) -> DeltaGenerator:
    """Return a container for a heading and the controls beside it. The style sheets use `key`."""
    return st.container(horizontal=True, vertical_alignment="center", key=key)


def item(title: str, detail: str = "") -> None:
    st.html(f'<p class="ps-item">{_escaped(title)}<small>{_escaped(detail)}</small></p>')


def notice(message: str, kind: Literal["note", "error"] = "note") -> None:
    role = "alert" if kind == "error" else "status"
    st.html(f'<p class="ps-notice ps-{kind}" role="{role}">{_escaped(message)}</p>')


def notices(messages: Iterable[str]) -> None:
    for message in messages:
        notice(message)


def rows(pairs: Sequence[tuple[str, str]]) -> None:
    """Draw a list of (name, remark) pairs."""
    lines = [f"<li>{_escaped(a)}<small>{_escaped(b)}</small></li>" for a, b in pairs[:MAX_ROWS]]
    if len(pairs) > MAX_ROWS:
        lines.append(f"<li><small>and {len(pairs) - MAX_ROWS:,} more</small></li>")
    st.html(f'<ul class="ps-rows" tabindex="0">{"".join(lines)}</ul>')


def nothing_yet(icon: str, title: str, hint: str) -> None:
    """Draw an empty-state message."""
    st.html(
        f'<div class="ps-nothing"><span class="ps-icon" aria-hidden="true">{icon}</span>'
        f"<h2>{_escaped(title)}</h2><p>{_escaped(hint)}</p></div>"
    )


@contextmanager
def showing_errors() -> Iterator[None]:
    """Catch a `PicsiftError` in the block, and show its message on the page."""
    try:
        yield
    except PicsiftError as error:
        notice(str(error), "error")
