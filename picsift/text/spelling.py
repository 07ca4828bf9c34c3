"""Correct one-letter typos, and leave names, codes and other languages as they are.

It is a noisy channel model (Kernighan, Church and Gale, 1990): a word is changed only if a word one
edit away is far likelier, given that people search photos for things. benchmarks/typos.py set the
constants, which are base-10 logarithms, as Zipf frequencies are.
"""

import re
from collections.abc import Iterator
from functools import cache
from string import ascii_lowercase

from picsift.text.concepts import word_list
from picsift.text.lexicon import (
    common_words,
    english_frequency,
    forms,
    is_foreign,
    ordinary_words,
    phrase_forms,
    word_set,
)
from picsift.text.library_vocabulary import LibraryVocabulary

_THING_BONUS = 2.0  # how much likelier a correction is if it names a visible thing
_PHRASE_BONUS = 2.0  # and if it makes a listed phrase with the next or the previous word
_OWN_NAME = 6.0  # the frequency of the library's own places, people and labels
_FUNCTION_WORD = 5.9  # more frequent words are function words
_EVERYDAY_BONUS = 1.0  # breaks ties between candidates, but is no evidence of a typo
_MARGIN = 2.0  # how much likelier a correction must be than the typed word
_COMMON = 1.0  # added to that margin if the typed word is common
_NAME = 3.5  # a word so frequent, which the dictionary lacks, is a name or an abbreviation
_RARE = 3.0  # the frequency of a word that only the dictionary or the things have
# A word this frequent in another language is kept. The second holds against a listed thing.
_FOREIGN, _FOREIGN_THING = 3.0, 3.5
_FOREIGN_FUNCTION_WORD = 5.3  # so frequent a word of another language names no thing
_SHORT = {2: 3.0, 3: 1.5, 4: 0.5}  # by length: nearly any few letters are a word somewhere
# The log likelihood of each kind of typo, and what is added if it is in the first letter.
_SWAPPED, _DROPPED, _NEAR_KEY, _FAR_KEY, _FIRST_LETTER = 0.6, 0.0, -0.7, -1.5, -0.3
_LIKELY = _DROPPED + _FIRST_LETTER
_MAX_WORDS = 3  # a text with more unknown words than this is in another language
MISREAD_FROM = 5  # letters; shorter words have too many neighbours
_KEYS = {
    letter: (row, column + row / 3)
    for row, letters in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for column, letter in enumerate(letters)
}
_CODE = re.compile("[^aeiouy]{2,3}")
_WORD = re.compile(r"(?<![^\s(])[A-Za-z]{2,24}(?=[,.?!;)]*(?:\s|$))")


def find_typos(text: str, known: LibraryVocabulary) -> list[tuple[int, int, str]]:
    """Return the start, the end and the correction of each mistyped word."""
    words = list(_WORD.finditer(text))
    unknown = [word for word in words if not _is_known(word[0].lower(), known)]
    if len(unknown) > _MAX_WORDS or any(c.isalpha() and not c.isascii() for c in text):
        return []
    if len(words) == 1 and words[0][0] == text and text.lower() in _likely_typos():
        meant = not text.isupper() and _correction_to_thing(text, [], [], known)
        return [(0, len(text), meant)] if meant else []
    if not unknown and len(words) == 2 == len(text.split()):
        return _mistyped_phrase(words, known)
    found = []
    for word in unknown:
        # A phone gives the first word its capital. Anywhere else it marks a name or a code.
        if word[0].islower() or (word[0].istitle() and word.start() == 0):
            before, after = text[: word.start()].lower().split(), text[word.end() :].lower().split()
            if _makes_phrase(word[0].lower(), before[-1:], after[:1], known):
                continue  # "basset hound"
            rest = [other[0].lower() for other in words if other is not word]
            is_noun = not rest[1:] and all(_is_thing(other, known) for other in rest)
            meant = is_noun and _correction_to_thing(word[0], before[-1:], after[:1], known)
            if meant := meant or _correction(word[0], before[-1:], after[:1], known):
                found.append((*word.span(), meant))
    others = {word[0].lower() for word in unknown} - {text[s:e].lower() for s, e, _ in found}
    if found and any(english_frequency(w) < 4 and is_foreign(w, _FOREIGN + 1) for w in others):
        return []
    return found


def _correction_to_thing(
    typed: str, before: list[str], after: list[str], known: LibraryVocabulary
) -> str | None:
    """Correct a word to a listed thing. A query of one or two words needs less evidence."""
    word = typed.lower()
    ranked = [
        (score + _search_frequency(neighbour, typed, before, after, known), score, neighbour)
        for neighbour, score in neighbours(word)
        if (score >= _LIKELY or word not in common_words())
        and (neighbour in known.names or _is_thing(neighbour, known))
    ]
    if not ranked or word in known.names or known.has_word(word) or known.named(word):
        return None
    _, typo_score, best = max(ranked)
    if best in known.names and not _is_thing(best, known):
        return None
    if word in _likely_typos():
        return best
    if typo_score < _LIKELY or typed.istitle() or common_words().get(word, 0) >= _NAME:
        return None
    threshold = _FOREIGN_THING + _SHORT.get(len(word), 0) + bool(before or after)
    if is_foreign(word, threshold) and not is_foreign(word, _FOREIGN_FUNCTION_WORD):
        return None
    return best


