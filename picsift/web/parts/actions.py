"""Deliver each user action to the page exactly once, and only for its intended target.

Streamlit ends a run as soon as the browser asks for another, and forgets the click that the first
was carrying. Here an action waits until a run has come as far as taking it.
"""

import secrets
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from picsift.web.parts.role import is_reader


@dataclass
class Inbox:
    """One browser tab's pending actions. Views number them, and resend them until `taken`."""

    id: str = field(default_factory=lambda: secrets.token_hex(8))
    taken: dict[str, int] = field(default_factory=dict)
    clicks: set[str] = field(default_factory=set)
    has_more: bool = False

    @contextmanager
    def taking(self, view: str, sent: list[dict[str, Any]]) -> Iterator[dict[str, Any] | None]:
        """Yield the view's next action. It is put back if the run is ended within the block."""
        before = self.taken.get(view, 0)
        # After a restart, the browser still sends what was meant for the server before.
        mine = [e for e in sent if e["inbox"] == self.id and e["number"] > before]
        self.taken[view] = mine[0]["number"] if mine else before
        self.has_more |= len(mine) > 1
        try:
            yield dict(mine[0]["action"]) if mine else None
        except BaseException:
            if mine:
                self.taken[view] = before
            raise


def inbox() -> Inbox:
    found: Inbox = st.session_state.setdefault("inbox", Inbox())
    return found


@contextmanager
def answering() -> Iterator[None]:
    """Wrap a whole page, and rerun it while actions are pending."""
    inbox().has_more = False
    yield
    inbox().clicks.clear()  # their buttons have gone
    if inbox().has_more:
        st.rerun()


def button(label: str, *, about: Hashable = None, **options: Any) -> bool:
    """Draw an `st.button` tied to the value `about`. If that changes, a late click is dropped.

    A reader is not shown it unless `for_readers=True` is among the options.
    """
    return _clicked(st.button, label, about, options)


def submit(label: str, *, about: Hashable = None, **options: Any) -> bool:
    """Draw a form's submit button, which behaves like `button`."""
    return _clicked(st.form_submit_button, label, about, options)


def _clicked(draw: Callable[..., bool], label: str, about: Hashable, options: Any) -> bool:
    if not options.pop("for_readers", False) and is_reader():
        return False
    key, clicks = f"click.{hash((label, repr(about)))}", inbox().clicks
    draw(label, key=key, on_click=lambda: clicks.add(key), **options)
    clicked = key in clicks
    clicks.discard(key)
    return clicked
