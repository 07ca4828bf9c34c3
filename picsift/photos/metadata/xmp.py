"""The XMP properties that picsift reads, from a file's own packet or from a sidecar."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import timedelta
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from picsift.photos.metadata.dates import Clock, DateSource, utc_offset, written_date
from picsift.photos.metadata.record import Metadata
from picsift.photos.metadata.values import (
    camera_name,
    degrees,
    first_meaningful,
    listed,
    position,
    stars,
)

# Names in the code, such as "dc:subject", use these prefixes whatever a file's own are.
NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "picsift": "urn:picsift:xmp:1",
}
PLACE_NAMES = ("Iptc4xmpCore:Location", "photoshop:City", "photoshop:State", "photoshop:Country")
# The lists of nested keywords, and what stands between a keyword and its parent.
KEYWORD_PATHS = {"lr:hierarchicalSubject": "|", "digiKam:TagsList": "/"}
_PREFIXES = {"{" + namespace: prefix for prefix, namespace in NAMESPACES.items()}
_DEGREES = re.compile(r"(-?\d+(?:\.\d+)?(?:,\d+(?:\.\d+)?){0,2})\s*([NSEW]?)")

_Properties = dict[str, list[str]]


def from_xmp(packet: object, *, sidecar: bool = False) -> Metadata:
    """Parse an XMP packet. A missing or broken one gives empty metadata."""
    packet, root = parsed(packet)
    if root is None:
        return Metadata()
    found = _top_level(root)

    def first(name: str) -> str:
        return found.get(name, [""])[0]

    # Apple Photos writes unsigned coordinates, with the hemisphere in a property of its own.
    lat = _degrees(first("exif:GPSLatitude"), first("exif:GPSLatitudeRef"))
    lon = _degrees(first("exif:GPSLongitude"), first("exif:GPSLongitudeRef"))
    return replace(
        _dated(first, sidecar=sidecar),
        place=position(lat, lon),
        description=first_meaningful(first("dc:description")),
        title=first_meaningful(first("dc:title"), first("photoshop:Headline")),
        keywords=listed(_keywords(found)),
        people=listed([*found.get("Iptc4xmpExt:PersonInImage", ()), *_named_faces(root)]),
        place_names=listed(map(first, PLACE_NAMES)),
        rating=stars(first("xmp:Rating")),
        camera=camera_name(first("tiff:Make"), first("tiff:Model")),
        screenshot=first("exif:UserComment") == "Screenshot",
        xmp=(packet,),
    )


def described_suffix(packet: bytes) -> str | None:
    """Return the suffix, such as ".heic", of the file that a sidecar says it belongs to."""
    suffix = _value(packet, "photoshop:SidecarForExtension")
    return f".{suffix.lower()}" if suffix else None


def stated_orientation(packet: bytes) -> int | None:
    """Return the packet's EXIF orientation, from 1 to 8, if it has one."""
    text = _value(packet, "tiff:Orientation")
    return int(text) if re.fullmatch("[1-8]", text) else None


def parsed(packet: object) -> tuple[bytes, Element | None]:
    """Return the packet in UTF-8 and without padding, and its root element."""
    if isinstance(packet, str):
        packet = packet.encode(errors="replace")
    if not isinstance(packet, bytes):
        return b"", None
    if packet.startswith((b"\xff\xfe", b"\xfe\xff")):
        packet = re.sub(r"<\?xml .*?\?>", "", packet.decode("utf-16", "replace")).encode()
    packet = packet[packet.find(b"<") : packet.rfind(b">") + 1]
    try:
        return packet, ElementTree.fromstring(packet)
    except (SyntaxError, ValueError, LookupError):
        return b"", None


def prefixed(tag: str) -> str:
    """Turn ElementTree's "{namespace}name" into a name such as "dc:subject"."""
    namespace, _, name = tag.partition("}")
    return f"{_PREFIXES.get(namespace)}:{name}"


def _value(packet: bytes, name: str) -> str:
    root = parsed(packet)[1] if name.partition(":")[2].encode() in packet else None
    return "" if root is None else _top_level(root).get(name, [""])[0]


def _top_level(root: Element) -> _Properties:
    """Return the top-level properties. Nested ones describe face regions and placed documents."""
    return _properties(child for rdf in root.iter(f"{{{NAMESPACES['rdf']}}}RDF") for child in rdf)


def _dated(first: Callable[[str], str], *, sidecar: bool) -> Metadata:
    """Read the date taken. ModifyDate is ignored: it says when an editor last saved the file."""
    original, created = first("exif:DateTimeOriginal"), first("photoshop:DateCreated")
    days = {text: date.date() for text in (original, created) if (date := written_date(text))}
    if days:
        text = min(days, key=days.__getitem__)
        source = DateSource.SIDECAR if sidecar else DateSource.EDITED
    else:
        text = first("xmp:CreateDate")
        source = DateSource.SIDECAR_CREATED if sidecar else DateSource.CREATED
    offset = utc_offset(text)
    # Apple Photos writes DateCreated alone, in the zone of the Mac. Converters write UTC.
    moved = offset == timedelta() or (offset is not None and sidecar and not original)
    clock = Clock.ELSEWHERE if moved else Clock.LOCAL
    return Metadata(written_date(text), dated_by=source, clock=clock, utc_offset=offset)


def _properties(subjects: Iterable[Element]) -> _Properties:
    """Collect the properties, each an attribute, an element with text, or one with a list."""
    found: _Properties = {}
    for subject in subjects:
        values = [(name, [value]) for name, value in subject.attrib.items()]
        for element in subject:
            items = element.findall("*/rdf:li", NAMESPACES) or [element]
            values.append((element.tag, [item.text or "" for item in items]))
        for name, texts in values:
            if texts := [text.strip() for text in texts if text.strip()]:
                found.setdefault(prefixed(name), texts)
    return found


def _degrees(text: str, hemisphere: str) -> float | None:
    match = _DEGREES.fullmatch(text)
    return degrees(tuple(match[1].split(",")), match[2] or hemisphere) if match else None


def _keywords(found: _Properties) -> list[str]:
    paths = [p.split(gap) for name, gap in KEYWORD_PATHS.items() for p in found.get(name, ())]
    # darktable files its own bookkeeping as keywords, and repeats the parts in the flat list.
    own = {part for path in paths if path[0] == "darktable" for part in path}
    words = [*found.get("dc:subject", ()), *(part for path in paths for part in path)]
    return [word for word in words if word not in own and not word.startswith("darktable|")]


def _named_faces(root: Element) -> list[str]:
    """Return the names of face regions, including those that have no box."""
    holders = root.findall(".//rdf:li", NAMESPACES) + root.findall(".//rdf:Description", NAMESPACES)
    return [
        name
        for region in (_properties([holder]) for holder in holders)
        if region.get("mwg-rs:Type", ["Face"])[0] in ("Face", "Pet")
        for name in region.get("mwg-rs:Name", region.get("MPReg:PersonDisplayName", []))
    ]
