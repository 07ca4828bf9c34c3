"""Wrap the app's state and the library so that a reader gets only what `permissions` lists."""

import inspect
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from numbers import Number
from pathlib import Path
from typing import Any, cast

from picsift.errors import InputError
from picsift.library import Choice, File, Filter, Library, Results, Search
from picsift.web.background.jobs import Jobs
from picsift.web.permissions import (
    PHOTO_PARAMETERS,
    READER_APP_STATE,
    READER_LIBRARY,
    TEXT_PARAMETERS,
    NotAllowed,
)
from picsift.web.state.app_state import AppState


def read_only(app: AppState) -> AppState:
    """Return a stand-in for `app` that raises `NotAllowed` for whatever a reader may not use."""
    restricted = _Restricted(
        app,
        READER_APP_STATE,
        library=read_only_library(app.library, app.pictures.folder),
        indexer=_Restricted(app.indexer, {"busy", "reading"}),
        jobs=Jobs(),  # the owner's jobs name paths, and can be stopped and undone
    )
    return cast(AppState, restricted)


def read_only_library(library: Library, query_pictures: Path | None = None) -> Library:
    """Return the same kind of stand-in for a library. It also reads files in `query_pictures`."""
    return cast(Library, _ReadOnlyLibrary(library, query_pictures))


class _Restricted:
    """A proxy that exposes the `allowed` attributes of `target`, and the `replaced` ones."""

    def __init__(self, target: object, allowed: Collection[str], **replaced: object) -> None:
        self._target, self._allowed = target, allowed
        vars(self).update(replaced)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Python and Streamlit probe objects for special methods
            raise AttributeError(name)
        if name not in self._allowed:
            raise NotAllowed
        return getattr(self._target, name)


class _ReadOnlyLibrary(_Restricted):
    """A proxy that also checks arguments, because some methods read any file they are given.

    Hidden photos stay out of a reader's reach, even by id.
    """

    def __init__(self, library: Library, query_pictures: Path | None) -> None:
        super().__init__(library, READER_LIBRARY)
        self._library, self._query_pictures = library, query_pictures

    def __getattr__(self, name: str) -> Any:
        found = super().__getattr__(name)
        return self._checking(found) if callable(found) else found

    def photos_by_id(self, photo_ids: Sequence[int]) -> dict[int, File]:
        found = self._library.photos_by_id(photo_ids)
        return {photo_id: file for photo_id, file in found.items() if not file.hidden}

    def choices(self, facet: str) -> list[Choice]:
        return [] if facet == "hidden" else self._library.choices(facet)

    def portrait(self, face: int) -> bytes | None:
        webp = self._library.portrait(face)
        return webp if webp and self.photos_by_id([self._library.face(face).photo_id]) else None

    def album(self, name: str | Search, **options: Any) -> Results[File]:
        """Return the album without hidden photos, which its saved search may include."""
        found = self._checking(self._library.album)(name, **options)
        return Results((file for file in found if not file.hidden), found.notes)

    def _refuse_hidden(self, photos: Any) -> None:
        listed = photos if isinstance(photos, Collection) else [photos]
        ids = [each.id if isinstance(each, File) else each for each in listed]
        found = self._library.photos_by_id([each for each in ids if isinstance(each, int)])
        if hidden := [photo_id for photo_id, file in found.items() if file.hidden]:
            raise InputError(f"The library has no photo number {hidden[0]}.")

    def _checking(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            bound = inspect.signature(method).bind(*args, **kwargs)
            for name, value in bound.arguments.items():
                if isinstance(value, Iterator):  # checking it would use it up
                    bound.arguments[name] = value = list(value)
                self._check(value, is_text=name in TEXT_PARAMETERS)
                if name in PHOTO_PARAMETERS:
                    self._refuse_hidden(value)
            return method(*bound.args, **bound.kwargs)

        return call

    def _check(self, value: object, *, is_text: bool = False) -> None:
        if value is None or isinstance(value, Number | File) or callable(value):
            return
        if isinstance(value, Search):
            self._check([value.like, value.unlike, value.where])
            self._refuse_hidden([*value.like, *value.unlike])
        elif isinstance(value, Filter):
            if value.hidden:
                raise NotAllowed("This token does not show hidden photos.")
            for folder in value.values("folder"):
                self._check_folder(folder)
        elif isinstance(value, str | Path):
            is_query_picture = Path(os.path.abspath(value)).parent == self._query_pictures
            if not (is_text or is_query_picture):
                self._check_folder(value, must_be_folder=True)
        elif isinstance(value, list | tuple | set | frozenset | Mapping):
            for each in value:
                self._check(each, is_text=is_text)
        else:
            raise NotAllowed

    def _check_folder(self, folder: str | Path, *, must_be_folder: bool = False) -> None:
        """Compare the path as text first, so that a refusal tells nothing about the disk.

        A file is refused even in the library's folders, as the owner may have excluded it.
        """
        path, albums = Path(folder), self._library.saved_searches().values()
        known = [*self._library.folders(), *(f for a in albums for f in a.where.values("folder"))]
        is_inside = ".." not in path.parts and any(map(path.is_relative_to, known))
        if not is_inside or (must_be_folder and os.path.isfile(path)):
            raise NotAllowed("Read-only access takes only the library's own folders, by full path.")
