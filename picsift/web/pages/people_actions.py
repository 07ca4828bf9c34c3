"""Carry out the user's actions on the People page, and offer to undo them."""

from collections.abc import Callable
from typing import Any, NoReturn

from picsift.library import Decision, Library
from picsift.web.background.jobs import Done
from picsift.web.parts.waiting import change
from picsift.web.state.app_state import AppState

_DECISIONS: dict[str, Callable[[Library, dict[str, Any]], Decision]] = {
    "name": lambda library, a: (
        library.name_person(a["people"][0], a["name"])
        if a["name"]
        else library.remove_name(a["people"][0])
    ),
    "name_faces": lambda library, a: library.name_faces(a["faces"], a["name"]),
    "other": lambda library, a: library.name_faces(a["faces"], a["name"], instead_of=a["person"]),
    "reject": lambda library, a: library.reject_faces(a["people"][0], a["faces"]),
    "merge": lambda library, a: library.merge_people(a["people"]),
    "apart": lambda library, a: library.keep_apart(*a["people"]),
    "hide": lambda library, a: library.hide_people(a["people"]),
    "show": lambda library, a: library.hide_people(a["people"], False),
}


def carry_out(app: AppState, action: dict[str, Any]) -> NoReturn:
    def decide(_: object) -> Done | str:
        made = _DECISIONS[action["kind"]](app.library, action)
        return Done(made.summary, undo=lambda: undo(app, made.id)) if made.id else made.summary

    change(app, "Saving", decide)


def undo(app: AppState, decision: int) -> str:
    return f"Undone: {app.library.undo_people(decision).summary}"


def names(app: AppState) -> list[str]:
    return [each.value for each in app.library.choices("person")]
