"""Write named faces into a sidecar, as the Metadata Working Group's regions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from xml.dom.minidom import Element

from picsift.exports.xmp_document import XmpDocument
from picsift.findings import Box
from picsift.maths.face_pairing import overlaps, paired
from picsift.photos.metadata.face_regions import SAME_FACE, as_stored, tidy_name


@dataclass(frozen=True)
class KnownFace:
    """A face to write. `name` is None if the user rejected the person it was assigned to.

    It replaces another program's name only if that is `outdated`: changed, or refused, here.
    """

    box: Box
    name: str | None
    outdated: Collection[str]


def set_regions(
    xmp: XmpDocument, faces: Sequence[KnownFace], size: tuple[int, int], orientation: int
) -> None:
    """Write the faces as regions, keeping all other regions. `size` is the upright picture's."""
    holder = _region_list(xmp, size[::-1] if orientation >= 5 else size, any(f.name for f in faces))
    if holder is None:
        return
    items = xmp.children(holder, "rdf:li")
    boxes = [as_stored(face.box, orientation) for face in faces]
    there = [_box(xmp, item) for item in items]
    # Some programs write regions for the upright picture.
    fits = overlaps(boxes, there).clip(overlaps([face.box for face in faces], there) / 2)
    same = paired(fits, SAME_FACE)
    for row, (face, box) in enumerate(zip(faces, boxes, strict=True)):
        if row in same:
            written = tidy_name(xmp.nested(items[same[row]], "mwg-rs:Name"))
            outdated = not written or written.casefold() in face.outdated
            if written == (face.name or "") or not outdated:
                continue
            holder.removeChild(items[same[row]])
        if face.name:
            _add(xmp, holder, face.name, box)


def _region_list(xmp: XmpDocument, size: Sequence[int], needed: bool) -> Element | None:
    found = [each for top in xmp.descriptions for each in xmp.children(top, "mwg-rs:Regions")]
    if not (found or needed):
        return None
    regions = found[0] if found else xmp.structure(xmp.descriptions[0], "mwg-rs:Regions")
    regions = next(iter(xmp.children(regions, "rdf:Description")), regions)
    if not found:
        dimensions = xmp.structure(regions, "mwg-rs:AppliedToDimensions")
        for name, value in zip(("w", "h", "unit"), (*size, "pixel"), strict=True):
            xmp.append(dimensions, f"stDim:{name}", str(value))
    holder = xmp.list_in([regions], "mwg-rs:RegionList")
    return holder or xmp.append(xmp.append(regions, "mwg-rs:RegionList"), "rdf:Bag")


def _add(xmp: XmpDocument, holder: Element, name: str, box: Box) -> None:
    left, top, right, bottom = box
    item = xmp.structure(holder, "rdf:li")
    xmp.append(item, "mwg-rs:Name", name)
    xmp.append(item, "mwg-rs:Type", "Face")
    area = xmp.structure(item, "mwg-rs:Area")
    numbers = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
    for letter, number in zip("xywh", numbers, strict=True):
        xmp.append(area, f"stArea:{letter}", f"{number:.5f}")
    xmp.append(area, "stArea:unit", "normalized")


def _box(xmp: XmpDocument, item: Element) -> Box:
    try:
        x, y, width, height = (float(xmp.nested(item, f"stArea:{letter}")) for letter in "xywh")
    except ValueError:
        return 0, 0, 0, 0
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2
