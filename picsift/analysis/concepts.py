"""The word lists that queries compete with and clusters are named from."""

import re
from functools import cache
from importlib.resources import files

from picsift.analysis.prompts import prompts_for
from picsift.language.lexicon import ordinary_words

# A query must be worded as the lists are, or its breadth is misjudged.
MATCH_TEMPLATES = ("{}",)

_LEAD_IN = re.compile(
    r"^((a )?(photo|picture|image)s? of )?((at|in|on|with) )?((an?|the|my|our|some) )?"
)


@cache
def word_list(name: str) -> tuple[str, ...]:
    lines = files("picsift.analysis").joinpath(f"{name}.txt").read_text("utf-8").splitlines()
    return tuple(line for line in lines if line and not line.startswith("#"))


def concepts() -> list[str]:
    """The concepts' names, in a fixed order."""
    return list(word_list("concepts"))


@cache
def things() -> frozenset[str]:
    """The listed words and phrases, which say what a picture shows."""
    lists = ("concepts", "broad_words", "plain_words", "household_words")
    listed = [word for name in lists for word in word_list(name)]
    heads = (phrase.split()[-1] for phrase in listed)  # a wall clock is a clock
    return frozenset(listed).union(head for head in heads if head in ordinary_words())


def as_listed(text: str) -> str:
    """The listed word that `text` is a form of ("at the beaches" gives "beach"), else `text`."""
    bare = _LEAD_IN.sub("", " ".join(text.lower().split())).rstrip(".")
    return _broad_form(bare) or (bare if bare in word_list("concepts") else text)


def is_everyday_phrase(text: str) -> bool:
    """Whether `text` only joins and qualifies broad words. "Fire truck" is a name, and does not."""
    words, plain = re.findall(r"\w+", as_listed(text).lower()), word_list("plain_words")
    qualified = any(word in plain or word.endswith("ing") for word in words)
    return 1 < len(words) <= 7 and qualified and all(w in plain or _broad_form(w) for w in words)


def _broad_form(word: str) -> str | None:
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word))
    return next((form for form in forms if form in word_list("broad_words")), None)


def match_prompts(text: str) -> list[str]:
    """The texts whose mean unit vector is the `query` of `relevance.matches`."""
    return prompts_for(as_listed(text), MATCH_TEMPLATES)
