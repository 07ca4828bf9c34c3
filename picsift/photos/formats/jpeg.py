"""JPEG: decoded at 1/2, 1/4 or 1/8 of its size where that is enough."""

import io
import random

from PIL import Image, ImageChops
from PIL.JpegImagePlugin import JpegImageFile

from picsift.errors import UnreadablePhoto
from picsift.photos.formats.colour_spaces import ADOBE_RGB
from picsift.photos.formats.stored import CUT_SHORT, Stored
from picsift.photos.limits import MemoryReservation
from picsift.photos.metadata.embedded import from_blocks, metadata_of
from picsift.photos.metadata.record import Metadata
from picsift.photos.sizing import reduced_edge

_END = b"\xff\xd9"
_SCAN = b"\xda"
_ADOBE = b"\xee"  # the one application segment that says how colours are coded
# Coded noise after each restart marker, so that a decoder that wants more always finds some.
_NOISE = b"".join(
    random.Random(n).randbytes(64).replace(b"\xff", b"\x7f") + bytes([0xFF, 0xD0 + n % 8])
    for n in range(9)
)
_WHOLE_ENOUGH = 0.98  # of the rows
_PROBE_EDGE = 1024


def jpeg_tags(data: bytes) -> Metadata:
    return _opened(data)[2]


def _opened(data: bytes) -> tuple[bytes, JpegImageFile, Metadata]:
    try:
        header = JpegImageFile(io.BytesIO(data))
        return data, header, metadata_of(header)
    except Exception:  # Pillow gives up on some flawed metadata, which viewers pass over
        data, exif = without_metadata(data)
        return data, JpegImageFile(io.BytesIO(data)), from_blocks(exif, None)


def read_jpeg(data: bytes, side: int | None, reservation: MemoryReservation) -> Stored:
    data, header, metadata = _opened(data)
    size = header.size
    edge = None if side is None else reduced_edge(side)
    _draft(header, edge)
    # A progressive file's coefficients are all held, at whatever size it is decoded.
    coefficients = 2 * header.layers * size[0] * size[1] if header.info.get("progressive") else 0
    reservation.admit(size, cost=8 * header.width * header.height + coefficients)
    image: Image.Image = header
    if _ends_in_zeros(data) or not _loads(header):
        reservation.admit(size, cost=8 * size[0] * size[1] + coefficients)
        image = _without_end_marker(data, edge)
    return Stored(
        image=image,
        size=size,
        orientation=metadata.orientation,
        space=ADOBE_RGB if metadata.adobe_rgb else None,
        metadata=metadata,
    )


def _draft(image: JpegImageFile, edge: int | None) -> None:
    if edge is not None:
        image.draft(None, (edge, edge))


def _loads(image: JpegImageFile) -> bool:
    """Load the image, and return False if its data is truncated."""
    try:
        image.load()
    except OSError as error:
        if "truncated" not in str(error):
            raise
        return False
    return True


def _ends_in_zeros(data: bytes) -> bool:
    """Detect an interrupted copy that is padded with zeros, which would decode without error."""
    return data.endswith(bytes(16)) and data.rfind(_END) < data.rfind(b"\xff" + _SCAN)


def _decoded(data: bytes, edge: int | None) -> Image.Image:
    image = JpegImageFile(io.BytesIO(data))
    _draft(image, edge)
    image.load()
    return image


def _without_end_marker(data: bytes, edge: int | None) -> Image.Image:
    """Tell a file that lacks only its last marker from one that lacks part of the picture.

    Given an end marker, libjpeg paints whatever is missing grey and reports nothing. But what
    follows a whole picture cannot change it, so decode with two different endings and compare.
    """
    data = data[: len(data.rstrip(b"\0")) + 2].removesuffix(b"\xff")
    plain, noisy = (_decoded(data + tail + _END, _PROBE_EDGE) for tail in (b"", _NOISE))
    changed = ImageChops.difference(plain, noisy).getbbox()
    if changed and changed[1] < _WHOLE_ENOUGH * plain.height:
        raise UnreadablePhoto(CUT_SHORT)
    return _decoded(data + _END, edge)


def without_metadata(data: bytes) -> tuple[bytes, bytes | None]:
    """Return the file without its application segments, and its EXIF block."""
    kept, exif, at = [data[:2]], None, 2
    while data[at : at + 1] == b"\xff" and (marker := data[at + 1 : at + 2]) != _SCAN:
        segment = data[at : at + 2 + int.from_bytes(data[at + 2 : at + 4])]
        if segment[4:10] == b"Exif\0\0":
            exif = exif or segment[4:]
        if not b"\xe0" <= marker <= b"\xef" or marker == _ADOBE:
            kept.append(segment)
        at += len(segment)
    return b"".join([*kept, data[at:]]), exif
