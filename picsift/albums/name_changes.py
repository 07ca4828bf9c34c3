"""Keep albums meaning the same people and pets when their names change."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from picsift.catalogue import Db, albums
from picsift.catalogue.filters.facets import Filter
from picsift.catalogue.people import listing, names
from picsift.search.language.interpreting import Chip, Interpretation, interpret
from picsift.search.language.negation import spell_out_minus, split_exclusions
from picsift.search.typed_filters import chips_if_only_filters, vocabulary_of
from picsift.store.queries import terms_in

_CONNECTIVES = r"(?:and|with|of|&)"


@contextmanager
def following(db: Db) -> Iterator[dict[str, Any]]:
    """Rewrite albums so that they mean the same people and pets after the block as before it.

    A typed name that would no longer be recognised becomes a filter, and one after "without" is
    replaced. Afterwards, the yielded dict holds each rewritten album's terms before and after.
    """
    rewritten: dict[str, Any] = {}
    before = _naming_terms(db)
    with _keeping_meaning(db):
        yield rewritten
    rewritten |= {
        album: [before[album], now]
        for album, now in _naming_terms(db).items()
        if now != before[album]
    }


@contextmanager
def restoring(db: Db, rewritten: Mapping[str, Any]) -> Iterator[None]:
    """Work like `following` while undoing the change for which albums were `rewritten`.

    Those albums get their earlier terms back, unless they have been edited since.
    """
    now = _naming_terms(db)
    with _keeping_meaning(db):
        yield
    for album, (before, after) in rewritten.items():
        if now.get(album) == after:
            terms, (text, avoid, person) = albums.saved_terms(db)[album], before
            where = terms["where"] | {"person": person}
            albums.update(db, album, terms | {"text": text, "avoid": avoid, "where": where})


def _naming_terms(db: Db) -> dict[str, list[Any]]:
    """Return the parts of each album that can name someone."""
    return {
        album: [terms["text"], terms["avoid"], terms["where"].get("person")]
        for album, terms in albums.saved_terms(db).items()
    }


@contextmanager
def _keeping_meaning(db: Db) -> Iterator[None]:
    if not (listing.is_on(db) or names.pets(db)):
        yield
        return
    read, excluded = _interpretations(db), _excluded_people(db)
    typed = [c.conditions[0][1] for each in read.values() for c in _people(each.filters)]
    wanted = [v for terms in albums.saved_terms(db).values() for v in _person_filters(terms)]
    meant = {
        value: {name: names.id_of(db, name) for name in names.alternatives(db, value)}
        for value in map(str, (*typed, *wanted))
    }
    yield
    for album, now in _interpretations(db).items():
        if not {*_people(read[album].filters)} <= {*_people(now.filters)}:
            terms = albums.saved_terms(db)[album]
            albums.update(db, album, _with_people_as_filters(terms, read[album]))
    albums.follow_facet(db, "person", lambda old: _updated_filter(db, old, meant[str(old)]))
    still = _excluded_people(db)
    for album, name, person in excluded:
        if names.after_merges(db, person) and (album, name, person) not in still:
            albums.update(db, album, _respelled(db, albums.saved_terms(db)[album], name, person))


def _updated_filter(db: Db, value: str, meant: dict[str, int | None]) -> str:
    """Update the names in a person filter's `value`. `meant` has their former person ids."""
    kept = []
    for name, person in meant.items():
        if not person:
            kept.append(name)
        elif names.after_merges(db, person):
            holds = names.id_of(db, name) == person
            kept.append(name if holds else names.filter_value(db, person, alone=len(meant) == 1))
    return value if kept in ([], [*meant]) else " or ".join(kept)


def _excluded_people(db: Db) -> set[tuple[str, str, int]]:
    """Return (album, typed name, person id) for each person that an album excludes."""
    return {
        (album, chip.typed, person)
        for album, terms in albums.saved_terms(db).items()
        for text in _avoided(terms)
        for chip in _people(chips_if_only_filters(db, text))
        if (person := names.id_of(db, str(chip.conditions[0][1])))
    }


def _avoided(terms: dict[str, Any]) -> list[str]:
    return [text for text in (*_negated_phrases(terms["text"]), *terms_in(terms["avoid"])) if text]


def _negated_phrases(box: str) -> list[str]:
    texts = map(spell_out_minus, terms_in(box))
    return [each for text in texts for each in split_exclusions(text)[1] if each]


def _respelled(db: Db, terms: dict[str, Any], typed: str, person: int) -> dict[str, Any]:
    name = names.every(db).get(person)
    if not name or _negated_phrases(f"without {name}") != [name]:
        name = f"person {person}"
    old = re.compile(rf"(?<!\w){re.escape(typed)}(?!\w)")
    return terms | {key: old.sub(lambda _: name, terms[key]) for key in ("text", "avoid")}


def _person_filters(terms: dict[str, Any]) -> tuple[str, ...]:
    return Filter(**terms["where"]).values("person")


def _interpretations(db: Db) -> dict[str, Interpretation]:
    stored = albums.saved_terms(db)
    texts = {album: terms["text"] for album, terms in stored.items() if terms["text"]}
    if not texts:
        return {}
    words = vocabulary_of(db)
    return {album: interpret(text, words) for album, text in texts.items()}


def _people(chips: Sequence[Chip]) -> list[Chip]:
    return [chip for chip in chips if chip.facet == "person"]


def _with_people_as_filters(terms: dict[str, Any], reading: Interpretation) -> dict[str, Any]:
    """Return `terms` with the people in their text moved to their filter."""
    people, text = _people(reading.filters), reading.mended
    for chip in people:
        name = rf"(?:(?<!\S){_CONNECTIVES} )?(?<!\w){re.escape(chip.typed)}(?!\w),?"
        text = " ".join(re.sub(name, "", text, count=1).split())
    text = re.sub(rf"^{_CONNECTIVES} ", "", text)
    if not reading.text and len(people) == len(reading.filters):
        text = ""
    wanted = [*_person_filters(terms), *(c.conditions[0][1] for c in people)]
    return terms | {"text": text, "where": terms["where"] | {"person": wanted}}
