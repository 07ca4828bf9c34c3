"""Keep a search as an album, and mark or update it. Rename or remove an album of any kind.

The marks of an open saved search are read from the library and changed only by a click. The
address holds its name and its other terms, so Back and Forward never change what is stored.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from picsift.errors import InputError
from picsift.library import Library, Search
from picsift.web.background.jobs import Done
from picsift.web.parts import controls, dialogs, navigation
from picsift.web.parts.actions import button, submit
from picsift.web.parts.role import is_reader
from picsift.web.parts.text import item, notice
from picsift.web.parts.views import view
from picsift.web.parts.waiting import change, wait_for
from picsift.web.state.addresses import Parameters, last, parameters_of, search_in
from picsift.web.state.app_state import AppState
from picsift.wording import counted

_GONE = "The album “{}” has been renamed or removed."
_MARKED = {"right": "Marked {} as matching", "wrong": "Marked {} as not matching"}


@dataclass(frozen=True)
class OpenAlbum:
    """An open saved search: as it is `saved`, and as `shown` with the URL's search terms."""

    name: str
    saved: Search
    shown: Search

    @property
    def edited(self) -> bool:
        return _terms(self.shown) != _terms(self.saved)


def address_of(name: str, search: Search) -> Parameters:
    return parameters_of(replace(search, right=(), wrong=())) | {"saved": [name]}


def open_album(library: Library, parameters: Parameters) -> OpenAlbum | None:
    """Return the album that the URL names, or else one that holds exactly this search."""
    albums, named = library.saved_searches(), last(parameters, "saved")
    try:
        search = search_in(parameters)
    except InputError:  # the search says what is wrong
        return None
    address, new_name = st.session_state.get("named_album", (None, ""))
    if address != parameters:
        st.session_state.pop("named_album", None)
    elif new_name in albums:
        named = new_name

    def is_this_search(saved: Search) -> bool:
        # An address with a name has no marks, and its album may have been renamed in another tab.
        same_marks = named or (saved.right, saved.wrong) == (search.right, search.wrong)
        return bool(same_marks) and _terms(saved) == _terms(search)

    name: str | None = named
    if named not in albums or not _terms(search):
        matching = [each for each, saved in albums.items() if is_this_search(saved)]
        name = named if named in matching else next(iter(matching), None)
    if name is None or "picture" in parameters:
        return None
    return OpenAlbum(name, albums[name], _with_marks_of(albums[name], search))


def filtered_by(parameters: Parameters) -> str | None:
    """Return the album's name if the URL filters by one album and nothing else."""
    names = parameters.get("album", [])
    return names[0] if len(names) == 1 and parameters.keys() <= {"album", "sort"} else None


def show(app: AppState, album: OpenAlbum | None) -> None:
    """Store the marks that are made in an open album, and offer to store other changes."""
    parameters = navigation.parameters()
    if album is None:
        named = last(parameters, "saved")
        if named and named not in app.library.saved_searches():
            notice(f"{_GONE.format(named[:80])} This search is not saved.")
        return
    if mark := view("album", name=album.name, parameters=parameters):
        work = partial(_mark, app.library, mark["album"], mark["kind"], mark["ids"])
        change(app, "Saving", lambda _: work())
    if album.edited and not is_reader():
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            hint = "The album stays as it is until you update it."
            item("This search differs from the album", hint)
            cleared: Parameters = {name: [] for name in parameters}
            controls.link("Discard changes", "undo", cleared | address_of(album.name, album.saved))
            save_form(app, album.shown, "Save as new album")
            if button("Update album", about=(album.name, album.shown), type="primary"):
                change(app, "Saving", lambda _: _update(app.library, album.name, album.shown))


def save_form(app: AppState, search: Search, title: str = "Save as album") -> None:
    """Draw the form that saves a search as an album."""
    if is_reader():
        return
    with (
        st.popover(title, icon=":material/bookmark_add:", type="tertiary"),
        st.form("album", border=False),
    ):
        name = st.text_input("Album name", search.text[:80], max_chars=80)
        st.caption("New photos that fit will join it by themselves.")
        confirmed = submit("Save", about=search, type="primary")
    if confirmed:
        _open_once_named(app.library, name)
        change(app, "Saving", lambda _: app.library.save_search(name, search), "Album saved.")


def rename_and_remove(app: AppState, album: str) -> None:
    """Draw the controls that rename and remove an album."""
    library = app.library
    name = dialogs.rename_form("Album name", album, about=album)
    # An address that filters by the album holds its name, so it has to follow the change.
    in_address = filtered_by(navigation.parameters())
    if name is not None:
        rename = partial(library.rename_album, album, name)
        if in_address:
            _change_and_go(app, "Renaming", rename, "search", {"album": [name.strip()]})
        else:
            _open_once_named(library, name)
            change(app, "Renaming", lambda _: rename(), "Album renamed.")
    if button("Remove album", about=album, icon=":material/bookmark_remove:", type="tertiary"):
        if in_address:
            _change_and_go(app, "Removing", partial(_remove, library, album), "albums")
        else:
            change(app, "Removing", lambda _: _remove(library, album))


def _change_and_go(
    app: AppState,
    title: str,
    work: Callable[[], object],
    page: str,
    parameters: Parameters | None = None,
) -> None:
    wait_for(job := app.change(title, lambda _: work(), "Done."))
    if job.state == "done":
        navigation.go(page, parameters)


def _open_once_named(library: Library, name: str) -> None:
    """Have this address open the album that is about to get `name`, unless the name is taken."""
    if name.strip() not in library.saved_searches():
        st.session_state.named_album = navigation.parameters(), name.strip()


def _terms(search: Search) -> Parameters:
    """Return the parameters that are compared to tell whether an album has been edited."""
    return parameters_of(replace(search, right=(), wrong=(), sort="fit"))


def _with_marks_of(saved: Search, search: Search) -> Search:
    """Copy the saved right and wrong marks to `search`. A search without text gets none."""
    if not search.text:
        return replace(search, right=(), wrong=())
    return replace(search, right=saved.right, wrong=saved.wrong)


def _saved(library: Library, name: str) -> Search:
    if saved := library.saved_searches().get(name):
        return saved
    raise InputError(_GONE.format(name))


def _mark(library: Library, name: str, kind: str, ids: Collection[int]) -> Done:
    """Mark photos as "right" or "wrong", or "unmark" them. Other photos' marks stay."""

    def store(right: Collection[int], wrong: Collection[int]) -> None:
        now = _saved(library, name)
        library.mark(
            name,
            right=[*(i for i in now.right if i not in ids), *(i for i in right if i in ids)],
            wrong=[*(i for i in now.wrong if i not in ids), *(i for i in wrong if i in ids)],
        )

    before = _saved(library, name)
    store(ids if kind == "right" else (), ids if kind == "wrong" else ())
    done = _MARKED.get(kind, "Unmarked {}").format(counted(len(ids), "photo"))
    return Done(f"{done} in “{name}”.", undo=partial(store, before.right, before.wrong))


def _update(library: Library, name: str, search: Search) -> Done:
    def store(terms: Search) -> None:
        now = _saved(library, name)
        library.save_search(name, replace(terms, right=now.right, wrong=now.wrong), overwrite=True)

    before = _saved(library, name)
    store(search)
    return Done("Album updated.", undo=partial(store, before))


def _remove(library: Library, album: str) -> Done:
    step = library.remove_album(album)
    return Done("Album removed.", undo=lambda: library.undo(step))
