"""Look up English words: dictionary membership, frequency, and singular and plural forms."""

import gzip
import re
from functools import cache, lru_cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import msgpack

from picsift.text.folding import key

# The other languages that are checked. All use the Latin alphabet.
_LARGE_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
_SMALL_LANGUAGES = "ca cs da fi fil hu id is lt lv ms nb pl ro sh sk sl sv tr vi"
# A foreign word this long, one letter from an English one, usually means the same. So the small
# languages' lists, which are slow to load, are skipped for it.
_COGNATE_LETTERS = 7
_IRREGULAR = {"mice": "mouse", "geese": "goose", "men": "man", "women": "woman", "feet": "foot"}
_IRREGULAR |= {"children": "child", "teeth": "tooth", "cacti": "cactus"}
_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"))


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


OR = re.compile(" or ", re.IGNORECASE)
# Stop words, which full-text search ignores.
STOP_WORDS = word_set(
    "a an the my our your his her their its some all any and or of in on at to with by for from "
    "near is are was were that this it"
)


def content_words(text: str) -> list[str]:
    """Return the distinct words of `text` without stop words, unless it has only those."""
    words = [word for word in dict.fromkeys(text.split()) if key(word)]
    return [word for word in words if key(word) not in STOP_WORDS] or words


@cache
def ordinary_words() -> frozenset[str]:
    """Return the words that a dictionary has in lower case: "turkey" and "nice", not "italy"."""
    packed = files("picsift.text").joinpath("english.txt.gz").read_bytes()
    return word_set(gzip.decompress(packed).decode())


def singulars(word: str) -> list[str]:
    """Return the ordinary words that `word` may be the plural of."""
    if word in _IRREGULAR:
        return [_IRREGULAR[word]]
    stems = (word.removesuffix(old) + new for old, new in _ENDINGS if word.endswith(old))
    return [stem for stem in stems if stem in ordinary_words() and word in plurals(stem)]


def plurals(word: str) -> list[str]:
    if len(word) < 3 or not word.isalpha() or not word.isascii():
        return []
    found = [many for many, one in _IRREGULAR.items() if one == word]
    if word.endswith(("s", "x", "z", "ch", "sh", "o")):
        found.append(word + "es")
    if not word.endswith("s"):
        found += [word + "s", re.sub("y$", "ies", word), re.sub("fe?$", "ves", word)]
    return [many for many in dict.fromkeys(found) if many != word]


def forms(word: str) -> list[str]:
    """Return `word` with its singulars or its plurals."""
    return [word, *(singulars(word) or plurals(word))]


def phrase_forms(phrase: str) -> list[str]:
    """Return `phrase` with each of the `forms` of its last word."""
    *start, last = phrase.split() or [""]
    return [" ".join([*start, form]) for form in forms(last)]


@cache
def common_words() -> dict[str, float]:
    """Return the Zipf frequencies of English words and names used at least once in a million."""
    return {word: zipf for zipf, words in _bands("small_en") for word in words}


@lru_cache(maxsize=1024)
def english_frequency(word: str) -> float:
    """Return a word's Zipf frequency: 3 is once in a million words, and 0 is unknown."""
    return common_words().get(word) or _frequency(word, "large_en")


def is_foreign(word: str, at_least: float) -> bool:
    """Return whether another language has `word` at that frequency. A small one needs more."""
    thresholds = dict.fromkeys(_LARGE_LANGUAGES, at_least)
    if len(word) < _COGNATE_LETTERS:
        thresholds |= dict.fromkeys(_SMALL_LANGUAGES.split(), at_least + 1)
    return any(
        _frequency(word, f"small_{code}") >= threshold for code, threshold in thresholds.items()
    )


def is_other_language(text: str) -> bool:
    """Return whether a word of `text` is far more common in another language, or is not ASCII."""
    words = (word for word in text.lower().split() if key(word) not in ordinary_words())
    return any(
        is_foreign(word, english_frequency(word) + 1) if word.isascii() else word.isalpha()
        for word in words
    )


def is_unknown(text: str) -> bool:
    """Return whether `text` is ASCII and has no word of any language, like a product code."""
    words = text.lower().split()
    return text.isascii() and not any(english_frequency(w) or is_foreign(w, 1) for w in words)


def _frequency(word: str, list_name: str) -> float:
    if msgpack.packb(word) not in _packed(list_name):  # far quicker than unpacking
        return 0.0
    return next((zipf for zipf, words in _bands(list_name) if word in words), 0.0)


def _bands(list_name: str) -> list[tuple[float, list[str]]]:
    _, *bands = msgpack.unpackb(_packed(list_name))
    return [(9 - centibels / 100, words) for centibels, words in enumerate(bands)]


@cache
def _packed(list_name: str) -> bytes:
    """Read one of wordfreq's data files directly, since importing it takes longer than a search."""
    package = find_spec("wordfreq")
    assert package and package.origin
    folder = Path(package.origin).with_name("data")
    return gzip.decompress((folder / f"{list_name}.msgpack.gz").read_bytes())
