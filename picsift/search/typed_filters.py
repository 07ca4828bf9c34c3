"""Connect the query parser to a library: give it the vocabulary, and make filters of its chips."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cache, partial
from typing import Any

from picsift.catalogue import Db
from picsift.catalogue.filters import places, trip_facet
from picsift.catalogue.filters.facets import FACETS, CombinedFilter, Filter
from picsift.catalogue.filters.periods import period
from picsift.catalogue.filters.selection import Selection
from picsift.catalogue.people import listing, names
from picsift.catalogue.search import word_search
from picsift.places.names import also_known_as, is_well_known
from picsift.search.language.interpreting import Chip, interpret
from picsift.text.concepts import things, word_list
from picsift.text.library_vocabulary import LibraryVocabulary


def vocabulary_of(db: Db) -> LibraryVocabulary:
    """Return what the parser needs to know of a library. It is usable while `db` is open."""
    # Where two facets have the same name, the earlier wins: a person called Paris is no city.
    own_names = {
        typed: (name, value)
        for name, facet in reversed(FACETS.items())
        for typed, value in facet.names(db).items()
        if typed
    }
    # A library without places must not wait for the gazetteer to be built.
    has_places = any(facet == "place" for facet, _ in own_names.values())

    def has_photos(since: date | None, until: date | None) -> bool:
        return bool(Selection(db, Filter(since=since or "1826", until=until)).page(limit=1))

    return LibraryVocabulary(
        today=date.today(),
        names=own_names,
        phrases={name: [*each.phrases, *each.own_phrases(db)] for name, each in FACETS.items()},
        things=things(),
        everyday=word_list("broad_words"),
        other_names=also_known_as if has_places else lambda name: (),
        has_photos=has_photos,
        overlap=partial(places.overlap, db),
        is_place=is_well_known if has_places else lambda name: False,
        has_word=partial(word_search.has_word, db),
        trips_to=lambda place: [trip.name for trip in trip_facet.matching_trips(db, place)],
        is_southern=cache(partial(places.is_southern, db)),
    )


def narrowed_by(where: Filter, chips: Sequence[Chip]) -> Filter | None:
    """Add the filters of `chips` to `where`. Return None if their dates have no day in common."""
    conditions = [condition for chip in chips for condition in chip.conditions]
    typed = {facet: tuple(v for f, v in conditions if f == facet) for facet, _ in conditions}
    both: dict[str, Any] = {facet: where.values(facet) + typed[facet] for facet in typed}
    # Where both set a facet, a photo must pass each of them, and not just one.
    shared = [facet for facet in typed if where.values(facet)]
    apart = [(facet, values) for facet in shared for values in (where.values(facet), typed[facet])]
    where = replace(where, **both)
    if apart:
        where = replace(CombinedFilter(**vars(where)), apart=tuple(apart))
    starts, ends = where.values("since"), where.values("until")
    empty = any(period(start)[0] >= period(end)[1] for start in starts for end in ends)
    return None if empty and chips else where


def chips_if_only_filters(db: Db, text: str) -> Sequence[Chip]:
    """Return the filters in `text`, or none if it also has other words.

    A person who is hidden or unnamed is recognised too, by the exact name or as "person 12".
    """
    numbered = re.fullmatch(r"person (\d+)", text)
    person = numbered[1] if numbered else text if text in names.every(db).values() else None
    if person and listing.is_on(db) and names.resolve(db, person):
        return [Chip(person, text, text, (("person", person),))]
    reading = interpret(text, vocabulary_of(db))
    return () if reading.text else reading.filters
