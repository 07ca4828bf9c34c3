"""HEIC and AVIF, which share a container. HEIC comes from its preview where that is enough."""

import io
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PIL.AvifImagePlugin import AvifImageFile
from PIL.ExifTags import IFD, Base
from pillow_heif import HeifImageFile, open_heif

from picsift.errors import UnreadablePhoto
from picsift.photos.formats.boxes import boxes, is_cut_short
from picsift.photos.formats.colour_spaces import ColourSpace, coded_space
from picsift.photos.formats.stills import read_whole
from picsift.photos.formats.stored import CUT_SHORT, Stored
from picsift.photos.limits import MemoryReservation
from picsift.photos.metadata.embedded import load_exif, metadata_of
from picsift.photos.metadata.record import Metadata
from picsift.photos.sizing import preview_edge

_WORTH_FFMPEG = 1_000_000  # pixels; loading it takes longer than libheif does on fewer


def read_heic(data: bytes, side: int | None, reservation: MemoryReservation) -> Stored:
    if is_cut_short(data):  # libheif would leave the missing tiles blank, and say nothing
        raise UnreadablePhoto(CUT_SHORT)
    image = HeifImageFile(io.BytesIO(data))
    size = image.size
    reservation.admit(size, cost=0)
    if side is not None:
        # This takes only a preview with the picture's own shape, crop, turn and colour space.
        image.draft(None, (preview_edge(side), preview_edge(side)))
    stored = _from_tiles(data, image, reservation) if image.size == size else None
    stored = stored or read_whole(image, reservation, bytes_a_pixel=9)
    turn = _remaining_orientation(data, size, image.info)
    metadata = _as_written(stored.metadata, image)
    return replace(stored, size=size, orientation=turn, space=_space(image.info), metadata=metadata)


def _from_tiles(
    data: bytes, header: HeifImageFile, reservation: MemoryReservation
) -> Stored | None:
    if header.mode != "RGB" or header.width * header.height < _WORTH_FFMPEG:
        return None
    reservation.admit(header.size, cost=8 * header.width * header.height)
    from picsift.photos.formats.heic_tiles import tiled_picture

    with suppress(Exception):  # libheif then reads the file, or says what is wrong with it
        if (picture := tiled_picture(data)) and picture.size == header.size:
            picture.info = header.info
            return Stored(image=picture, size=header.size, metadata=metadata_of(header))
    return None


def heic_tags(data: bytes) -> Metadata:
    image = HeifImageFile(io.BytesIO(data))
    return _as_written(metadata_of(image), image)


def _as_written(metadata: Metadata, image: HeifImageFile) -> Metadata:
    """Restore the file's orientation tag, which pillow-heif resets."""
    return replace(metadata, orientation=image.info.get("original_orientation") or 1)


def avif_tags(data: bytes) -> Metadata:
    return metadata_of(AvifImageFile(io.BytesIO(data)))


def _remaining_orientation(data: bytes, size: tuple[int, int], info: dict[Any, Any]) -> int:
    """Return the EXIF orientation that still has to be applied after decoding.

    libheif applies the container's rotation, of which EXIF's is normally a copy. But some writers
    give the container none.
    """
    turn: int = info.get("original_orientation") or 1
    if turn not in range(2, 9):
        return 1
    with suppress(Exception):  # boxes or tags that are broken say nothing
        meta = dict(boxes(data))[b"meta"][4:]
        properties = dict(boxes(dict(boxes(dict(boxes(meta))[b"iprp"]))[b"ipco"]))
        if b"irot" in properties or b"imir" in properties:
            return 1
        shot = load_exif(info.get("exif") or b"").get_ifd(IFD.Exif)
        # A converter that turned the pixels and kept the tags leaves the sides swapped.
        swapped = size[0] != size[1] and shot.get(Base.ExifImageWidth) == size[1]
        return 1 if swapped else turn
    return 1


def read_avif(data: bytes, side: int | None, reservation: MemoryReservation) -> Stored:
    try:
        image = AvifImageFile(io.BytesIO(data))
    except Exception:  # libavif refuses a file for its broken EXIF, but skips an unknown item
        image = AvifImageFile(io.BytesIO(data.replace(b"Exif", b"skip", 1)))
    stored = read_whole(image, reservation)
    with suppress(Exception):  # Pillow does not report the colour space; libheif reads the header
        return replace(stored, space=_space(open_heif(io.BytesIO(data)).info))
    return stored


def _space(info: dict[Any, Any]) -> ColourSpace | None:
    codes = info.get("nclx_profile")
    if not codes:
        return None
    return coded_space(codes["color_primaries"], codes["transfer_characteristics"])
