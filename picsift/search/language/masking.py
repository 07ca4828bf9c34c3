"""Mask the parts of a query that are already parsed, without changing any position in it."""

import re
from collections.abc import Iterable

from picsift.text.library_vocabulary import Mention

# The patterns in this package write the first of these as `\0`.
PARSED, QUOTED = "\0", "\1"
QUOTES = re.compile(r'["“„«][^"“”„«»]+["”“»]')


def quotes_masked(text: str) -> str:
    return QUOTES.sub(lambda quoted: QUOTED * len(quoted[0]), text)


def masked(text: str, parts: Iterable[Mention | re.Match[str]]) -> str:
    """Return `text` with `PARSED` in place of each character of `parts`."""
    for part in parts:
        start, end = (part.start, part.end) if isinstance(part, Mention) else part.span()
        text = text[:start] + PARSED * (end - start) + text[end:]
    return text
