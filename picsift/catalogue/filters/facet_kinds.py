"""The definition of a facet, and what several facets share. `facets.py` lists the facets."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.indexing import folders
from picsift.catalogue.paths import IN_SUBTREE, ancestors, canonical, spellings, subtree
from picsift.errors import InputError
from picsift.text.lexicon import OR
from picsift.text.phrases import Phrase


@dataclass(frozen=True, kw_only=True)
class Clause:
    """One condition that a photo must satisfy.

    `sql` is a condition on `photos` or, if `lists` is set, a query that lists each passing
    `photo_id`. Qdrant checks `any_of` or the range `taken`; with neither, it is given the ids.
    """

    sql: str
    values: Sequence[object]
    lists: bool = False
    any_of: Sequence[object] | None = None
    taken: tuple[datetime | None, datetime | None] | None = None


@dataclass(frozen=True)
class Choice:
    """A value to offer. `count` is its number of photos, where that is cheap to know."""

    value: str
    count: int | None = None


@dataclass(frozen=True, kw_only=True)
class Facet:
    """One way to filter photos. `title` names its control, in which `example` is the placeholder.

    `clauses` turns the values that a user gave into conditions. `choices` lists values to offer.

    If `indexed` is set, the values that it gives for photos are stored in Qdrant. Use it only if
    they change with the photo's files or its row, since nothing else updates Qdrant.

    In the search box, a facet is selected by its `phrases`, by the `own_phrases` of this library,
    or by its `names`, which give the value for each `folding.key`.
    """

    title: str
    help: str
    metavar: str = "TEXT"
    example: str = ""
    clauses: Callable[[Db, Sequence[Any]], list[Clause]]
    choices: Callable[[Db], list[Choice]] | None = None
    indexed: Callable[[Db, Sequence[int]], Iterable[tuple[int, object]]] | None = None
    phrases: Sequence[Phrase] = ()
    own_phrases: Callable[[Db], Sequence[Phrase]] = lambda db: ()
    names: Callable[[Db], Mapping[str, str]] = lambda db: {}


def alternatives(wanted: Iterable[object]) -> list[str]:
    """Return the values as strings, with one such as "Monday or Friday" split into two."""
    return [each.strip() for text in wanted for each in OR.split(str(text))]


def having_fact(name: str, test: str) -> str:
    """Return a query for each `photo_id` whose fact `name` has a value that passes `test`."""
    return f"SELECT photo_id FROM findings WHERE name = '{name}' AND NOT searched AND value {test}"


def distinct_values(db: Db, table: str, column: str, condition: str = "1") -> list[str]:
    """Return a column's distinct texts. It skips along an index, so the rows' number is no cost."""
    after = f"SELECT min({column}) FROM {table} WHERE {condition} AND {column} >"
    return db.column(
        f"WITH RECURSIVE each (text) AS ({after} ''"
        f" UNION ALL SELECT ({after} each.text) FROM each WHERE text IS NOT NULL)"
        " SELECT text FROM each WHERE text IS NOT NULL"
    )


def of_column(
    title: str, help: str, expression: str, options: Sequence[str], *phrases: Phrase
) -> Facet:
    """Make a facet from an SQL expression on `photos` whose value is one of `options`.

    The value is stored in Qdrant, so the expression may read only the photo's own row.
    """

    def clauses(db: Db, wanted: Sequence[str]) -> list[Clause]:
        wanted = [each.lower() for each in alternatives(wanted)]
        if not {*wanted} <= {*options}:
            raise InputError(f"The {title.lower()} is {', '.join(options[:-1])} or {options[-1]}.")
        places = ", ".join("?" * len(wanted))
        return [Clause(sql=f"{expression} IN ({places})", values=wanted, any_of=wanted)]

    query = f"SELECT id, {expression} FROM photos WHERE id {IN_LIST}"
    return Facet(
        title=title,
        help=help,
        metavar="|".join(options),
        clauses=clauses,
        choices=lambda db: [Choice(each) for each in options],
        indexed=lambda db, ids: db.execute(query, [as_list(ids)]),
        phrases=phrases,
    )


def of_rows(
    title: str,
    help: str,
    rows: str,
    *,
    meanings: Callable[[Db, str], Sequence[object]],
    choices: Callable[[Db], list[Choice]],
    names: Callable[[list[str]], Mapping[str, str]],
) -> Facet:
    """Make a facet from `rows`, a query for `photo_id` and `value`.

    `meanings` turns a user's text into values, and a photo must match every text. `names` is called
    with the values of the `choices`.
    """
    query = f"SELECT photo_id FROM ({rows}) WHERE value {IN_LIST}"
    return Facet(
        title=title,
        help=help,
        clauses=lambda db, wanted: [
            Clause(sql=query, values=[as_list(meanings(db, text))], lists=True) for text in wanted
        ],
        choices=choices,
        names=lambda db: names([choice.value for choice in choices(db)]),
    )


def _in_folders(db: Db, wanted: Sequence[str]) -> list[Clause]:
    forms = []
    for folder in wanted:
        held = [form for form in spellings(folder) if folders.holds_files(db, form)]
        if not held:
            raise InputError(f"The library has no photos in {canonical(folder)}.")
        forms += held
    query = f"SELECT photo_id FROM files WHERE {' OR '.join([IN_SUBTREE] * len(forms))}"
    values = [bound for form in forms for bound in subtree(form)]
    return [Clause(sql=query, values=values, lists=True, any_of=forms)]


def _top_folders(db: Db) -> list[Choice]:
    held = (path for path in folders.followed(db) if folders.holds_files(db, path, hidden=False))
    return [Choice(path) for path in held if not os.path.isfile(path)]


def _folders_of(db: Db, ids: Sequence[int]) -> Iterator[tuple[int, str]]:
    query = f"SELECT id, path FROM photos JOIN files ON photo_id = id WHERE id {IN_LIST}"
    for photo_id, path in db.execute(f"{query} AND NOT (missing AND present)", [as_list(ids)]):
        for folder in _at_and_above(os.path.dirname(path)):
            yield photo_id, folder


@lru_cache(maxsize=1024)
def _at_and_above(folder: bytes) -> tuple[str, ...]:
    return os.fsdecode(folder), *ancestors(os.fsdecode(folder))


FOLDER = Facet(
    title="Folder",
    help="Only photos in this folder or below it.",
    metavar="DIR",
    clauses=_in_folders,
    choices=_top_folders,
    indexed=_folders_of,
)
