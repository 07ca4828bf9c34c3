"""Where RAW formats keep their EXIF. LibRaw's binding reports no place."""

import io
from contextlib import suppress

from PIL import Image

from picsift.photos.formats.boxes import XMP_UUID, boxes, uuid_box
from picsift.photos.metadata.embedded import from_exif, from_tags, load_exif
from picsift.photos.metadata.record import Metadata, merged

_XMP_TAG = 700
_CANON_TAGS = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")


def raw_metadata(data: bytes, of_preview: Metadata) -> Metadata:
    """Merge a RAW file's own tags with its preview's, which is where Fujifilm keeps them."""
    own = Metadata()
    with suppress(Exception):  # broken tags do not cost the picture
        own = _of_cr3(data) if data[4:8] == b"ftyp" else _of_tiff(data)
    return merged(own, of_preview)


def _of_tiff(data: bytes) -> Metadata:
    """Read a TIFF-based RAW, ignoring the magic number, which Olympus and Panasonic change."""
    exif = Image.Exif()
    exif.endian = {b"II": "<", b"MM": ">"}[data[:2]]
    first = int.from_bytes(data[4:8], "little" if exif.endian == "<" else "big")
    exif.load_from_fp(io.BytesIO(data), first)
    return from_exif(exif, exif.get(_XMP_TAG))


def _of_cr3(data: bytes) -> Metadata:
    """Read a CR3 file, in which each EXIF directory is a small TIFF in a box of its own."""
    movie = next(box for kind, box in boxes(data) if kind == b"moov")
    parts = dict(boxes(uuid_box(movie, _CANON_TAGS)))
    main, shot, gps = (load_exif(bytes(parts.get(n, b""))) for n in (b"CMT1", b"CMT2", b"CMT4"))
    return from_tags(main, shot, gps, uuid_box(data, XMP_UUID))
