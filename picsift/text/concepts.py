"""The word lists that scores are measured against and clusters are named from."""

import re
from functools import cache
from importlib.resources import files

from picsift.text.folding import key
from picsift.text.lexicon import STOP_WORDS, ordinary_words, phrase_forms, word_set

_REQUEST = re.compile(
    r"^(please )?((show|find|get|give)( me)? |search for |look(ing)? for )?(all (of )?)?"
    r"((an?|the|my|our|some|any) )?(photo(graph)?|picture|pic|image|shot)s? "
    r"(of|with|showing|containing|(that|which) (show|have|contain)s?) (?=\S)"
    r"|^(please )?(show|find) me (all (of )?)?(?=\S)",
    re.IGNORECASE,
)
_IN_IT = re.compile(r"(?<=\S) in (it|them)$", re.IGNORECASE)
_LEAD_IN = re.compile(r"^((at|in|on|with) )?((an?|the|my|our|some) )?(?=\S)")
_SHORT = 3  # words
_AND = re.compile(r",? (?:and|&|with) |, ", re.IGNORECASE)
_OR = re.compile(r",? or |, ", re.IGNORECASE)
_MAX_THINGS = 4
_COLOURS = word_set(
    "black white grey gray brown red orange yellow green blue purple pink gold silver"
)
# Each of these is one thing, though both of its words are things too.
_FIXED_PAIRS = re.compile(
    "salt and pepper|bread and butter|mac(aroni)? and cheese|bacon and eggs|ham and cheese"
    "|rice and beans|gin and tonic|rock and roll|bed and breakfast|track and field"
    "|stars and stripes|arts and crafts"
)


@cache
def word_list(name: str) -> tuple[str, ...]:
    lines = files("picsift.text").joinpath(f"{name}.txt").read_text("utf-8").splitlines()
    return tuple(line for line in lines if line and not line.startswith("#"))


def concepts() -> list[str]:
    """Return the concepts' names, in a fixed order."""
    return list(word_list("concepts"))


@cache
def things() -> frozenset[str]:
    """Return all listed words and phrases, each of which a picture can show."""
    lists = ("concepts", "broad_words", "plain_words", "household_words")
    listed = [word for name in lists for word in word_list(name)]
    # A wall clock is a clock, but a tug of war is no war.
    heads = (phrase.split()[-1] for phrase in listed if " of " not in phrase)
    return frozenset(listed).union(head for head in heads if head in ordinary_words())


def subject(text: str) -> str:
    """Reduce `text` to the word lists' form: "show me photos of beaches" gives "beach".

    Scores are compared with those of the lists, and other wordings score lower. A longer
    description stays as it is.
    """
    text = _IN_IT.sub("", _REQUEST.sub("", " ".join(text.split())))
    bare = _LEAD_IN.sub("", text.lower()).rstrip(".") or text
    forms = (bare, bare.removesuffix("s"), bare.removesuffix("es"), re.sub("ies$", "y", bare))
    listed = (form for form in forms if form in _listed())
    return next(listed, bare if len(bare.split()) <= _SHORT else text)


def is_visible(text: str) -> bool:
    """Return whether `text` is a listed thing, singular or plural, or ends in a stop word."""
    words = key(text)
    return words.rpartition(" ")[2] in STOP_WORDS or not _keys().isdisjoint(phrase_forms(words))


def separate_things(text: str) -> list[str]:
    """Split "a dog and a frisbee" or "a cup with a laptop" into things. Other text stays whole."""
    parts = _AND.split(text)
    if not 1 < len(parts) <= _MAX_THINGS or is_visible(text):
        return [text]
    words = key(text).split()
    phrases = (" ".join(words[at : at + 3]) for at in range(len(words)))
    pairs = (phrase for phrase in phrases if " and " in phrase)
    is_one_name = any(pair in _keys() or _FIXED_PAIRS.fullmatch(pair) for pair in pairs)
    if is_one_name or _describes(parts) or not all(map(_is_thing, parts)):
        return [text]
    return parts


def alternative_things(text: str) -> list[str]:
    """Split "cats or dogs" into things. Return [] for other text, like "red or blue shirts"."""
    parts = _OR.split(text)
    if " or " not in text.lower() or len(parts) > _MAX_THINGS or is_visible(text):
        return []
    return parts if all(map(_is_thing, parts)) and not _describes(parts) else []


def _describes(parts: list[str]) -> bool:
    """In "black and white dog", the first part only describes what follows."""
    return any(part.lower().rpartition(" ")[2] in _COLOURS for part in parts[:-1])


def _is_thing(text: str) -> bool:
    words = key(subject(text)).split()
    return 0 < len(words) <= _SHORT and words[-1] not in STOP_WORDS and is_visible(words[-1])


@cache
def _keys() -> frozenset[str]:
    return frozenset(thing if thing.isalpha() else key(thing) for thing in things())


@cache
def _listed() -> frozenset[str]:
    return frozenset(word_list("concepts") + word_list("broad_words"))
