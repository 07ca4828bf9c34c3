"""Labels as XMP keywords, in each list that some program reads in place of the others.

Lightroom and darktable prefer lr:hierarchicalSubject to dc:subject. Immich and digiKam prefer
digiKam:TagsList to both, and Immich does not read dc:subject at all.
"""

import json
from collections.abc import Sequence
from contextlib import suppress

from picsift.exports.xmp_document import NOT_XML, NOT_XMP, XmpDocument
from picsift.photos.metadata.record import Metadata
from picsift.photos.metadata.xmp import KEYWORD_PATHS

_FLAT, _LIGHTROOM, _DIGIKAM = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"
_SEPARATORS = {_FLAT: "", **KEYWORD_PATHS}
# The keywords that each source added, so that a later export can take back a corrected one.
_ADDED = "picsift:added"


def set_keywords(xmp: XmpDocument, source: str, keywords: Sequence[str], own: Metadata) -> None:
    """Replace the keywords that `source` added before. `own` is the photo file's own metadata."""
    lists = _lists(xmp, own)
    added: dict[str, list[str]] = json.loads(xmp.value(_ADDED) or "{}")
    stale = set(added.pop(source, ()))
    of_others = {keyword for each in added.values() for keyword in each}
    theirs = {text for texts in lists.values() for text in texts} - stale - of_others
    wanted = list(dict.fromkeys(NOT_XML.sub(" ", keyword) for keyword in keywords))
    added[source] = [keyword for keyword in wanted if keyword not in theirs]
    for name, texts in lists.items():
        gone = {_without_separator(keyword, name) for keyword in stale - of_others}
        kept = [text for text in texts if text not in gone]
        leaves = {text.rsplit(_SEPARATORS[name] or "\0")[-1] for text in kept}
        new = (_without_separator(keyword, name) for keyword in wanted)
        xmp.set_texts(name, kept + [text for text in new if text not in leaves])
    xmp.set_value(_ADDED, json.dumps(added, sort_keys=True))


def _lists(xmp: XmpDocument, own: Metadata) -> dict[str, list[str]]:
    """Return the keyword lists. A new one starts with the keywords of those that it will hide."""
    found: dict[str, list[str]] = {}
    for packet in own.xmp:
        with suppress(*NOT_XMP):
            found |= _existing_lists(XmpDocument(packet))
    found |= _existing_lists(xmp)
    flat = found.setdefault(_FLAT, list(own.keywords))
    paths = [path.replace("/", "|") for path in found.get(_DIGIKAM, ())]
    named = {part for path in paths for part in path.split("|")}
    found.setdefault(_LIGHTROOM, paths + [keyword for keyword in flat if keyword not in named])
    return found


def _existing_lists(xmp: XmpDocument) -> dict[str, list[str]]:
    return {name: texts for name in _SEPARATORS if (texts := xmp.texts(name)) is not None}


def _without_separator(keyword: str, name: str) -> str:
    """Replace the list's hierarchy separator, so that "AC/DC" stays one keyword."""
    return keyword.replace(_SEPARATORS[name], "-") if _SEPARATORS[name] else keyword
