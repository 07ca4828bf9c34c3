"""Find what a query excludes, as in "a dog without a leash"."""

import re

from picsift.search.language.masking import quotes_masked

# The one list of the words that exclude what follows them. "Not" and "no" alone are too often part
# of a name, as in "no parking sign".
NEGATION = (
    r"(?:(?:but |and )?(?:without|with no|(?:with )?neither)|but not?|except(?: for)?|excluding"
    r"|ohne|senza|zonder|sans(?! serif)|без"
    r"|not(?= (?:in|from|at|with|\d{4})\b))"
)
# A "no" or "not" by itself. It is read as a negation only before a filter, as in "no screenshots".
BARE_NEGATION = r"\b(?<!but )(?<!with )not? "

_NEGATED = re.compile(rf"(?:^|,? ){NEGATION} |, no ", re.IGNORECASE)
# Where an exclusion ends: "a dog without a leash on the beach" is on the beach.
_SETTING = re.compile(
    r"(?<! or)(?<! nor) (?=(?:in|on|at|by|near|under) (?!(?:it|them)$)\S)", re.IGNORECASE
)
_SEPARATOR = re.compile(r",? (?:or|nor|and)(?: no)? |, (?:no )?", re.IGNORECASE)
_NO_SUBJECT = re.compile(r"(all |any )?(photo|picture|image)s?|anything|everything", re.IGNORECASE)
# The hyphen of "dog -Rex".
_MINUS = re.compile(r"(?<=\s)-(?=[^\W\d_][\w'’-]*(?![^\s,]))")


def spell_out_minus(text: str) -> str:
    """Turn "dog -Rex" into "dog without Rex". Quotes, "t-shirt" and "-5" stay as they are."""
    for minus in reversed([*_MINUS.finditer(quotes_masked(text))]):
        text = f"{text[: minus.start()]}without {text[minus.end() :]}"
    return text


def split_exclusions(text: str) -> tuple[str, list[str]]:
    """Split a query into the text to search for and the things that it excludes.

    "a dog without a leash or collar on the beach" seeks "a dog on the beach".
    """
    sought, *negated = _NEGATED.split(" ".join(text.split()))
    if not negated:
        return text, []
    kept, excluded = [] if _NO_SUBJECT.fullmatch(sought) else [sought], []
    for part in negated:
        things, *setting = _SETTING.split(part, maxsplit=1)
        excluded += [each.removeprefix("any ") for each in _SEPARATOR.split(things) if each.strip()]
        kept += setting
    return " ".join(kept).strip(), excluded


def exclusion_at(text: str, position: int) -> str | None:
    """Return the excluded phrase as far as `position`, or None if that is not inside one."""
    if re.search(f"{BARE_NEGATION}$", text[:position], re.IGNORECASE):
        return ""
    ends = [match.end() for match in _NEGATED.finditer(text) if match.end() <= position]
    if not ends or _SETTING.search(text, ends[-1], position + 1):
        return None
    return _SEPARATOR.split(text[ends[-1] : position])[-1]
