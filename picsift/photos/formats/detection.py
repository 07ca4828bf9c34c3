"""Recognise a format by its content, and hand the file to its reader."""

import io
import re
from collections.abc import Callable
from contextlib import suppress

from PIL.ExifTags import Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from picsift.errors import UnreadablePhoto
from picsift.photos.formats import stills
from picsift.photos.formats.jpeg import jpeg_tags, read_jpeg
from picsift.photos.formats.stored import Stored
from picsift.photos.limits import MemoryReservation
from picsift.photos.metadata.record import Metadata

# A reader takes the file, the model's input size and the memory reservation.
Reader = Callable[[bytes, int | None, MemoryReservation], Stored]
TagsReader = Callable[[bytes], Metadata]

_SIGNATURES = {
    name: re.compile(pattern, re.DOTALL)
    for name, pattern in {
        "JPEG": rb"\xff\xd8\xff",
        "PNG": rb"\x89PNG\r\n\x1a\n",
        "WebP": rb"RIFF....WEBP",
        "GIF": rb"GIF8[79]a",
        "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
        "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
        "JPEG 2000": rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ",
        "Photoshop": rb"8BPS\0",
        # Canon (CR2, CR3, CRW), Fujifilm, Olympus, Panasonic, Phase One, Minolta, Sigma
        "RAW": rb"II\*\0....CR|....ftypcrx |II.{4}HEAPCCDR|FUJIFILM|IIR[OS]|MMOR|IIU\0"
        rb"|.{8}IIII.waR|\0MRM|FOVb",
        "TIFF": rb"II[*+]\0|MM\0[*+]",
        "AVIF": rb"....ftyp(avi[fs]|m[is]f1(....){1,6}avi[fs])",
        "HEIC": rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
    }.items()
}
_READERS: dict[str, tuple[Reader, TagsReader]] = {
    "JPEG": (read_jpeg, jpeg_tags),
    "PNG": (stills.read_png, stills.png_tags),
    "WebP": (stills.read_webp, stills.webp_tags),
    "GIF": (stills.read_gif, lambda data: Metadata()),
    "BMP": (stills.read_bmp, lambda data: Metadata()),
    "TIFF": (stills.read_tiff, stills.tiff_tags),
    "JPEG 2000": (stills.read_jp2, stills.jp2_tags),
    "Photoshop": (stills.read_psd, stills.psd_tags),
}
_SENSOR_LAYOUTS = (32803, 34892)  # colour filter array, linear raw
_MAKERS_COMPRESSIONS = (32767, 32769, 32770, 32772, 34713, 65000, 65535)
_MAX_DIRECTORIES = 16


def format_of(data: bytes) -> str:
    for name, signature in _SIGNATURES.items():
        if signature.match(data):
            return "RAW" if name == "TIFF" and _holds_sensor_data(data) else name
    if data[4:8] == b"ftyp":
        raise UnreadablePhoto("The file is a video, not a photo.")
    raise UnreadablePhoto("The file is not a photo in a format that picsift reads.")


def reader_of(name: str) -> Reader:
    return _readers_of(name)[0]


def tags_of(data: bytes) -> Metadata:
    return _readers_of(format_of(data))[1](data)


def _readers_of(name: str) -> tuple[Reader, TagsReader]:
    # These load native libraries that most runs never need.
    if name in ("HEIC", "AVIF"):
        from picsift.photos.formats import heif

        if name == "HEIC":
            return heif.read_heic, heif.heic_tags
        return heif.read_avif, heif.avif_tags
    if name == "JPEG XL":
        from picsift.photos.formats.jxl import jxl_tags, read_jxl

        return read_jxl, jxl_tags
    if name == "RAW":
        from picsift.photos.formats.raw import raw_tags, read_raw

        return read_raw, raw_tags
    return _READERS[name]


def _holds_sensor_data(data: bytes) -> bool:
    """Return whether a TIFF is a RAW file, such as DNG or NEF, whose first page is a preview.

    The camera's make proves nothing, since editors copy it into the TIFFs that they export.
    """
    file = io.BytesIO(data)
    with suppress(Exception):  # the TIFF reader will say what is wrong
        directory = ImageFileDirectory_v2(data[:8])
        offsets = [directory.next]
        for _ in range(_MAX_DIRECTORIES):
            if not offsets:
                break
            file.seek(offsets.pop(0))
            directory.load(file)
            if (
                directory.get(Base.PhotometricInterpretation) in _SENSOR_LAYOUTS
                or directory.get(Base.Compression) in _MAKERS_COMPRESSIONS
            ):
                return True
            children = directory.get(Base.SubIFDs, ())
            offsets += children if isinstance(children, tuple) else [children]
            offsets += [directory.next] if directory.next else []
    return False
