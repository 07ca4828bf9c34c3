"""Named faces in XMP, as Lightroom, digiKam and Picasa write them.

The Metadata Working Group's regions lie on the stored pixels, before EXIF's orientation turns
them. Microsoft's are read where a packet has no others.
"""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from picsift.findings import Box
from picsift.photos.metadata.xmp import NAMESPACES, parsed, prefixed

MAX_NAME = 80
SAME_FACE = 0.2  # intersection over union: one program's box may be twice as wide as another's
_MAX_REGIONS = 1000
# What digiKam and Picasa call a face that has no name.
_NO_NAMES = {"", "unknown", "unconfirmed", "ignored", "ffffffffffffffff"}


@dataclass(frozen=True)
class FaceRegion:
    name: str
    box: Box  # as it is written in the packet


def face_regions(packet: bytes) -> list[FaceRegion]:
    """Return the named face regions in a packet, skipping any that are broken."""
    root = parsed(packet)[1] if b"Region" in packet else None
    items = [] if root is None else list(map(_fields, root.iterfind(".//rdf:li", NAMESPACES)))
    for read in (_working_group, _microsoft):
        if found := [region for fields in items for region in read(fields)]:
            return list(dict.fromkeys(found))[:_MAX_REGIONS]
    return []


def upright(box: Box, orientation: int) -> Box:
    """Return where a box on the stored pixels lies once EXIF's `orientation` is applied."""
    left, top, right, bottom = box
    if orientation >= 5:
        left, top, right, bottom = top, left, bottom, right
    if orientation in (2, 3, 6, 7):
        left, right = 1 - right, 1 - left
    if orientation in (3, 4, 7, 8):
        top, bottom = 1 - bottom, 1 - top
    return left, top, right, bottom


def as_stored(box: Box, orientation: int) -> Box:
    return upright(box, {6: 8, 8: 6}.get(orientation, orientation))


def tidy_name(name: str) -> str:
    """Normalise a name to NFC, on one line and with single spaces."""
    seen = (" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in name)
    return " ".join(unicodedata.normalize("NFC", "".join(seen)).split())


def _working_group(fields: dict[str, str]) -> Iterator[FaceRegion]:
    if fields.get("mwg-rs:Type", "face").casefold() in ("face", "pet"):
        x, y, width, height = (_number(fields.get(f"stArea:{name}", "")) for name in "xywh")
        left, top = x - width / 2, y - height / 2
        yield from _region(fields.get("mwg-rs:Name", ""), left, top, width, height)


def _microsoft(fields: dict[str, str]) -> Iterator[FaceRegion]:
    numbers = fields.get("MPReg:Rectangle", "").split(",")
    if len(numbers) == 4:
        yield from _region(fields.get("MPReg:PersonDisplayName", ""), *map(_number, numbers))


def _region(name: str, *numbers: float) -> Iterator[FaceRegion]:
    left, top, width, height = numbers
    name = tidy_name(name)[:MAX_NAME].strip()
    box = max(left, 0), max(top, 0), min(left + width, 1), min(top + height, 1)
    placed = math.isfinite(sum(numbers)) and box[0] < box[2] and box[1] < box[3]
    if placed and name.casefold() not in _NO_NAMES and not name.isdecimal():
        yield FaceRegion(name, box)


def _fields(item: Element) -> dict[str, str]:
    """Return an item's fields, which RDF allows as attributes or elements, at several depths."""
    fields: dict[str, str] = {}
    for element in item.iter():
        for name, value in ((element.tag, element.text), *element.items()):
            if value:
                fields.setdefault(prefixed(name), value)
    return fields


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
