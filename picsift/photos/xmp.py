"""The few XMP properties that picsift reads."""

from defusedxml import ElementTree

_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_WANTED = {
    f"{_EXIF}DateTimeOriginal",
    f"{_EXIF}GPSLatitude",
    f"{_EXIF}GPSLongitude",
    "{http://ns.adobe.com/photoshop/1.0/}DateCreated",
    "{http://ns.adobe.com/xap/1.0/}CreateDate",
    "{http://purl.org/dc/elements/1.1/}description",
}
_NAMES = [name.partition("}")[2].encode() for name in _WANTED]


def xmp_fields(packet: object) -> dict[str, str]:
    """Properties by local name; none from a packet that is missing or broken."""
    if isinstance(packet, str):
        packet = packet.encode(errors="replace")
    if not isinstance(packet, bytes) or not any(name in packet for name in _NAMES):
        return {}
    try:
        root = ElementTree.fromstring(packet[packet.find(b"<") : packet.rfind(b">") + 1])
    except (SyntaxError, ValueError, LookupError):
        return {}
    fields: dict[str, str] = {}
    # Only top-level properties: nested ones describe face regions and placed documents.
    for subject in (child for rdf in root.iter(f"{_RDF}RDF") for child in rdf):
        elements = [(e.tag, e.findtext(f"*/{_RDF}li") or e.text or "") for e in subject]
        for name, value in [*subject.attrib.items(), *elements]:
            if name in _WANTED and value.strip():
                fields.setdefault(name.partition("}")[2], value.strip())
    return fields
