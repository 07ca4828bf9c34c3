"""Saved searches, each with a cover of what it finds today."""

import itertools
from typing import Any

from picsift.errors import InputError
from picsift.library import Library, Search
from picsift.web.addresses import parameters_of
from picsift.web.findings import find
from picsift.web.parts import navigation
from picsift.web.parts.text import heading, nothing_yet
from picsift.web.parts.views import view
from picsift.web.parts.waiting import computed
from picsift.web.wording import counted
from picsift.web.workbench import Workbench


def show(bench: Workbench) -> None:
    saved = bench.library.saved_searches()
    if not saved:
        hint = "Search for something and choose “Save as album”. New photos join it by themselves."
        nothing_yet("photo_album", "No albums yet", hint)
        return
    heading("Albums", "Saved searches, always up to date.")
    counting = bench.preparation().state == "done"
    cards = computed(
        bench,
        "Opening albums",
        (*saved.items(), bench.revision()),
        lambda _: [_card(bench.library, *each, counting=counting) for each in saved.items()],
    )
    if (opened := view("cards", cards=cards)) and opened["key"] in saved:
        navigation.go("search", parameters_of(saved[opened["key"]]))


def _card(library: Library, name: str, search: Search, *, counting: bool) -> dict[str, Any]:
    try:
        found = find(library, search, None, counting=counting)
    except InputError as error:  # its folder, label or photo has been forgotten since
        return {"key": name, "title": name, "detail": str(error), "cover": []}
    cover = list(itertools.islice(found.tiles, 3 if found.total is None else min(3, found.total)))
    detail = "Nearest photos" if found.total is None else counted(found.total, "photo")
    return {"key": name, "title": name, "detail": detail, "cover": cover}
