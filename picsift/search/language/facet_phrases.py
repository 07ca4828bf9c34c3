"""Find the facets' phrases in a query, such as "blurry", and decide which are meant as filters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from picsift.search.language.masking import PARSED, masked
from picsift.search.language.negation import NEGATION, exclusion_at
from picsift.text.folding import key
from picsift.text.lexicon import STOP_WORDS, word_set
from picsift.text.library_vocabulary import LibraryVocabulary, Mention
from picsift.text.phrases import PHOTOS, Phrase

# These nouns select no facet, but an adjective needs one to stand before.
_PLAIN_NOUN = Phrase(
    "noun",
    rf"{PHOTOS}s (?:and|or) videos|videos (?:and|or) {PHOTOS}s|{PHOTOS}s?|shots|ones|memories",
    "",
)
_DETERMINERS = re.compile(
    r"(?:[\0, ]|\b(?:all|any|some|an?|the|my|our|only|just|best|very|really|of|and)\b)*",
    re.IGNORECASE,
)
_RELATIVE = r"(?:that|which) (?:are|were|is|was)"
# What joins a noun to its subject: "photos of", "videos that show".
_LINK = re.compile(
    rf" (?!{NEGATION} )(?:of|with|showing|containing|(?:that|which) (?:show|have|contain)s?"
    rf"|where there is|(?:{_RELATIVE} )?taken|{_RELATIVE}|(?:that )?(?:i|we) took)\b",
    re.IGNORECASE,
)
_PHRASE_ENDS = re.compile(rf",? (?:\0|(?:from|in|at|on|near|{NEGATION}) )|[.?!]*$", re.IGNORECASE)
_AFTER_CLAUSE = "|".join([*sorted(STOP_WORDS), "last", "before", "after", "since", NEGATION])
_CLAUSE_ENDS = re.compile(rf"[.?!]*$|,| (?:\0|\d|(?:{_AFTER_CLAUSE})\b)", re.IGNORECASE)
# Before "photos" or "videos", these make them the thing that is looked for.
_SHOWN = STOP_WORDS | word_set(
    "taking takes take watching playing making old framed hanging group family passport white music"
)


@dataclass(frozen=True)
class PhraseMatch(Mention):
    """Words that match a phrase. A plain noun such as "photos" has no conditions."""

    roles: set[str]


def phrases_in(text: str, known: LibraryVocabulary) -> list[PhraseMatch]:
    """Return the phrase matches in order. Of two that overlap, the longer wins.

    Words that are also one of the library's names are left to be parsed as that name.
    """
    found = sorted(_matches(text, known), key=lambda each: (each.start - each.end, each.start))
    kept = list[PhraseMatch]()
    for each in found:
        overlapping = [other for other in kept if other.start < each.end and each.start < other.end]
        if each.conditions and key(text[each.start : each.end]) in known.names:
            continue
        if not overlapping:
            kept.append(each)
        elif replace(each, roles=overlapping[0].roles) == overlapping[0]:
            overlapping[0].roles.update(each.roles)  # the same words can have several
    return _with_alternatives_joined(text, sorted(kept, key=lambda each: each.start))


def _matches(text: str, known: LibraryVocabulary) -> Iterator[PhraseMatch]:
    for facet, phrases in {"": [_PLAIN_NOUN], **known.phrases}.items():
        for phrase in phrases:
            whole_words = rf"(?<![^\s(\0])(?:{phrase.pattern})(?![^\s,.;?!)])"
            for match in re.finditer(whole_words, text, re.IGNORECASE):
                value = phrase.value if isinstance(phrase.value, str) else phrase.value(match)
                title = phrase.title.format(value)
                title = title.capitalize() if title.islower() else title
                if value or not facet:
                    conditions = ((facet, value),) if facet else ()
                    yield PhraseMatch(*match.span(), title, conditions, {phrase.role})


def _with_alternatives_joined(text: str, found: Sequence[PhraseMatch]) -> list[PhraseMatch]:
    """Join "screenshots and panoramas" or "on Saturdays or Sundays" into one filter for either."""
    joined = list[PhraseMatch]()
    for each in found:
        last = joined[-1] if joined else None
        if last and last.conditions and each.conditions and last.facet == each.facet:
            link = text[last.end : each.start].strip(", ").lower()
            is_list = link == "and" and ("noun" in last.roles or last.facet == "weekday")
            if (link == "or" or is_list) and last.facet not in ("length", "added"):
                value = f"{last.conditions[0][1]} or {each.conditions[0][1]}"
                title, conditions = f"{last.title} or {each.title}", ((last.facet, value),)
                joined[-1] = replace(last, end=each.end, title=title, conditions=conditions)
                continue
        joined.append(each)
    return joined


def clauses_among(found: Sequence[PhraseMatch], text: str) -> list[Mention]:
    """Return the clauses that are filters. After "a" or "for" one is not: "case for iPhone"."""
    meant = list[Mention]()
    for each in found:
        previous = text[: each.start].lower().split()[-1:]
        is_clause = (
            "clause" in each.roles
            and not (STOP_WORDS - {"and", "are", "were"}).intersection(previous)
            and _CLAUSE_ENDS.match(masked(text, found[found.index(each) + 1 :]), each.end)
        )
        if (is_clause or "anywhere" in each.roles) and exclusion_at(text, each.start) != "":
            meant.append(each)
    return meant


def nouns_among(found: Sequence[PhraseMatch], text: str, *, is_description: bool) -> list[Mention]:
    """Return the noun that opens or ends the query with its adjectives, if they are filters."""
    unread = [each for each in found if PARSED not in text[each.start : each.end]]
    for noun in (each for each in unread if "noun" in each.roles):
        before = [each for each in unread if each.end < noun.start]
        adjectives = [each for each in before if "adjective" in each.roles]
        if not is_description and _DETERMINERS.fullmatch(masked(text, adjectives), 0, noun.start):
            meant = _opening(noun, adjectives, text)
        elif _DETERMINERS.fullmatch(text, 0, noun.start):
            # A caption's "a video of" or "a screenshot of" describes any picture that looks so.
            is_plural = text[noun.end - 1] == "s"
            meant = _opening(noun, [], text) if is_plural or not noun.conditions else []
        else:
            meant = [] if is_description else _ending(noun, before, text)
        if meant:
            return meant
    return []


def _opening(noun: PhraseMatch, adjectives: list[PhraseMatch], text: str) -> list[Mention]:
    link = _LINK.match(text, noun.end)
    is_plural = noun.conditions and text[noun.end - 1] == "s"
    if not (link or is_plural or _PHRASE_ENDS.match(text, noun.end)):
        return []  # "video game", "pictures hanging on a wall"
    start = Mention(0, (adjectives or [noun])[0].start, "", ())
    is_all = not (noun.conditions or adjectives or PARSED in text) and noun.end == len(text)
    if is_all and not (start.end and text.endswith("s")):
        return []  # "a picture" is a thing to look for, and "my pictures" are all of them
    return [start, *adjectives, noun, *([Mention(*link.span(), "", ())] if link else [])]


def _ending(noun: PhraseMatch, before: list[PhraseMatch], text: str) -> list[Mention]:
    previous = text[: noun.start].lower().split()[-1]
    ends = _PHRASE_ENDS.match(text, noun.end) or text.startswith(" taken ", noun.end)
    is_vague = text[noun.start : noun.end].lower() in ("shots", "ones")  # "tequila shots"
    if not ends or is_vague or previous in _SHOWN or exclusion_at(text, noun.start) is not None:
        return []
    for each in before:
        if "opening" in each.roles and _DETERMINERS.fullmatch(text, 0, each.start):
            return [Mention(0, each.start, "", ()), each, noun]
    return [noun]
