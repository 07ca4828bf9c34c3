"""Parse a query into filters, an order, and the words that are left for the model.

If in doubt, words are left for the model. Each step masks what it has parsed, so that the later
steps skip it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from picsift.search.language.dates import dates_in, months_in
from picsift.search.language.facet_phrases import (
    PhraseMatch,
    clauses_among,
    nouns_among,
    phrases_in,
)
from picsift.search.language.masking import PARSED, QUOTED, QUOTES, masked, quotes_masked
from picsift.search.language.names import names_in
from picsift.search.language.negation import (
    BARE_NEGATION,
    NEGATION,
    exclusion_at,
    spell_out_minus,
    split_exclusions,
)
from picsift.search.language.ordering import Order, order_in
from picsift.text.folding import fold, key
from picsift.text.lexicon import STOP_WORDS, singulars, word_set
from picsift.text.library_vocabulary import Condition, LibraryVocabulary, Mention
from picsift.text.phrases import PHOTOS
from picsift.text.spelling import find_typos

_MAX_CHARACTERS = 400  # a longer text is a description and nothing else
_MAX_KEYWORDS = 4  # more content words than this make a description, such as a caption
_REQUEST = re.compile(
    r"(?:(?:please|can you|could you) )*(?:(?:show|find|get|give) (?:me|us)|(?:search|look) for"
    r"|i want(?: to see)?|i['’]?m looking for|where(?: is| are|['’]s)(?= my | the )"
    r"|do (?:i|we) have|(?:is|are) there(?= an?y? )"
    rf"|(?:show|find|list)(?= (?:all|my|{PHOTOS}s|videos)\b))"
    r" (?:(?:all|my)(?: of)? )*",
    re.IGNORECASE,
)
# Words that only join a filter to the rest. "With no" must stay, or its thing would be sought.
_LINKS = (
    rf"(?!{NEGATION} )(?:in|on|at|from|of|with|and|either|to|near|around|during|taken|&|[,;]|the"
    r"|my|our)"
)
# Beside a place, these are nothing that a picture shows.
_OUTINGS = re.compile(
    r"(?:(?:my|our|the|a) )?(?:trips?|holidays?|vacations?|visit)|(north|south|east|west)ern",
    re.IGNORECASE,
)
_AMOUNTS = word_set("two three four five six seven eight nine ten many several lots few pair of")
_NAMED_FACETS = ("place", "person", "label", "month", "camera")


@dataclass(frozen=True)
class Chip:
    """A filter or a corrected typo in a query. `plain` is the query with its words in quotes."""

    title: str
    typed: str
    plain: str
    conditions: tuple[Condition, ...] = ()

    @property
    def facet(self) -> str:
        return self.conditions[0][0] if self.conditions else "word"

    @property
    def meaning(self) -> str:
        if self.facet in ("since", "until"):
            return f"the date {self.title}"
        if self.facet == "trip":
            return " or ".join(f"the trip “{name}”" for _, name in self.conditions)
        if self.facet == "person":
            return f"the person or pet {self.title}"
        return f"the {self.facet if self.facet in _NAMED_FACETS else 'filter'} {self.title}"


@dataclass(frozen=True, kw_only=True)
class Interpretation:
    """A parsed query. `text` is what is left for the model, and may be empty.

    `mended` is the whole query with its typos corrected. With an `order`, the query asks for the
    matches of `text` by date, as "the first photo of Rex" does.
    """

    typed: str
    text: str
    mended: str
    filters: tuple[Chip, ...] = ()
    typos: tuple[Chip, ...] = ()
    order: Order | None = None

    @property
    def typo_note(self) -> str:
        return f"Showing results for “{self.mended}”." if self.typos else ""

    @property
    def filter_note(self) -> str:
        """A sentence that says what the chips say, for interfaces that have none."""
        read = " and ".join(f"“{chip.typed}” as {chip.meaning}" for chip in self.filters)
        return read and f"Read {read}. Words in quotes are kept as typed."


def interpret(query: str, known: LibraryVocabulary) -> Interpretation:
    typed = " ".join(re.sub(f"[{PARSED}{QUOTED}]", " ", query).split())
    if len(typed) > _MAX_CHARACTERS:
        return Interpretation(typed=typed, text=typed, mended=typed)
    mended, typos = _corrected(typed, known)
    text = _with_explicit_negations(spell_out_minus(mended), known)
    rest, mentions, order = _parsed(text, known)
    filters = [
        Chip(m.title, text[m.start : m.end], _quoting(text, m.start, m.end), m.conditions)
        for m in sorted(mentions, key=lambda mention: mention.start)
    ]
    left, facets = _remaining_words(text, rest), {chip.facet for chip in filters}
    if _OUTINGS.fullmatch(left) and facets & {"place", "near"}:
        left = ""
    if left.lower() in ("me", "us") and "person" in facets:
        left = ""  # the model cannot tell who is asking
    return Interpretation(
        typed=typed,
        text=left if QUOTED in rest else _singular(left, known),
        mended=text,
        filters=tuple(filters),
        typos=typos,
        order=order,
    )


def _corrected(typed: str, known: LibraryVocabulary) -> tuple[str, tuple[Chip, ...]]:
    """Return the query with its typos corrected, and those. A filter such as "panos" is no typo."""
    text, typos, unquoted = typed, list[Chip](), quotes_masked(typed)
    if found := find_typos(unquoted, known):
        unquoted = masked(unquoted, phrases_in(unquoted, known))
    for start, end, meant in reversed(found):
        if unquoted[start] != PARSED:
            typos.insert(0, Chip(meant, typed[start:end], _quoting(typed, start, end)))
            text = text[:start] + meant + text[end:]
    return text, tuple(typos)


def _with_explicit_negations(text: str, known: LibraryVocabulary) -> str:
    """Turn "not" or "no" into "without" before a filter: in "not blurry", not "no parking"."""
    for match in reversed([*re.finditer(BARE_NEGATION, quotes_masked(text), re.IGNORECASE)]):
        explicit = f"without {text[match.end() :]}"
        if re.match(NEGATION, text[match.start() :], re.IGNORECASE):
            continue
        for excluded in split_exclusions(explicit)[1][:1]:
            rest, mentions, _ = _parsed(excluded, known)
            if mentions and not _remaining_words(excluded, rest):
                text = text[: match.start()] + explicit
    return text


def _parsed(text: str, known: LibraryVocabulary) -> tuple[str, list[Mention], Order | None]:
    """Return `text` with all that was parsed masked, the filters in it, and its order."""
    rest, found = quotes_masked(text), list[Mention]()

    def take(mentions: Sequence[Mention]) -> None:
        nonlocal rest
        rest = masked(rest, mentions)
        found.extend(mention for mention in mentions if mention.conditions)

    rest = masked(rest, filter(None, [_REQUEST.match(rest)]))
    rest, order = order_in(rest)
    phrases = phrases_in(rest, known)
    is_description = _is_description(rest, phrases, known)
    take(clauses_among(phrases, rest))
    take(dates_in(rest, known, is_description=is_description))
    take(nouns_among(phrases, rest, is_description=is_description))
    if not is_description:
        take(months_in(rest, known))
    names, labels = names_in(rest, known, is_description=is_description)
    take(names)
    described = {each.end + 1 for each in phrases if "adjective" in each.roles}
    if not any(label.start in described for label in labels):  # "black and white dog"
        take(_filters_if_nothing_else(rest, [*labels, *phrases], alone=not found))
    return rest, found, order


def _is_description(text: str, phrases: Sequence[PhraseMatch], known: LibraryVocabulary) -> bool:
    """Return whether `text` is a sentence about a scene, like a caption, and not a few keywords."""
    opens_like_one = bool(re.match(r"[\0 ]*(an?|the|two|three|there) ", text, re.IGNORECASE))
    # The "black and white" in "a black and white photo of" describes, as the other words do.
    skipped = [c for c in phrases if not opens_like_one or c.roles != {"adjective"}]
    text = masked(text, [*skipped, *dates_in(text, known, is_description=False)])
    words = re.findall(r"\b(?!taken\b)[^\W\d]+", fold(text))
    content = [word for word in words if word not in STOP_WORDS and word not in known.names]
    return len(content) + opens_like_one > _MAX_KEYWORDS


def _filters_if_nothing_else(
    text: str, doubtful: Sequence[Mention], *, alone: bool
) -> list[Mention]:
    """Accept the `doubtful` as filters if nothing else is sought: "blurry", not "blurry lights".

    `alone` says that the query has no other filter.
    """
    meant, rest = list[Mention](), text
    for each in doubtful:
        if PARSED not in rest[each.start : each.end] and exclusion_at(text, each.start) is None:
            meant.append(each)
            rest = masked(rest, [each])
    sought = split_exclusions(rest)[0]
    if QUOTED in sought or not {*key(sought).split()} <= STOP_WORDS - {"or"} | {"taken", "only"}:
        return []
    has_filter = any(each.conditions for each in meant)
    if alone and (not has_filter or re.match("an? ", text, re.IGNORECASE)):
        return []  # "a picture" and "an iPhone" are things
    if not (has_filter or any(each.start == 0 for each in meant)):
        return []  # "photos Anna" are all hers, but "Anna with a picture" is not
    fillers = re.finditer(r"[^\0]+", rest[: len(sought)])
    return [*meant, *(Mention(*filler.span(), "", ()) for filler in fillers)]


def _quoting(text: str, start: int, end: int) -> str:
    return f'{text[:start]}"{text[start:end]}"{text[end:]}'


def _remaining_words(text: str, rest: str) -> str:
    """Return the words of `text` that are not masked in `rest`, without dangling link words."""
    links = rf"(?:(?<![^ \0]){_LINKS} ?)*\0+[,.?!;]*|^[\0 ]+"
    rest = masked(rest, re.finditer(links, rest, re.IGNORECASE))
    opening = rf"^\0[\0 ]*(?:(?:{_LINKS}|an?|some) [\0 ]*)*"
    rest = masked(rest, re.finditer(opening, rest, re.IGNORECASE))
    kept = "".join(" " if mark == PARSED else c for c, mark in zip(text, rest, strict=True))
    left = " ".join(QUOTES.sub(lambda quoted: quoted[0][1:-1], kept).split())
    return left.strip(" ,;?.") if PARSED in rest else left


def _singular(text: str, known: LibraryVocabulary) -> str:
    """Make a short query singular, unless it counts ("two dogs") or is a thing ("glasses")."""
    *before, last = text.lower().split() or [""]
    counted = any(word in _AMOUNTS or word.isdigit() for word in before)
    if len(before) > 1 or counted or last in known.things or text.lower() in known.things:
        return text
    for one in singulars(last):
        if one in known.things or " ".join([*before[-1:], one]) in known.things:
            return text[: -len(last)] + one
    return text
