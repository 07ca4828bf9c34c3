"""HEIC and AVIF, which share a container. HEIC comes from its preview where that is enough."""

import io
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PIL.AvifImagePlugin import AvifImageFile
from pillow_heif import HeifImageFile, open_heif

from picsift.photos.limits import Ticket
from picsift.photos.sizing import preview_edge
from picsift.photos.spaces import Space, coded_space
from picsift.photos.stills import read_whole
from picsift.photos.stored import Stored


def read_heic(data: bytes, side: int | None, ticket: Ticket) -> Stored:
    image = HeifImageFile(io.BytesIO(data))
    size = image.size
    ticket.admit(size, cost=0)
    if side is not None:
        # This takes only a preview with the picture's own shape, crop, turn and colour space.
        image.draft(None, (preview_edge(side), preview_edge(side)))
    stored = read_whole(image, ticket, bytes_a_pixel=9)
    # libheif has applied the container's rotation, of which EXIF's orientation is only a copy.
    return replace(stored, size=size, orientation=1, space=_space(image.info))


def read_avif(data: bytes, side: int | None, ticket: Ticket) -> Stored:
    try:
        image = AvifImageFile(io.BytesIO(data))
    except Exception:  # libavif refuses a file for its broken EXIF, but skips an unknown item
        image = AvifImageFile(io.BytesIO(data.replace(b"Exif", b"skip", 1)))
    stored = read_whole(image, ticket)
    with suppress(Exception):  # Pillow does not report the colour space; libheif reads the header
        return replace(stored, space=_space(open_heif(io.BytesIO(data)).info))
    return stored


def _space(info: dict[Any, Any]) -> Space | None:
    codes = info.get("nclx_profile")
    if not codes:
        return None
    return coded_space(codes["color_primaries"], codes["transfer_characteristics"])
