"""Searches kept under a name. Only the terms are kept, so new photos show up in them."""

from dataclasses import asdict, dataclass
from typing import Literal

from picsift.errors import InputError
from picsift.indexer import search_store
from picsift.library.core import Core
from picsift.library.filters import EVERYTHING, Filter
from picsift.library.queries import checked


@dataclass(frozen=True, kw_only=True)
class Search:
    """The arguments of `Library.search` that can be saved. Photos are named by id."""

    text: str = ""
    avoid: str = ""
    like: tuple[int, ...] = ()
    unlike: tuple[int, ...] = ()
    where: Filter = EVERYTHING
    sort: Literal["fit", "date"] = "fit"


class SavedSearches(Core):
    def saved_searches(self) -> dict[str, Search]:
        with self._catalogue.reading() as db:
            stored = search_store.every(db)
        for terms in stored.values():
            terms["like"], terms["unlike"] = tuple(terms["like"]), tuple(terms["unlike"])
            terms["where"] = Filter(**terms["where"])
        return {name: Search(**terms) for name, terms in stored.items()}

    def save_search(self, name: str, search: Search) -> None:
        name = checked(name.strip())
        if not name:
            raise InputError("A saved search needs a name.")
        with self._catalogue.writing() as db:
            if not search_store.add(db, name, asdict(search)):
                raise InputError(f"The name “{name}” is taken: choose another.")

    def remove_search(self, name: str) -> None:
        with self._catalogue.writing() as db:
            if not search_store.remove(db, checked(name.strip())):
                raise InputError(f"There is no saved search “{name}”.")