def _mistyped_phrase(
    words: list[re.Match[str]], known: LibraryVocabulary
) -> list[tuple[int, int, str]]:
    """Correct a typo that made another real word in a two-word phrase, as in "teddy bar"."""
    typed = [word[0].lower() for word in words]
    if _is_thing(" ".join(typed), known):
        return []
    for at, word in enumerate(words):
        if word[0].islower() and not _is_thing(typed[at], known):
            before, after = typed[:at], typed[at + 1 :]
            for neighbour, typo_score in neighbours(typed[at]):
                if typo_score >= _LIKELY and _makes_phrase(neighbour, before, after, known):
                    return [] if neighbour in forms(typed[at]) else [(*word.span(), neighbour)]
    return []


@cache
def _likely_typos() -> frozenset[str]:
    """Return real words that, as a whole query, must be typos: "seep" and "bot", but not "oat"."""
    return word_set(" ".join(word_list("unsought")))


def _is_known(word: str, known: LibraryVocabulary) -> bool:
    doer = re.fullmatch("(.{3,})ers?", word)  # a kayaker and a paddler, which dictionaries lack
    if doer and (_is_thing(doer[1], known) or _is_thing(doer[1] + "e", known)):
        return True
    return word in ordinary_words() or _is_thing(word, known) or word in known.names


def _is_thing(word: str, known: LibraryVocabulary) -> bool:
    return any(form in known.things for form in phrase_forms(word))


def _correction(
    typed: str, before: list[str], after: list[str], known: LibraryVocabulary
) -> str | None:
    """Return the likeliest correction of a word, if it is far likelier than the word itself."""
    word = typed.lower()
    likelihood, best = max(
        (typo_score + _search_frequency(neighbour, typed, before, after, known), neighbour)
        for neighbour, typo_score in neighbours(word)
        if typo_score > _FAR_KEY or not (word in common_words() or _CODE.fullmatch(word))
    )
    margin = _MARGIN + typed.istitle() + _EVERYDAY_BONUS * (best in known.everyday)
    if likelihood < margin or known.has_word(word) or known.named(word):
        return None
    # A common word that the dictionary lacks is a name or an abbreviation.
    if word in common_words() and likelihood < common_words()[word] + margin + _COMMON:
        return None
    if likelihood < _RARE + margin and likelihood < english_frequency(word) + margin:
        return None
    foreign = _FOREIGN + _SHORT.get(len(word), 0)
    if not _makes_phrase(best, before, after, known) and is_foreign(word, foreign):
        return None
    return known.names[best][1] if best in known.names and best not in ordinary_words() else best


def _search_frequency(
    word: str, typed: str, before: list[str], after: list[str], known: LibraryVocabulary
) -> float:
    """Estimate how often people would search for `word` in this context, on the Zipf scale."""
    if word in known.names:
        return _OWN_NAME
    if not (word in common_words() or word in known.things or word in ordinary_words()):
        return 0
    frequency = common_words().get(word, _RARE)
    if frequency > _FUNCTION_WORD:
        return frequency if after and typed.islower() else 0
    bonus = _THING_BONUS * _is_thing(word, known)
    bonus += _PHRASE_BONUS * _makes_phrase(word, before, after, known)
    bonus += _EVERYDAY_BONUS * (word in known.everyday)
    long_enough = len(typed) > (3 if word in common_words() else 5)
    return frequency + bonus if bonus or (typed.islower() and long_enough) else 0


def _makes_phrase(word: str, before: list[str], after: list[str], known: LibraryVocabulary) -> bool:
    phrases = (" ".join([*before, word]), " ".join([word, *after]))
    return any(" " in phrase and phrase in known.things for phrase in phrases)


def neighbours(word: str) -> Iterator[tuple[str, float]]:
    """Yield each string that is one edit from `word`, with the log likelihood of that typo."""
    for at in range(len(word) + 1):
        start, rest, cost = word[:at], word[at:], _FIRST_LETTER * (at == 0)
        if len(rest) > 1:
            yield start + rest[1] + rest[0] + rest[2:], cost + _SWAPPED
        if rest:
            beside = start[-1:] + rest[1:2]
            extra_letter = max(_substitution_likelihood(rest[0], other) for other in beside)
            yield start + rest[1:], cost + extra_letter
        for letter in ascii_lowercase:
            yield start + letter + rest, cost + _DROPPED
            if rest and letter != rest[0]:
                yield start + letter + rest[1:], cost + _substitution_likelihood(rest[0], letter)


def misreadings(token: str) -> set[str]:
    """Return the non-words, one edit away, that OCR or speech recognition may give for `token`."""
    if len(token) < MISREAD_FROM or not (token.isascii() and token.isalpha()):
        return set()
    return {other for other, _ in neighbours(token)} - ordinary_words()


def _substitution_likelihood(typed: str, meant: str) -> float:
    """Return the log likelihood of typing one letter for another."""
    (row, column), (other_row, other_column) = _KEYS[typed], _KEYS[meant]
    near = abs(row - other_row) <= 1 and abs(column - other_column) <= 1.01
    return _NEAR_KEY if near or {typed, meant} <= set("aeiouy") else _FAR_KEY
