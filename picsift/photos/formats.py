"""Recognise a format by its content, and hand the file to its reader."""

import io
import re
from contextlib import suppress

from PIL.ExifTags import Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from picsift.errors import UnreadablePhoto
from picsift.photos import stills
from picsift.photos.jpeg import open_jpeg
from picsift.photos.source import Source

_SIGNATURES = {
    name: re.compile(pattern, re.DOTALL)
    for name, pattern in {
        "JPEG": rb"\xff\xd8\xff",
        "PNG": rb"\x89PNG\r\n\x1a\n",
        "WebP": rb"RIFF....WEBP",
        "GIF": rb"GIF8[79]a",
        "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
        "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
        # Canon (CR2, CR3, CRW), Fujifilm, Olympus, Panasonic, Phase One, Minolta, Sigma
        "RAW": rb"II\*\0....CR|....ftypcrx |II.{4}HEAPCCDR|FUJIFILM|IIR[OS]|MMOR|IIU\0"
        rb"|.{8}IIII.waR|\0MRM|FOVb",
        "TIFF": rb"II[*+]\0|MM\0[*+]",
        "AVIF": rb"....ftyp(avi[fs]|m[is]f1(....){1,6}avi[fs])",
        "HEIC": rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
    }.items()
}
_READERS = {
    "JPEG": open_jpeg,
    "PNG": stills.open_png,
    "WebP": stills.open_webp,
    "GIF": stills.open_gif,
    "BMP": stills.open_bmp,
    "TIFF": stills.open_tiff,
    "AVIF": stills.open_avif,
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


def open_source(name: str, data: bytes, side: int | None) -> Source:
    # These three load large native libraries, which most runs never need.
    if name == "HEIC":
        from picsift.photos.heif import open_heif

        return open_heif(data, side)
    if name == "JPEG XL":
        from picsift.photos.jxl import open_jxl

        return open_jxl(data, side)
    if name == "RAW":
        from picsift.photos.raw import open_raw

        return open_raw(data, side)
    return _READERS[name](data, side)


def _holds_sensor_data(data: bytes) -> bool:
    """DNG, NEF, ARW, PEF and others are TIFFs whose first page is only a small preview.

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
