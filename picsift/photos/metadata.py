"""Date, place and description, from EXIF and else XMP. A broken field costs only itself."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from picsift.photos.xmp import xmp_fields

Tags = Mapping[int, Any]

_DATE = re.compile(r"\s*(\d{4})[-:/.](\d\d?)[-:/.](\d\d?)(?:[T ]+(\d\d?):(\d\d)(?::(\d\d))?)?")
_FIRST_PHOTOGRAPH = 1826
# What a clock that was never set reads: the epochs of QuickTime and Unix.
_UNSET_CLOCKS = (datetime(1904, 1, 1), datetime(1970, 1, 1))
_XMP_DEGREES = re.compile(r"(\d+(?:\.\d+)?(?:,\d+(?:\.\d+)?){0,2})\s*([NSEW])")
_MAX_DESCRIPTION = 2000
_BOILERPLATE = re.compile(
    r"""[\W\d_]* | ((olympus|konica|minolta|kodak|sanyo|samsung)\ )*digital\ (still\ )?camera
    | (sony|minolta|nikon)\ dsc | samsung
    | default | untitled | unknown | image | picture | photo | screenshot | camera | exif_jpeg\w*
    | (created|processed|edited|made)\ (with|by|in)\ (gimp|vsco|snapseed).* | lead\ technologies.*
    | dcim[\\/].* | \S+\.(jpe?g|png|tiff?|heic|dng) | (img|dscn?|dscf|pict)[-_]?\d+
    | <.*> | \{.*\} | cof | dav | sdr | mde | hdr | nor | rpt | ptr | btr | bst | fbt | ozedf
    | oplus_\d+ | dcf\ [\d.]+ | my\ beautiful\ picture""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Metadata:
    taken_at: datetime | None = None
    place: tuple[float, float] | None = None
    description: str | None = None
    orientation: int = 1
    adobe_rgb: bool = False  # cameras say so in EXIF, and embed no profile


def metadata_of(image: Image.Image) -> Metadata:
    """The metadata of a file that Pillow has opened."""
    exif = Image.Exif()
    with suppress(Exception):
        exif = image.getexif()
    return from_exif(exif, image.info.get("xmp"))


def from_blocks(exif_block: bytes | None, xmp: bytes | None) -> Metadata:
    return from_exif(load_exif(exif_block or b""), xmp)


def load_exif(block: bytes) -> Image.Exif:
    exif = Image.Exif()
    try:
        exif.load(block)
    except Exception:  # Pillow raises a dozen types on flawed tags
        return Image.Exif()
    return exif


def from_exif(exif: Image.Exif, xmp: object) -> Metadata:
    shot, gps = _directory(exif, IFD.Exif), _directory(exif, IFD.GPSInfo)
    interop = _directory(exif, IFD.Interop) if _tag(shot, Base.ColorSpace) == 0xFFFF else {}
    return from_tags(exif, shot, gps, xmp, adobe_rgb=interop.get(1) == "R03")


def from_tags(
    main: Tags, shot: Tags, gps: Tags, xmp: object, *, adobe_rgb: bool = False
) -> Metadata:
    fields = xmp_fields(xmp)
    # Not EXIF's DateTime or XMP's ModifyDate: they say when an editor last saved the file.
    dates = (
        _tag(shot, Base.DateTimeOriginal),
        _tag(main, Base.DateTimeOriginal),
        _tag(shot, Base.DateTimeDigitized),
        fields.get("DateTimeOriginal"),
        fields.get("DateCreated"),
        fields.get("CreateDate"),
    )
    # XMP first: it is Unicode, and the copy that editors keep up to date.
    descriptions = (fields.get("description"), _tag(main, Base.ImageDescription))
    camera = {_text(_tag(main, tag)).casefold() for tag in (Base.Make, Base.Model)}
    orientation = _tag(main, Base.Orientation)
    return Metadata(
        taken_at=next(filter(None, map(_date, dates)), None),
        place=_exif_place(gps) or _xmp_place(fields),
        description=next(filter(None, (_description(d, camera) for d in descriptions)), None),
        orientation=int(orientation) if orientation in range(1, 9) else 1,
        adobe_rgb=adobe_rgb,
    )


def _directory(exif: Image.Exif, pointer: int) -> Tags:
    with suppress(Exception):
        return exif.get_ifd(pointer)
    return {}


def _tag(tags: Tags, tag: int) -> Any:
    with suppress(Exception):  # values are parsed on first use
        return tags.get(tag)
    return None


def _text(value: object) -> str:
    if isinstance(value, bytes):
        value = value.decode("latin-1")
    if not isinstance(value, str):
        return ""
    with suppress(UnicodeError):  # Pillow reads EXIF as Latin-1; most writers mean UTF-8
        value = value.encode("latin-1").decode()
    return " ".join(value.partition("\0")[0].split())


def _date(value: object) -> datetime | None:
    match = _DATE.match(_text(value))
    if not match:
        return None
    year, month, day, hour, minute, second = map(int, match.groups("0"))
    try:
        # Some Android cameras write the hour after midnight as 24.
        date = datetime(year, month, day, 0 if hour == 24 else hour, minute, second)
    except ValueError:
        return None
    return date if year >= _FIRST_PHOTOGRAPH and date not in _UNSET_CLOCKS else None


def _description(value: object, camera: set[str]) -> str | None:
    text = _text(value)[:_MAX_DESCRIPTION]
    return None if text.casefold() in camera or _BOILERPLATE.fullmatch(text) else text


def _exif_place(gps: Tags) -> tuple[float, float] | None:
    return _place(
        _degrees(_tag(gps, GPS.GPSLatitude), _text(_tag(gps, GPS.GPSLatitudeRef))),
        _degrees(_tag(gps, GPS.GPSLongitude), _text(_tag(gps, GPS.GPSLongitudeRef))),
    )


def _xmp_place(fields: Mapping[str, str]) -> tuple[float, float] | None:
    lat, lon = (_XMP_DEGREES.fullmatch(fields.get(n, "")) for n in ("GPSLatitude", "GPSLongitude"))
    if not (lat and lon):
        return None
    return _place(*(_degrees(tuple(m[1].split(",")), m[2]) for m in (lat, lon)))


def _degrees(value: Any, hemisphere: str) -> float | None:
    try:
        whole, *fractions = map(float, value if isinstance(value, tuple) else (value,))
    except (TypeError, ValueError):
        return None
    # Writers of decimal minutes leave the seconds as 0/0, which reads as NaN.
    degrees = abs(whole) + sum(part / 60**n for n, part in enumerate(fractions[:2], 1) if part > 0)
    return -degrees if whole < 0 or hemisphere.upper().startswith(("S", "W")) else degrees


def _place(lat: float | None, lon: float | None) -> tuple[float, float] | None:
    if lat is None or lon is None or lat == lon == 0:  # 0, 0 is a receiver without a fix
        return None
    return (lat, lon) if abs(lat) <= 90 and abs(lon) <= 180 else None
