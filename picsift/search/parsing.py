"""The first stage: turn the typed text, pictures, filters and marks into one `Query`."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from picsift.catalogue import Db
from picsift.catalogue.filters.facets import EVERYTHING, Filter
from picsift.catalogue.filters.places import NOWHERE
from picsift.catalogue.filters.selection import Selection
from picsift.catalogue.search import word_search
from picsift.errors import InputError
from picsift.findings import Box
from picsift.search.language.interpreting import Interpretation, interpret
from picsift.search.language.negation import spell_out_minus, split_exclusions
from picsift.search.query import Query
from picsift.search.typed_filters import chips_if_only_filters, narrowed_by, vocabulary_of
from picsift.store.queries import PhotoTerm, Terms, checked, checked_box, weighted
from picsift.text.concepts import alternative_things, separate_things

MAX_TERMS = 100
MAX_MARKS = 500
_MAX_ALTERNATIVES = 10
_ANY_PHOTO = "a photo"  # what is sought where a query has only filters and photos to differ from
# The words that select these facets may also be part of a name or a caption.
_AMBIGUOUS = ("since", "until", "month", "place", "label", "person")
_QUOTATION_MARK = re.compile('["“„«]')


def parse(
    db: Db,
    text: Terms[str],
    *,
    like: Terms[PhotoTerm] = (),
    avoid: Terms[str] = (),
    unlike: Terms[PhotoTerm] = (),
    crop: Box | None = None,
    right: Collection[int] = (),
    wrong: Collection[int] = (),
    where: Filter = EVERYTHING,
    matches: bool = False,
) -> Query:
    """Return the query for the arguments of `Library.search`, or raise if they are invalid."""
    typed, avoided = _texts(text), _texts(avoid)
    liked, unliked = dict(weighted(like)), dict(weighted(unlike))
    if not (typed or avoided or liked or where != EVERYTHING):
        raise InputError("The search is empty: give some words, a photo or a filter.")
    _check_size(typed, len(avoided) + len(liked) + len(unliked))
    if len(right) + len(wrong) > MAX_MARKS or not {*right}.isdisjoint(wrong):
        raise InputError(f"A search takes at most {MAX_MARKS} marks, each right or wrong.")
    if crop is not None and len(liked) != 1:
        raise InputError("A crop needs exactly one photo to resemble, to be cut from.")
    if matches and liked and not typed:
        raise InputError("Only a search with words can tell matches from the rest.")

    readings = _interpreted(db, typed)
    chips = [chip for each in readings for chip in each.filters]
    in_library = Selection(db, Filter(missing=True, hidden="include")).among
    phrases, sought, quoted = [], dict[str, float](), False
    or_people = list[Filter]()
    for reading, weight in zip(readings, typed.values(), strict=True):
        phrase, excluded = _split_at_without(db, reading.text)
        avoided |= dict.fromkeys(excluded, 1.0)
        if phrase:
            quoted = bool(_QUOTATION_MARK.search(reading.typed))
            if len(readings) == 1 and not (quoted or liked):
                phrase, or_people = _split_off_people(db, phrase)
            phrases.append(phrase)
            sought |= dict.fromkeys([phrase] if quoted else separate_things(phrase), weight)
    options = alternative_things(*sought) if len(sought) == 1 and not quoted else []
    if options:
        sought = dict.fromkeys(options, *sought.values())
    if unliked and not (sought or liked):
        sought = {_ANY_PHOTO: 1.0}

    query = Query(
        sought=sought,
        either=bool(options),
        or_people=or_people,
        avoided=avoided,
        like=liked,
        unlike=unliked,
        crop=None if crop is None else checked_box(crop),
        given=where,
        where=narrowed_by(where, chips),
        words=phrases[0] if len(phrases) == 1 and not liked else "",
        right=frozenset(in_library(right)),
        wrong=frozenset(in_library(wrong)),
        date_order=next((each.order for each in readings if each.order), None),
        by_time_added=any(chip.facet == "added" for chip in chips),
        notes=[note for each in readings for note in (each.typo_note, each.filter_note) if note],
    )
    query = _with_exclusions(db, query)
    if len(readings) == 1 and any(chip.facet in _AMBIGUOUS for chip in chips) and not liked:
        query = _with_unfiltered_readings(query, readings[0])
    return query


def _texts(terms: Terms[str]) -> dict[str, float]:
    return {checked(text): weight for text, weight in weighted(terms) if text.strip()}


def _interpreted(db: Db, texts: Collection[str]) -> list[Interpretation]:
    if not texts:
        return []
    vocabulary = vocabulary_of(db)
    return [interpret(text, vocabulary) for text in texts]


def _check_size(typed: Collection[str], other_terms: int) -> None:
    """Refuse a search with too many terms, before any slow work is done on them."""
    count = len(typed) + other_terms
    if count <= MAX_TERMS:
        splits = (split_exclusions(spell_out_minus(text)) for text in typed)
        count = other_terms + sum(bool(sought) + len(excluded) for sought, excluded in splits)
    if count > MAX_TERMS:
        raise InputError(
            f"A search takes at most {MAX_TERMS} texts and photos, counting those after “without”."
        )


def _split_at_without(db: Db, text: str) -> tuple[str, Sequence[str]]:
    """Split off the exclusions, unless some photo has the whole text, as a product title may."""
    sought, excluded = split_exclusions(text)
    if excluded and word_search.with_phrase(db, text, word_search.ALL):
        return text, ()
    return sought, excluded


def _split_off_people(db: Db, text: str) -> tuple[str, list[Filter]]:
    """Split "Rex or a cat" into what the model can look for, and a filter for each name."""
    parts = re.split(",? or ", text, flags=re.IGNORECASE)
    if not 1 < len(parts) <= _MAX_ALTERNATIVES:
        return text, []
    things, people = list[str](), list[Filter]()
    for part in parts:
        chips = chips_if_only_filters(db, part)
        is_name = {chip.facet for chip in chips} == {"person"}
        if is_name and (where := narrowed_by(EVERYTHING, chips)):
            people.append(where)
        else:
            things.append(part)
    return (" or ".join(things), people) if things and people else (text, [])


def _with_exclusions(db: Db, query: Query) -> Query:
    """Turn avoided texts such as "Anna" or "2019", which the model cannot see, into filters."""
    avoided, excluded, meanings = dict(query.avoided), [], []
    for text in query.avoided:
        chips = chips_if_only_filters(db, text)
        where = narrowed_by(EVERYTHING, chips) if chips else None
        if where and not where.label:  # "without dogs" also means dogs that have no label
            del avoided[text]
            excluded.append(where)
            meanings.append(" and ".join(chip.meaning for chip in chips))
    notes = [f"Left out {', and '.join(meanings)}."] if meanings else []
    return replace(query, avoided=avoided, excluded=excluded, notes=[*query.notes, *notes])


def _with_unfiltered_readings(query: Query, reading: Interpretation) -> Query:
    """Also search for the words that were parsed as filters, in case they were not meant as such.

    They are looked up in the full-text index, and a place or a label gets a fallback query.
    """
    fallback, where, first = None, query.where, reading.filters[0]
    if where and where.values("place") not in ((), (NOWHERE,)) and not query.given.place:
        things = {" or ".join(query.sought): 1.0} if query.either else query.sought
        sought = {**things, " or ".join(where.values("place")): 1.0}
        unplaced = replace(where, place=NOWHERE)
        fallback = replace(query, sought=sought, either=False, where=unplaced, words="")
    elif first.facet == "label" and first.typed == reading.mended:
        fallback = replace(query, sought={reading.mended: 1.0}, where=query.given)
    words = " ".join([query.words, *(chip.typed for chip in reading.filters)])
    return replace(query, typed=reading.typed, words_with_filters=words, fallback=fallback)
