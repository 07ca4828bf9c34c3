"""Find the library's own places, people and labels in a query, where they are meant as names."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from picsift.search.language.alternatives import with_lists_joined
from picsift.search.language.negation import NEGATION, exclusion_at
from picsift.text.folding import key
from picsift.text.lexicon import STOP_WORDS, forms, ordinary_words, phrase_forms, word_set
from picsift.text.library_vocabulary import LibraryVocabulary, Mention
from picsift.text.person_names import FAMILY, TITLES
from picsift.text.phrases import OWNED, TRIP

_LONGEST_NAME = 5  # words
_WORD = re.compile(r"[^\s,;:!?()]*[^\s,;:!?().]")
_NEAR = re.compile(r"\b(?:near(?: to|by)?|close to|not far from) (?:the )?$", re.IGNORECASE)
_TITLE = re.compile(rf"\b(?:(?:{'|'.join(sorted(TITLES))})\.? )+$", re.IGNORECASE)
_AT = word_set("in from at near around to")
_BESIDE = word_set("with and of & or either")
# These are places after "in" or "in the" even in lower case, although they are things too.
_COUNTRIES = word_set("turkey china chile chad guinea jersey")
_RANGES = word_set("alps highlands")
# After a place, these make a dish, a breed or a design of it, which can be anywhere.
_NAMESAKES = word_set(
    "terrier retriever sprout goose duck cheesecake pizza pudding pie tart bun ham sausage chicken "
    "roll nut pepper cheese cream mule hat cap shirt short jersey flag map style poster logo"
)
_WHICH = r"(?:(?P<which>first|last|latest|most recent) )?"
_TRIP = rf"(?:(?:road|family|business|work|weekend) )?{TRIP}s?"
_TRIP_TO = re.compile(rf"\b{OWNED}{_WHICH}{_TRIP} (?:to|in|through) (?:the )?$", re.IGNORECASE)
_TRIP_OPENING = re.compile(rf"(?<![^\s\0]){OWNED}{_WHICH}$", re.IGNORECASE)
_TRIP_AFTER = re.compile(rf" {_TRIP}\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Context:
    """A name as it was typed, and the `folding.key` of each word around it."""

    typed: str
    before: Sequence[str]
    after: Sequence[str]
    capital: bool  # it has a capital letter, and not just because every word has
    ends_phrase: bool  # no word follows that it could describe, as "view" does in "nice view"
    ends_item: bool  # that, or a comma follows

    @property
    def previous(self) -> str:
        return self.before[-1] if self.before else ""

    @property
    def is_ordinary(self) -> bool:
        return all(word in ordinary_words() for word in key(self.typed).split())


def names_in(
    text: str, known: LibraryVocabulary, *, is_description: bool
) -> tuple[list[Mention], list[Mention]]:
    """Return the names in `text`, and the labels that may be plain words, as in "blue sky"."""
    if not known.names:
        return [], []
    names = [*_names(text, lambda typed: _named(typed, known))]
    if any(name.facet == "place" for name, _ in names) or re.search("near|close|far", text.lower()):
        # Places without photos matter too: "New Mexico" must not be taken for Mexico.
        names = [*_names(text, lambda typed: _named(typed, known) or _elsewhere(typed, known))]
    sure, labels, only_in_lists = list[Mention](), list[Mention](), list[Mention]()
    for name, context in names:
        if exclusion_at(text, name.start) is not None:
            continue
        if name.facet == "place":
            has_photos = name.conditions[0][1]
            is_meant = not is_description and _is_place(context, known)
            if is_meant and not has_photos and _NEAR.search(text, 0, name.start):
                name = replace(name, conditions=(("place", name.title),))
            is_meant = is_meant and bool(name.conditions[0][1])
        else:
            title = _TITLE.search(text, 0, name.start) if name.facet == "person" else None
            if title and not known.named(key(title[0])):  # "uncle Bob", where he is just Bob
                name, is_meant = replace(name, start=title.start()), True
            else:
                is_meant = _is_subject(context, name.facet, known, is_description)
        if is_meant:
            sure.append(name)
        elif name.facet == "label":
            labels.append(name)
        elif context.ends_item:
            only_in_lists.append(name)
    joined = with_lists_joined(text, sure, only_in_lists, known)
    return [_as_trips(text, _near_or_in(text, name), known) for name in joined], labels


def _near_or_in(text: str, name: Mention) -> Mention:
    """Turn the place in "near Paris" into a filter by distance."""
    if name.facet == "place" and (near := _NEAR.search(text, 0, name.start)):
        conditions = (("near", name.conditions[0][1]),)
        return Mention(near.start(), name.end, f"Near {name.title}", conditions)
    return name


def _as_trips(text: str, name: Mention, known: LibraryVocabulary) -> Mention:
    """Turn the place in "our trip to Japan" or "the Japan trip" into the trips there, if any."""
    if name.facet != "place":
        return name
    before, end = _TRIP_TO.search(text, 0, name.start), name.end
    if not before and (after := _TRIP_AFTER.match(text, end)):
        before, end = _TRIP_OPENING.search(text, 0, name.start), after.end()
    if not before or exclusion_at(text, before.start()) is not None:
        return name
    trips = known.trips_to(", ".join(str(place) for _, place in name.conditions))
    if before["which"]:
        trips = trips[-1:] if before["which"].lower() == "first" else trips[:1]
    if not trips:
        return name
    title = trips[0] if len(trips) == 1 else f"{len(trips)} trips to {name.title}"
    return Mention(before.start(), end, title, tuple(("trip", trip) for trip in trips))


def _names(
    text: str, named: Callable[[str], tuple[str, str] | None]
) -> Iterator[tuple[Mention, _Context]]:
    """Yield the longest runs of words to which `named` gives a facet and a value."""
    words = list(_WORD.finditer(text))
    keys = [key(word[0]) for word in words]
    title_case = len(words) > 1 and not any(word[0].islower() for word in words)
    at = 0
    while at < len(words):
        for end in range(min(at + _LONGEST_NAME, len(words)), at, -1):
            span = words[at].start(), words[end - 1].end()
            typed, following = text[span[0] : span[1]], text[span[1] :]
            if typed.isprintable() and (condition := named(typed)):
                ends = "".join(keys[end : end + 1]) in {"", "and or", *STOP_WORDS} or bool(
                    re.match(rf",? (?:{NEGATION}|nor) ", following, re.IGNORECASE)
                )
                capital = typed[0].isupper() and not title_case
                comma = following.startswith(",")
                context = _Context(typed, keys[:at], keys[end:], capital, ends, ends or comma)
                yield Mention(*span, condition[1] or typed, (condition,)), context
                break
        at = end


def _elsewhere(typed: str, known: LibraryVocabulary) -> tuple[str, str] | None:
    """Recognise a well-known place that the library has no photos of, and give it no value."""
    name = key(typed)
    is_name = name not in STOP_WORDS and (typed[0].isupper() or name not in known.things)
    return ("place", "") if is_name and known.is_place(name) else None


def _named(typed: str, known: LibraryVocabulary) -> tuple[str, str] | None:
    """Return the facet and the value that `typed` names. A label may be singular or plural."""
    if re.search(r"['’]s$", typed) and key(typed) in known.names:
        name = known.names[key(typed)]
        return name if re.search(r"['’]s$", name[1]) else None  # "Anna's car" need not show Anna
    labels = (known.names.get(form) for form in phrase_forms(key(typed))[1:])
    return known.named(key(typed)) or next((n for n in labels if n and n[0] == "label"), None)


def _is_place(context: _Context, known: LibraryVocabulary) -> bool:
    """Return whether a name is meant as a place, unlike "nice view" or "Boston terrier"."""
    name = key(context.typed)
    if "outside" in context.before[-2:] and context.previous in ("outside", "of"):
        return False
    if context.previous in ("little", "new"):
        return False  # Little Italy is not in Italy
    is_unmistakable = not context.is_ordinary or (" " in name and name not in known.things)
    if not context.ends_phrase:
        following = forms(context.after[0])
        if any(form in _NAMESAKES or f"{name} {form}" in known.things for form in following):
            return False
        if not known.named(context.after[0]):
            return not context.is_ordinary or (is_unmistakable and context.capital)
    if is_unmistakable:
        return True
    if context.previous in _AT:
        return context.typed[0].isupper() or name in _COUNTRIES or name not in known.things
    if context.previous == "the" and _AT.intersection(context.before[-2:-1]):
        return context.capital or " " in name or name in _RANGES  # but not "in the bath"
    return context.capital or (context.typed[0].isupper() and not any(context.before))


def _is_subject(
    context: _Context, facet: str, known: LibraryVocabulary, is_description: bool
) -> bool:
    """Return whether the query asks for photos of this person, or with this label."""
    name = key(context.typed)
    if context.previous == "by":
        return False  # who took a photo is not in it
    if facet == "person" and (not context.is_ordinary or name in FAMILY or " " in name):
        return True
    is_thing = any(form in known.things for form in forms(name))
    if facet == "label" and (is_thing or is_description):
        return False  # the model finds a dog on a leash, whatever its label
    acts = context.ends_phrase or context.after[0].endswith("ing")
    stands_alone = acts and (context.previous in ("", *_BESIDE) or context.previous in known.names)
    # In lower case, "bob" is Bob. But "rose" is a flower, and "receipts" may be more than a label.
    is_name = facet == "person" and not (is_thing or is_description)
    return stands_alone and (is_name or context.typed[0].isupper() or not context.is_ordinary)
