"""Find the library's own places, people and labels in a query, where they are meant as names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from picsift.language.folding import key
from picsift.language.known import Known, Mention
from picsift.language.lexicon import JOINING, forms, ordinary_words, word_set

_LONGEST_NAME = 5  # words
_WORD = re.compile(r"[^\s,;:!?()]*[^\s,;:!?().]")
_AT = word_set("in from at near around to")
_BESIDE = word_set("with and of & or either")
# No photo is from both "Italy and France", but one can show two people.
_EITHER = {"place": word_set("or and &"), "person": word_set("or")}
_DENIALS = word_set("not no without except but excluding outside")
_COUNTRIES = word_set("turkey china chile chad guinea jersey")
_RANGES = word_set("alps highlands")
# After a place, these make a dish, a breed or a design of it, which can be anywhere.
_NAMESAKES = word_set(
    "terrier retriever sprout goose duck cheesecake pizza pudding pie tart bun ham sausage chicken "
    "roll nut pepper cheese cream mule hat cap shirt short jersey flag map style poster logo"
)
_KIN = word_set(
    "mom mum mommy mummy dad daddy grandma grandpa grandad granddad granny nana mama papa"
)


@dataclass(frozen=True)
class _Spot:
    """Where in the query a name stands. The words around it are folded."""

    typed: str
    before: Sequence[str]
    after: Sequence[str]
    capital: bool  # the writer gave it a capital letter, and that says something

    @property
    def previous(self) -> str:
        return self.before[-1] if self.before else ""

    @property
    def is_denied(self) -> bool:
        """In "beach without people in Italy", the denial ends before the place."""
        denials = [at for at, word in enumerate(self.before) if word in _DENIALS]
        since = self.before[denials[-1] + 1 :] if denials else None
        return since is not None and not (
            since[1:] and since[-1] == "in" and since[0] not in JOINING
        )

    @property
    def ends_phrase(self) -> bool:
        return not self.after or self.after[0] in JOINING | _DENIALS | {"", "&"}

    @property
    def is_ordinary(self) -> bool:
        return all(word in ordinary_words() for word in key(self.typed).split())


def names_in(text: str, known: Known, *, wary: bool) -> list[Mention]:
    """In `text`, control characters cover what is quoted or has been read already."""
    if not known.names:
        return []
    words = list(_WORD.finditer(text))
    keys = [key(word[0]) for word in words]
    title_case = len(words) > 1 and not any(word[0].islower() for word in words)
    found: list[Mention] = []
    doubtful_labels: list[Mention] = []
    at = 0
    while at < len(words):
        for end in range(min(at + _LONGEST_NAME, len(words)), at, -1):
            span = words[at].start(), words[end - 1].end()
            typed = text[span[0] : span[1]]
            if typed.isprintable() and (named := _named(typed, known)):
                break
        else:
            at += 1
            continue
        facet, value = named
        spot = _Spot(typed, keys[:at], keys[end:], typed[0].isupper() and not title_case)
        mention = Mention(*span, value, ((facet, value),))
        at = end
        if spot.is_denied:
            continue
        if (
            _is_place(spot, known, wary)
            if facet == "place"
            else _is_subject(spot, facet, known, wary)
        ):
            found.append(mention)
        elif facet == "label":
            doubtful_labels.append(mention)
    # "Blue shirts" may be two labels, but "blue sky" and "hot dog" are none.
    if doubtful_labels and _is_all_read(text, found + doubtful_labels):
        found = sorted(found + doubtful_labels, key=lambda mention: mention.start)
    return [each for each in _alternatives(text, found) if not _is_one_option(text, each)]


def _named(typed: str, known: Known) -> tuple[str, str] | None:
    if re.search(r"['’]s$", typed) and key(typed) in known.names:
        name = known.names[key(typed)]
        return name if re.search(r"['’]s$", name[1]) else None  # "Anna's car" need not show Anna
    *start, last = key(typed).split() or [""]
    labels = (known.names.get(" ".join([*start, form])) for form in forms(last)[1:])
    return known.named(key(typed)) or next((n for n in labels if n and n[0] == "label"), None)


def _is_place(spot: _Spot, known: Known, wary: bool) -> bool:
    name = key(spot.typed)
    if wary:
        return False
    if not spot.ends_phrase:
        phrase = (f"{name} {form}" for form in forms(spot.after[0]))
        if _NAMESAKES.intersection(forms(spot.after[0])) or any(p in known.things for p in phrase):
            return False
        if not known.named(spot.after[0]):
            return not spot.is_ordinary
    if not spot.is_ordinary:
        return True
    if spot.previous in _AT:
        return spot.typed[0].isupper() or name in _COUNTRIES or name not in known.things
    if spot.previous == "the" and len(spot.before) > 1 and spot.before[-2] in _AT:
        return spot.capital or " " in name or name in _RANGES  # but not "in the bath"
    return spot.capital or (spot.typed[0].isupper() and not any(spot.before))


def _is_subject(spot: _Spot, facet: str, known: Known, wary: bool) -> bool:
    if spot.previous == "by":
        return False  # who took a photo is not in it
    if facet != "label" and (not spot.is_ordinary or key(spot.typed) in _KIN):
        return True
    if facet == "label" and any(form in known.things for form in forms(key(spot.typed))):
        return False  # the model finds a dog on a leash, whatever its label
    acts = spot.ends_phrase or spot.after[0].endswith("ing")
    stands_alone = acts and (spot.previous in ("", *_BESIDE) or spot.previous in known.names)
    named = spot.typed[0].isupper() or not spot.is_ordinary
    return stands_alone and named and not (wary and facet == "label")


def _is_all_read(text: str, mentions: Sequence[Mention]) -> bool:
    for mention in mentions:
        text = text[: mention.start] + " " * (mention.end - mention.start) + text[mention.end :]
    return "\1" not in text and all(word in JOINING - {"or"} for word in key(text).split())


def _alternatives(text: str, found: list[Mention]) -> list[Mention]:
    """Joins "Anna, Bill or Rose" into one. Its end says what a list's commas mean."""
    joined, in_list = found[-1:], False
    for mention in reversed(found[:-1]):
        rest, facet = joined[0], _facet(mention)
        link = text[mention.end : rest.start].strip(", ").lower()
        in_list = facet == _facet(rest) and (link in _EITHER.get(facet, ()) if link else in_list)
        if in_list:
            either = f"{mention.title} or {rest.title}"
            joined[0] = Mention(mention.start, rest.end, either, ((facet, either),))
        else:
            joined.insert(0, mention)
    return joined


def _is_one_option(text: str, mention: Mention) -> bool:
    """No filter can ask for "Anna or a dog"."""
    beside = *text[: mention.start].split()[-1:], *text[mention.end :].lstrip(",").split()[:1]
    return _facet(mention) != "place" and "or" in map(str.lower, beside)


def _facet(mention: Mention) -> str:
    return mention.conditions[0][0]
