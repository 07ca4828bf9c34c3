"""A column of a user's table as a filter, written "Colour=Blue"."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.filters.facet_kinds import Choice, Clause, Facet
from picsift.catalogue.paths import caseless
from picsift.errors import InputError

_HAVING = (
    "SELECT photo_id FROM captions JOIN files USING (path), json_each(cells) AS named,"
    f" json_each(named.value) AS cell WHERE named.key {IN_LIST} AND cell.value {IN_LIST}"
)
_HIDDEN_CELLS = (
    "SELECT filters, cells FROM files JOIN captions USING (path)"
    " JOIN caption_tables ON caption_tables.path = source"
    " WHERE photo_id IN (SELECT id FROM photos WHERE is_hidden)"
)


def _choices(db: Db) -> list[Choice]:
    """Return each column's values. Case variants merge into the commonest spelling."""
    spellings = defaultdict[tuple[str, str], Counter[str]](Counter)
    for name, counts in _without_hidden(db).items():
        for value, count in counts.items():
            spellings[caseless(name), caseless(value)][f"{name}={value}"] += count
    return [Choice(each.most_common(1)[0][0], each.total()) for each in spellings.values()]


def _clauses(db: Db, wanted: Sequence[str]) -> list[Clause]:
    """Match photos that have one of the given values in each of the given columns."""
    filters, meant = _filters(db), defaultdict[str, list[tuple[str, str]]](list)
    for text in map(str, wanted):
        splits = [(text[: mark.start()], text[mark.end() :]) for mark in re.finditer("[=:]", text)]
        found = [
            (name, value)
            for typed_name, typed_value in splits
            for name, counts in filters.items()
            if caseless(name) == caseless(typed_name)
            for value in counts
            if caseless(value) == caseless(typed_value)
        ]
        if not found:
            raise InputError(_unknown(text, splits[0][0] if splits else "", _without_hidden(db)))
        meant[caseless(found[0][0])] += found
    return [
        Clause(sql=_HAVING, values=[as_list(each) for each in zip(*pairs, strict=True)], lists=True)
        for pairs in meant.values()
    ]


def _filters(db: Db) -> dict[str, Counter[str]]:
    merged = defaultdict[str, Counter[str]](Counter)
    for (filters,) in db.execute("SELECT filters FROM caption_tables ORDER BY path"):
        for name, counts in json.loads(filters).items():
            merged[name].update(counts)
    return merged


def _without_hidden(db: Db) -> dict[str, Counter[str]]:
    """Return `_filters` less the hidden photos, and less the values that only they have."""
    filters, columns_of = _filters(db), cache(json.loads)
    for counted, cells in db.execute(_HIDDEN_CELLS) if filters else ():
        for name, values in json.loads(cells).items():
            if name in columns_of(counted):  # another table may count a column of that name
                filters[name].subtract(values)
    return {name: +counts for name, counts in filters.items() if +counts}


def _unknown(text: str, column: str, filters: dict[str, Counter[str]]) -> str:
    for name, counts in filters.items():
        if caseless(name) == caseless(column):
            return f"No photo has “{text}” (there are: {', '.join(list(counts)[:12])})."
    known = f"there are: {', '.join(filters)}" if filters else "the library's tables have none"
    return f"“{text}” is not like “Colour=Blue”, with a column of few values ({known})."


COLUMN = Facet(
    title="Column",
    help="Only photos with this value in a column of their table.",
    metavar="NAME=VALUE",
    clauses=_clauses,
    choices=_choices,
)
