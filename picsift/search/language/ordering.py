"""Find where a query asks for an order by date: "when did I last see snow", "first photo of"."""

import re
from typing import Literal

from picsift.search.language.masking import masked
from picsift.text.phrases import PHOTOS

Order = Literal["newest", "oldest"]

_WE = r"(?:i|we|it)\b"
# Verbs that say no more than that there is a photo. Others stay, as in "eat pizza".
_SEEING = (
    r"(?:see|saw|seen|visit(?:ed)?|go|went|been|be|was|were|have|had|get|got|meet|met|photograph"
    rf"(?:ed)?|(?:take|took|taken)(?= (?:an? |the )?(?:{PHOTOS}|video|screenshot)))\b"
)
_WHICH = r"(?:very )?(?:first|last|latest|most recent(?:ly)?)\b"
_QUESTION = re.compile(
    rf"(?:when(?: (?:was|is)|['’]s) )?(?:the )?{_WHICH} time(?: that)?(?= {_WE})"
    rf"|when(?: (?:was|is)|['’]s) (?:the|my|our) {_WHICH}(?: time(?: that)?\b)?"
    r"|when (?:did|was|were|have|has)\b",
    re.IGNORECASE,
)
_IN_QUESTION = re.compile(
    rf"\b{_WE}(?: ever)?(?: {_WHICH})?(?: {_SEEING})?|\b(?:for )?the {_WHICH} time\b"
    rf"|(?<!the )(?<!my )(?<!our )(?<!'s )\b{_WHICH}(?: {_SEEING})?|\btaken\b",
    re.IGNORECASE,
)
_NOUN = (
    rf"(?:{PHOTOS}|video|screenshot|panorama)s?\b"
    r"(?= (?:of|with|from|in|at|taken|i|we|that)\b| ?\0|$)"
)
_OPENING = re.compile(
    # "First" and "last" must stand right before the noun: "first birthday photos" ask for no order.
    rf"[\0 ]*(?:(?:the|my|our) )?(?:(?:very )?(?:first|last)(?: ever)?(?= {_NOUN})"
    rf"|(?:earliest|oldest|newest|latest|(?:most )?recent)(?= (?:\w+ ){{0,3}}{_NOUN})"
    rf"|new(?= {_NOUN}))",
    re.IGNORECASE,
)
_ENDING = re.compile(r"(?<= )(?:newest|latest|oldest|earliest) first$", re.IGNORECASE)


def order_in(text: str) -> tuple[str, Order | None]:
    """Return `text` with the words that ask for an order masked, and that order."""
    if question := _QUESTION.match(text):
        parts = [question, *_IN_QUESTION.finditer(text, question.end())]
    elif asked := _OPENING.match(text) or _ENDING.search(text):
        parts = [asked]
    else:
        return text, None
    words = " ".join(part[0] for part in parts).lower()
    is_oldest = re.search("(?<!newest )(?<!latest )first|earliest|oldest", words)
    return masked(text, parts), "oldest" if is_oldest else "newest"
